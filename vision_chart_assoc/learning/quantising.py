"""INT8 copies of the convolutional networks, by static quantisation."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnxruntime import quantization

from vision_chart_assoc.association.pyramid import Pyramid, patch_steps
from vision_chart_assoc.files import replacing
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.simulation.chance import Chance
from vision_chart_assoc.simulation.crops import render_crop
from vision_chart_assoc.simulation.scenery import Scenery

_SEED, _CROPS = 4_000_000, 60


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, name: str, batches: Iterable[np.ndarray]) -> None:
        self._feeds = ({name: batch} for batch in batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def rendered_examples() -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Batches of bands and of patches, which set the range of each activation."""
    scenery = Scenery(Chance(_SEED))
    crops = [render_crop(scenery) for _ in range(_CROPS)]
    patches = [
        Pyramid(crop.image).patch(box.centres(row[:4]).tolist(), float(patch_steps(row[:4])), 0.0)
        for crop in crops
        for row in crop.marks
    ]
    return [crop.image[None] for crop in crops], [np.stack(patches)]


def quantise(source: Path, target: Path, batches: Iterable[np.ndarray]) -> None:
    """The 1x1 convolutions that give the outputs stay in fp32: 256 levels cannot hold logits and sizes at once."""
    model = onnx.load(source)
    shapes = {each.name: each.dims for each in model.graph.initializer}
    heads = [node.name for node in model.graph.node if node.op_type == "Conv" and shapes[node.input[1]][0] % 8]
    logging.disable(logging.WARNING)  # It advises a preparation that the exporter has already done.
    try:
        with replacing(target) as scratch, tempfile.TemporaryDirectory() as folder:
            onnx.save(model, copy := Path(folder) / source.name)
            quantization.quantize_static(
                copy,
                scratch,
                _Examples(model.graph.input[0].name, batches),
                op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
                nodes_to_exclude=heads,
                per_channel=True,
                reduce_range=True,  # Without VNNI, products of eight-bit weights overflow.
                activation_type=quantization.QuantType.QUInt8,
            )
    finally:
        logging.disable(logging.NOTSET)
