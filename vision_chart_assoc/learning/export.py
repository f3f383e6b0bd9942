"""PyTorch networks to ONNX files."""

import copy
import logging
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import nn

from vision_chart_assoc.association.fusion_inputs import CandidateRow, QueryRow, SettingRow
from vision_chart_assoc.detection.pyramid import PATCH_PX
from vision_chart_assoc.inference.model_folder import ModelInfo
from vision_chart_assoc.inference.runtime import int8_twin
from vision_chart_assoc.learning.horizon.fusion import Fusion
from vision_chart_assoc.learning.horizon.proposer import GREY_SPREAD, MID_GREY, Proposer, for_bgra
from vision_chart_assoc.learning.horizon.quantising import quantise, rendered_examples
from vision_chart_assoc.learning.horizon.refiner import Refiner
from vision_chart_assoc.learning.horizon.segmenter import Segmenter
from vision_chart_assoc.learning.weights import WEIGHTS, load_weights, read_state, save_weights
from vision_chart_assoc.util.files import replacing

# Both are old enough for the ONNX Runtime builds that come with JetPack 5 and 6.
_OPSET = 18
_IR_VERSION = 8
Inputs = Mapping[str, tuple[torch.Tensor, tuple[int, ...]]]
"""By name: an example, and the axes whose size may vary."""


class HorizonNetworks(nn.Module):
    def __init__(self, segmenter: Segmenter | None = None) -> None:
        """A model that has learnt from no photograph has no segmenter."""
        super().__init__()
        self.segmenter = segmenter
        self.proposer = Proposer()
        self.refiner = Refiner()
        self.fusion = Fusion()

    @classmethod
    def load(cls, folder: Path) -> "HorizonNetworks":
        state = read_state(folder / WEIGHTS)
        networks = cls(Segmenter() if any(name.startswith("segmenter.") for name in state) else None)
        load_weights(networks, state, folder / WEIGHTS)
        return networks.eval()

    def write(self, folder: Path, info: ModelInfo, detector: bool = True) -> None:
        save_weights(self, folder / WEIGHTS)
        if detector:
            self.export_detector(folder)
        self.export_fusion(folder)
        info.write(folder)

    def export_detector(self, folder: Path) -> None:
        band = torch.zeros(1, 96, 256, 4, dtype=torch.uint8)
        patches = torch.zeros(5, PATCH_PX, PATCH_PX, 3, dtype=torch.uint8)
        proposer_path = folder / "proposer.onnx"
        refiner_path = folder / "refiner.onnx"
        export(for_bgra(self.proposer), {"band": (band, (1, 2))}, proposer_path)
        export(self.refiner, {"patches": (patches, (0,))}, refiner_path)
        if self.segmenter:
            # It stays in fp32, which is as fast for depthwise convolutions as INT8 is.
            view = torch.zeros(1, 144, 240, 3, dtype=torch.uint8)
            export(self.segmenter, {"view": (view, (1, 2))}, folder / "segmenter.onnx")
        band_examples, patch_examples = rendered_examples()
        quantise(proposer_path, int8_twin(proposer_path), band_examples, bytes_as=(1 / GREY_SPREAD, MID_GREY))
        quantise(refiner_path, int8_twin(refiner_path), patch_examples)

    def export_fusion(self, folder: Path) -> None:
        inputs = {
            "queries": (torch.ones(1, 5, QueryRow.COLUMNS), (1,)),
            "candidates": (torch.ones(1, 7, CandidateRow.COLUMNS), (1,)),
            "setting": (torch.ones(1, SettingRow.COLUMNS), ()),
        }
        export(self.fusion, inputs, folder / "fusion.onnx")


def export(network: nn.Module, inputs: Inputs, path: Path, metadata: Mapping[str, str] | None = None) -> None:
    for logger_name in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(logger_name).setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            copy.deepcopy(network).cpu().eval(),
            tuple(example for example, _ in inputs.values()),
            input_names=list(inputs),
            dynamic_shapes=[dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for _, axes in inputs.values()],
            opset_version=_OPSET,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes stack traces, with the paths of the machine that it ran on.
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer]
    for part in parts:
        part.ClearField("metadata_props")
    model.ir_version = _IR_VERSION
    onnx.helper.set_model_props(model, dict(metadata or {}))
    with replacing(path) as scratch:
        onnx.save(model, scratch)
