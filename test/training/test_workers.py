"""The training loop across two processes."""

import socket

import torch

from vision_chart_assoc.learning import loop


def train(rank, port, folder):
    torch.distributed.init_process_group("gloo", f"tcp://127.0.0.1:{port}", rank=rank, world_size=2)
    network = torch.nn.ModuleDict({"norm": torch.nn.BatchNorm1d(3), "unused": torch.nn.Linear(3, 1)})

    def batch_loss(step):
        return network["norm"](torch.rand(8, 3) + step.rank).exp().mean()

    loop.fit(network, batch_loss, loop.Schedule(5, 0.05))
    torch.save(network.state_dict(), folder / f"{rank}.pt")
    torch.distributed.destroy_process_group()


def test_both_workers_end_with_the_same_network_though_their_batches_differ(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    torch.multiprocessing.spawn(train, (port, tmp_path), nprocs=2)
    first, second = (torch.load(tmp_path / f"{rank}.pt", weights_only=True) for rank in range(2))
    assert first["norm.running_mean"].min() > 0
    torch.testing.assert_close(first, second, rtol=0, atol=0)
