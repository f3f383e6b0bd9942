"""INT8 copies of the convolutional networks, by static quantisation."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
import onnx
from onnxruntime import quantization

from vision_chart_assoc.detection.pyramid import Pyramid, patch_steps
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.stills.crops import LabelRow, render_crop
from vision_chart_assoc.simulation.stills.scenery import Scenery
from vision_chart_assoc.util.files import replacing

_SEED = 4_000_000
_CROPS = 60


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, name: str, batches: Iterable[np.ndarray]) -> None:
        self._feeds = ({name: batch} for batch in batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def rendered_examples() -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Batches of bands and of patches, which set the range of each activation."""
    scenery = Scenery(RandomGenerator(_SEED))
    crops = [render_crop(scenery) for _ in range(_CROPS)]
    patches = [
        Pyramid(crop.image).patch(box.centres(row[LabelRow.BOX]).tolist(), float(patch_steps(row[LabelRow.BOX])), 0.0)
        for crop in crops
        for row in crop.marks
    ]
    return [cv2.cvtColor(crop.image, cv2.COLOR_BGR2BGRA)[None] for crop in crops], [np.stack(patches)]


def quantise(
    source: Path, target: Path, batches: Iterable[np.ndarray], bytes_as: tuple[float, int] | None = None
) -> None:
    """Given the scale and the zero point that the graph gives its input bytes, the first layer takes them directly.

    The 1x1 convolutions that give the outputs stay in fp32: 256 levels cannot hold logits and sizes at once.
    """
    model = onnx.load(source)
    shapes = {each.name: each.dims for each in model.graph.initializer}
    convolutions = [node for node in model.graph.node if node.op_type == "Conv"]
    scaled = convolutions[0].input[0]
    overrides = {}
    if bytes_as:
        scale, zero_point = bytes_as
        overrides[scaled] = [{"scale": np.array(scale, np.float32), "zero_point": np.array(zero_point, np.uint8)}]
    logging.disable(logging.WARNING)  # It advises a preparation that the exporter has already done.
    try:
        with tempfile.TemporaryDirectory() as folder:
            fp32_path = Path(folder) / "fp32.onnx"
            int8_path = Path(folder) / "int8.onnx"
            onnx.save(model, fp32_path)
            quantization.quantize_static(
                fp32_path,
                int8_path,
                _Examples(model.graph.input[0].name, batches),
                op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
                nodes_to_exclude=[node.name for node in convolutions if shapes[node.input[1]][0] % 8],
                per_channel=True,
                reduce_range=True,  # Without VNNI, products of eight-bit weights overflow.
                activation_type=quantization.QuantType.QUInt8,
                extra_options={"TensorQuantOverrides": overrides},
            )
            model = onnx.load(int8_path)
    finally:
        logging.disable(logging.NOTSET)
    with replacing(target) as scratch:
        onnx.save(_without_scaling(model, scaled) if bytes_as else model, scratch)


def _without_scaling(model: onnx.ModelProto, scaled: str) -> onnx.ModelProto:
    """Scaling bytes and quantising them again gives the same bytes."""
    graph = model.graph
    quantiser = next(node for node in graph.node if node.op_type == "QuantizeLinear" and node.input[0] == scaled)
    quantiser.CopyFrom(onnx.helper.make_node("Transpose", [graph.input[0].name], quantiser.output, perm=(0, 3, 1, 2)))
    pruned = onnx.utils.Extractor(model).extract_model([graph.input[0].name], [graph.output[0].name])
    pruned.ir_version = model.ir_version
    return pruned
