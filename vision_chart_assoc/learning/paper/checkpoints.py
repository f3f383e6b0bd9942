"""Other people's weights in, and a `paper` model folder out."""

import re
from dataclasses import asdict
from pathlib import Path

import torch
from torch import nn

from vision_chart_assoc.association.paper_model import ATON_CAMERA
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.inference.model_folder import ModelInfo
from vision_chart_assoc.learning.export import export
from vision_chart_assoc.learning.paper.networks import Architecture, Detr, PaperNetwork
from vision_chart_assoc.learning.weights import WEIGHTS, load_weights, read_state, save_weights
from vision_chart_assoc.util.errors import InputError

THRESHOLD = 0.9
_COCO_MODEL = "facebook/detr-resnet-50"
_COCO_NAMES = (
    (r"^model\.backbone\.conv_encoder\.model\.", "backbone.0.body."),
    (r"^model\.input_projection", "input_proj"),
    (r"^bbox_predictor", "bbox_embed"),
    (r"^model\.decoder\.layernorm", "transformer.decoder.norm"),
    (r"^model\.(?=..coder)", "transformer."),
    (r"self_attn_layer_norm", "norm1"),
    (r"encoder_attn_layer_norm|(?<=encoder\.layers\.\d\.)final_layer_norm", "norm2"),
    (r"final_layer_norm", "norm3"),
    (r"encoder_attn", "multihead_attn"),
    (r"\.fc(\d)", r".linear\1"),
)
_FRESH = ("class_embed", "query_embed", "transformer.encoder.norm")


def import_checkpoint(detr_path: Path, query_mlp_path: Path | None, out: Path) -> None:
    state = read_state(detr_path)
    first = state.get("query_embed.layers.0.weight")
    if first is None:
        raise InputError(f"{detr_path} is not a checkpoint of the published fusion transformer: it has no query_embed.")
    network = PaperNetwork(Architecture(baseline=first.shape[-1] == 2))
    load_weights(network.detr, state, detr_path)
    if network.query_mlp and not query_mlp_path:
        raise InputError(f"{detr_path} takes QueryMLP's points, so it needs --query-mlp query_mlp.pth.")
    if query_mlp_path and not network.query_mlp:
        raise InputError(f"{detr_path} is the baseline, which takes no QueryMLP. Leave out --query-mlp.")
    if network.query_mlp and query_mlp_path:
        load_weights(network.query_mlp, read_state(query_mlp_path), query_mlp_path)
    logit_bias = -0.5 if network.query_mlp else -0.25
    write_model(network, ATON_CAMERA, logit_bias, f"imported from {detr_path.name}", out)


def write_model(network: PaperNetwork, camera: Camera, logit_bias: float, trained_on: str, out: Path) -> None:
    save_weights(network, out / WEIGHTS)
    export_paper(network, out)
    lens = {name: getattr(camera, name) for name in ("width", "height", "fx", "fy", "cx", "cy")}
    ModelInfo("paper", THRESHOLD, trained_on, logit_bias, {**asdict(network.architecture), "camera": lens}).write(out)


def load_model(folder: Path, info: ModelInfo) -> PaperNetwork:
    network = PaperNetwork(Architecture(bool(info.details.get("baseline")), bool(info.details.get("reduced"))))
    load_weights(network, read_state(folder / WEIGHTS), folder / WEIGHTS)
    return network.eval()


def export_paper(network: PaperNetwork, out: Path) -> None:
    width, height = network.architecture.frame_size
    frame = torch.zeros(1, height, width, 3, dtype=torch.uint8)
    export(
        network,
        {"frame": (frame, ()), "queries": (torch.ones(1, 5, 2), (1,)), "imu": (torch.ones(1, 3), ())},
        out / "paper.onnx",
    )


def start_from_coco(detr: Detr) -> None:
    """The post-norm weights go into the pre-norm layers, as they did in the paper."""
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    try:
        source = load_file(hf_hub_download(_COCO_MODEL, "model.safetensors"))
    except Exception as error:  # The hub, HTTP and the disk each have errors of their own.
        raise InputError(f"{_COCO_MODEL} cannot be downloaded from huggingface.co: {error}") from error
    _load_coco(detr, source)


def _load_coco(detr: nn.Module, source: dict[str, torch.Tensor]) -> None:
    state = {}
    for name, value in source.items():
        for pattern, replacement in _COCO_NAMES:
            name = re.sub(pattern, replacement, name)
        state[name] = value
    own = detr.state_dict()
    for name in own:
        if found := re.fullmatch(r"(.*)\.in_proj_(weight|bias)", name):
            own[name] = torch.cat([state[f"{found[1]}.{part}_proj.{found[2]}"] for part in "qkv"])
        elif not name.startswith(_FRESH):
            own[name] = state[name]
    detr.load_state_dict(own)
