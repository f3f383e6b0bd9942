"""Contact sheets of labelled photographs and of their cut-outs, to check by eye."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from vision_chart_assoc.datasets.photographs import UNSURE, LabelledPhotograph, read_picture, write_picture
from vision_chart_assoc.detection.proposals import Surface
from vision_chart_assoc.drawing.labels import Label, pixel
from vision_chart_assoc.drawing.style import WHITE

_TILE = 172, 112
_COLUMNS = 8
_TILES = 7 * _COLUMNS
_TINTS = {Surface.WATER: (255, 90, 0), Surface.FIXED: (0, 0, 255), Surface.CRAFT: (0, 220, 255), UNSURE: (0, 255, 0)}
_SURE_BOAT, _DOUBTFUL_BOAT, _MARK = (0, 255, 255), (160, 160, 160), (255, 0, 255)
_BEHIND_CUT_OUTS = (150, 110, 150)


def write_sheets(folder: Path, photographs: Sequence[LabelledPhotograph]) -> None:
    for page, start in enumerate(range(0, len(photographs), _TILES), start=1):
        tiles = [_photograph_tile(folder, each) for each in photographs[start : start + _TILES]]
        _write_sheet(folder / "sheets" / f"photographs_{page:03}.png", tiles)
    cut_outs = sorted(
        (each.what, each.file, photograph.name) for photograph in photographs for each in photograph.cut_outs
    )
    for page, start in enumerate(range(0, len(cut_outs), _TILES), start=1):
        tiles = [_cut_out_tile(folder / file, name) for _, file, name in cut_outs[start : start + _TILES]]
        _write_sheet(folder / "sheets" / f"cut_outs_{page:03}.png", tiles)


def _photograph_tile(folder: Path, photograph: LabelledPhotograph) -> np.ndarray:
    image = read_picture(photograph.image_path(folder))
    tile = cv2.resize(image, _TILE, interpolation=cv2.INTER_AREA)
    mask = read_picture(photograph.mask_path(folder), cv2.IMREAD_GRAYSCALE)
    mask = cv2.resize(mask, _TILE, interpolation=cv2.INTER_NEAREST_EXACT)
    for value, tint in _TINTS.items():
        tile[mask == value] = tile[mask == value] * 0.65 + np.array(tint) * 0.35
    scale = np.divide(_TILE, image.shape[1::-1])
    boats = [(each, _SURE_BOAT if each.sure else _DOUBTFUL_BOAT) for each in photograph.craft]
    for thing, colour in [*boats, *((each, _MARK) for each in photograph.marks)]:
        top_left, bottom_right = np.reshape(thing.box, (2, 2)) * scale
        cv2.rectangle(tile, pixel(top_left), pixel(bottom_right), colour)
    return _named(tile, photograph.name)


def _cut_out_tile(path: Path, name: str) -> np.ndarray:
    bgra = read_picture(path, cv2.IMREAD_UNCHANGED)
    size = np.array(bgra.shape[1::-1])
    width, height = np.maximum(size * np.divide(_TILE, size).min(), 1).astype(int).tolist()
    bgra = cv2.resize(bgra, (width, height), interpolation=cv2.INTER_AREA)
    tile = np.full((*_TILE[::-1], 3), _BEHIND_CUT_OUTS, np.uint8)
    solid = bgra[..., -1] > 127
    tile[-height:, -width:][solid] = bgra[solid, :-1]
    return _named(tile, name)


def _named(tile: np.ndarray, name: str) -> np.ndarray:
    Label([(name[-24:], WHITE)], 0.8).draw(tile, np.zeros(2))
    return cv2.copyMakeBorder(tile, 0, 2, 0, 2, cv2.BORDER_CONSTANT)


def _write_sheet(path: Path, tiles: list[np.ndarray]) -> None:
    tiles = tiles + [np.zeros_like(tiles[0])] * (-len(tiles) % _COLUMNS)
    write_picture(path, np.vstack([np.hstack(tiles[at : at + _COLUMNS]) for at in range(0, len(tiles), _COLUMNS)]))
