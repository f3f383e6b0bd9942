"""The three teachers. Each takes BGR bytes, and is downloaded from Hugging Face when it is first asked."""

import math
from functools import cache
from typing import Any

import cv2
import numpy as np
import torch
import transformers

from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.learning.imagenet import normalised
from vision_chart_assoc.learning.loop import fastest_precision

FEATURES = "facebook/dinov2-small"
BOXES = "facebook/detr-resnet-50"
OUTLINES = "facebook/sam2.1-hiera-tiny"
_PATCH_PX = 14
_FEATURE_PIXELS = 518 * 350
_BOX_PIXELS = 800 * 533
_OUTLINE_PX = 512
"""Half of the size that SAM was trained at, which is four times as fast."""
_BOAT = 9
"""COCO's class."""
_FAINTEST_BOAT = 0.2

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def patch_features(image: np.ndarray) -> np.ndarray:
    """(rows, columns, channels), from DINOv2."""
    columns, rows = (max(1, round(extent / _PATCH_PX)) for extent in _size_within(image, _FEATURE_PIXELS))
    tokens = _ask(_load("AutoModel", FEATURES), image, (columns * _PATCH_PX, rows * _PATCH_PX)).last_hidden_state
    # The first token is of the whole picture.
    return tokens[0, 1:].unflatten(0, (rows, columns)).half().cpu().numpy()


def find_boats(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Boxes and their probabilities, likeliest first, from DETR."""
    answer = _ask(_load("DetrForObjectDetection", BOXES), image, _size_within(image, _BOX_PIXELS))
    scores = answer.logits[0].float().softmax(-1)[:, _BOAT].cpu().numpy()
    centres, sizes = np.split(answer.pred_boxes[0].float().cpu().numpy(), 2, axis=1)
    height, width = image.shape[:2]
    boxes = box.from_centres(centres, sizes).clip(0, 1) * (width, height, width, height)
    order = np.argsort(-scores)[: np.count_nonzero(scores > _FAINTEST_BOAT)]
    return boxes[order], scores[order]


def outline_logits(image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """For the object in each box, a square of logits that is stretched over the picture, from SAM."""
    if not len(boxes):
        return np.empty((0, _OUTLINE_PX // 4, _OUTLINE_PX // 4), np.float16)
    height, width = image.shape[:2]
    prompts = torch.tensor(boxes / (width, height, width, height) * _OUTLINE_PX, dtype=torch.float32)
    network = _outliner()
    size = _OUTLINE_PX, _OUTLINE_PX
    answer = _ask(network, image, size, input_boxes=prompts[None].to(network.device), multimask_output=False)
    return answer.pred_masks[0, :, 0].half().cpu().numpy()


def _size_within(image: np.ndarray, pixels: int) -> tuple[int, int]:
    height, width = image.shape[:2]
    scale = min(1.0, math.sqrt(pixels / (width * height)))
    return round(width * scale), round(height * scale)


def _ask(network: Any, image: np.ndarray, size: tuple[int, int], **prompts: Any) -> Any:
    pixels = torch.from_numpy(cv2.resize(image, size, interpolation=cv2.INTER_AREA))[None].to(network.device)
    with torch.inference_mode(), fastest_precision(network.device):
        return network(pixel_values=normalised(pixels), **prompts)


@cache
def _outliner() -> Any:
    config: Any = transformers.Sam2Config.from_pretrained(OUTLINES)
    config.prompt_encoder_config.image_size = _OUTLINE_PX
    config.vision_config.backbone_feature_sizes = [[_OUTLINE_PX // stride] * 2 for stride in (4, 8, 16)]
    return _on_device(transformers.Sam2Model.from_pretrained(OUTLINES, config=config))


@cache
def _load(kind: str, name: str) -> Any:
    return _on_device(getattr(transformers, kind).from_pretrained(name))


def _on_device(network: Any) -> Any:
    return network.to("cuda" if torch.cuda.is_available() else "cpu")
