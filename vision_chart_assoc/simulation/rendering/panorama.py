"""The painter: sky, water and sprites on a level cylinder round the camera.

Columns are azimuth and rows are slope, both at `focal_px` to the unit. Training crops are cut straight from it, and
`photograph` bends it through a lens.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.detection.proposals import Surface
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.geometry.plane import rotation_2d
from vision_chart_assoc.simulation.rendering.lights import light_lamps, light_mark
from vision_chart_assoc.simulation.rendering.noise import noise
from vision_chart_assoc.simulation.rendering.sprite import ALPHA, Sprite
from vision_chart_assoc.simulation.rendering.weather import Weather

_LOST_IN_HAZE = 0.01
_LINEAR = np.s_[:, :2]
_SHIFT = np.s_[:, 2]
"""The two parts of a 2x3 affine map."""


@dataclass(frozen=True)
class Window:
    width: int
    height: int
    focal_px: float
    azimuth_rad: float
    """Of the middle column, clockwise."""
    horizon_row: float
    eye_m: float
    dip_px: float = 0.0
    """How far below `horizon_row` the curve of the Earth puts the sea's edge."""


@dataclass(frozen=True)
class Prop:
    sprite: Sprite
    azimuth_rad: float
    range_m: float
    height_m: float
    lean_rad: float = 0.0
    stretch: float = 1.0
    """Of its width; negative to mirror it."""
    slant: float = 0.0
    """How its waterline runs down the picture, as a receding quay's does."""
    lift_m: float = 0.0
    light: float = 1.0
    mark: Mark | None = None
    craft: bool = False


@dataclass(frozen=True)
class Sighting:
    prop: Prop
    outline: np.ndarray
    """In pixels, whether inside the picture or not."""
    unhidden: float
    """The share of it that nothing nearer covers."""
    clarity: float
    """The share of its contrast that haze leaves: 0.05 at the limit of visibility."""


@dataclass(frozen=True)
class Painting:
    picture: np.ndarray
    """Float RGB."""
    segmentation: np.ndarray
    """The Surface of each pixel."""
    sightings: list[Sighting]
    """Of marks and craft."""


def _sky_and_water(window: Window, weather: Weather, time_s: float) -> tuple[np.ndarray, np.ndarray]:
    first_water_row = int(np.clip(window.horizon_row + window.dip_px + 0.5, 0, window.height))
    picture = np.empty((window.height, window.width, 3), np.float32)
    segmentation = np.full(picture.shape[:2], Surface.WATER, np.uint8)
    if first_water_row > 0:
        picture[:first_water_row] = _sky(window, weather, first_water_row)
        segmentation[:first_water_row] = Surface.SKY
    if first_water_row < window.height:
        picture[first_water_row:] = _water(window, weather, first_water_row, time_s)
        if weather.glassy:
            water = picture[first_water_row:]
            overhead = _sky(replace(window, horizon_row=window.height - window.horizon_row), weather, len(water))
            water += weather.glassy * (_rippled(overhead[::-1], window, weather, first_water_row, 0) - water)
    return picture, segmentation


def paint_panorama(
    window: Window,
    weather: Weather,
    props: Iterable[Prop],
    time_s: float = 0.0,
    backdrop: tuple[np.ndarray, np.ndarray] | None = None,
) -> Painting:
    """A `backdrop`, which is a picture and its segmentation, is painted over in place of the sky and the water."""
    picture, segmentation = backdrop or _sky_and_water(window, weather, time_s)
    owner = np.full(picture.shape[:2], -1, np.int16)
    drawn = []
    for index, prop in enumerate(sorted(props, key=lambda prop: -prop.range_m)):
        place = _placement(window, prop)
        clarity = _clarity(weather, prop)
        if clarity < _LOST_IN_HAZE:
            continue
        layer = _warp(prop.sprite, place, window)
        if layer is None:
            continue
        if prop.lift_m <= 0 and weather.mirror > 0.08 and prop.height_m * window.focal_px > 1.9 * prop.range_m:
            _reflect(picture, window, weather, prop, place, time_s)
        region, rgba = layer
        waterline_row = _hide_behind_wave(rgba, region, window, weather, prop, time_s)
        _blend(picture[region], rgba, weather, prop)
        alpha = rgba[..., ALPHA]
        solid = alpha > min(0.5, float(alpha.max()) / 2)
        if not solid.any():
            continue
        owner[region][solid] = index
        segmentation[region][solid] = Surface.CRAFT if prop.craft else Surface.FIXED
        if prop.mark or prop.craft:
            outline = prop.sprite.outline @ place[_LINEAR].T + place[_SHIFT]
            outline = np.minimum(outline, (np.inf, waterline_row))
            drawn.append((prop, outline, region, index, solid.sum(), clarity))
        if weather.night and prop.mark:
            light_mark(picture, prop.mark, outline, clarity)
        elif weather.night and prop.height_m > 2:
            light_lamps(picture[region], solid, int(prop.height_m * 1e4), clarity)
    sightings = [
        Sighting(prop, outline, float((owner[region] == index).sum() / area), clarity)
        for prop, outline, region, index, area, clarity in drawn
    ]
    return Painting(picture, segmentation, sightings)


def _clarity(weather: Weather, prop: Prop) -> float:
    """Koschmieder's law: contrast falls as exp(-3 range / visibility)."""
    return math.exp(-3 * prop.range_m / weather.visibility_m)


def _hide_behind_wave(
    rgba: np.ndarray, region: tuple[slice, slice], window: Window, weather: Weather, prop: Prop, time_s: float
) -> float:
    """Rubs out what a wave in front hides, and returns the row of that wave's crest."""
    if not weather.swell_m or prop.lift_m > 0 or not (prop.mark or prop.craft):
        return math.inf
    swell_m = min(weather.swell_m, prop.height_m * 0.35, window.eye_m * 0.8)
    crest_m = swell_m * (1 + math.sin(time_s * 1.3 + prop.height_m * 1e3)) / 2
    px_per_m = window.focal_px / prop.range_m
    row = window.horizon_row + (window.eye_m - crest_m) * px_per_m
    ragged = np.sin(np.arange(rgba.shape[1]) * 2.5 / px_per_m + time_s * 3) * crest_m * px_per_m * 0.2
    rgba *= (row + ragged - np.arange(region[0].start, region[0].stop)[:, None]).clip(0, 1)[..., None]
    return row


def _origin(window: Window, weather: Weather, row: float) -> tuple[float, float]:
    """The noise origin that pins a texture to the compass and the horizon."""
    left = window.azimuth_rad * window.focal_px - window.width / 2
    return weather.origin[0] + left, weather.origin[1] + row - window.horizon_row


def _sky(window: Window, weather: Weather, rows: int) -> np.ndarray:
    rise = ((window.horizon_row - np.arange(rows, dtype=np.float32)) / window.focal_px)[:, None, None]
    clear = weather.air + (weather.zenith - weather.air) * (1 - np.exp(-rise * 6))
    grain = weather.cloud_grain * window.focal_px / 800
    billows = noise((rows, window.width), 2.0, (grain * 3, grain), _origin(window, weather, 0))
    cover = np.clip((billows + weather.cloud_cover) * 0.8, 0, 1) * np.minimum(rise[..., 0] * 25 + 0.2, 1)
    clouds = _tint(1.15 - 0.13 * (billows + weather.cloud_cover), weather.cloud)
    return cv2.blendLinear(_repeat_across(clear, window.width), clouds, 1 - cover, cover)


def _water(window: Window, weather: Weather, first_row: int, time_s: float) -> np.ndarray:
    below = np.maximum(np.arange(first_row, window.height, dtype=np.float32) + 0.5 - window.horizon_row, 0.3)
    shape = (len(below), window.width)
    x, y = _origin(window, weather, first_row)
    # A wave's height in pixels grows with its distance below the horizon, so each octave fades in further down.
    wave_px = below * weather.wave_m / window.eye_m + 0.6
    waves = np.zeros(shape, np.float32)
    for size in (0.7, 1.5, 3.0, 6.0, 12.0):
        weight = np.exp(-(np.log2(wave_px / size) ** 2) / np.where(wave_px > size, 5, 1)).astype(np.float32)
        weight *= np.minimum(wave_px * 0.6, 1)
        start = int(np.argmax(weight > 0.05))
        if weight[start] > 0.05:
            origin = (x + size * (977 + time_s * 4), y + start + size * (331 - time_s * 1.5))
            octave = noise((shape[0] - start, shape[1]), 0.5, (size * weather.wave_stretch * 0.6, size * 0.7), origin)
            waves[start:] += octave * weight[start:, None]
    streaks = noise(shape, 1.4, (25, 0.8), (x, y))
    slope = (below / window.focal_px)[:, None, None]
    sheen = weather.sheen * (0.35 + 0.65 * np.exp(-slope * 10))
    haze = 1 - np.exp(-3 * np.minimum(window.eye_m / slope, 3_000) / weather.visibility_m)
    colour = weather.water + (weather.air - weather.water) * (1 - (1 - sheen) * (1 - haze))
    troughs = waves - 0.2 * np.minimum(waves, 0) ** 2
    clarity = (1 - haze[..., 0]).astype(np.float32)
    gain = cv2.exp((troughs * weather.wave_contrast + streaks * weather.streaks) * clarity)
    water = _repeat_across(colour, window.width) * cv2.merge([gain] * 3)
    if weather.whitecaps:
        foam = np.clip((waves + streaks * 0.4 + weather.whitecaps - 3) * 2, 0, 1) * clarity
        water += _tint(foam, np.maximum(weather.air.max() - weather.water, 0))
    if weather.glitter:
        azimuth = window.azimuth_rad + (np.arange(window.width) - window.width / 2) / window.focal_px
        path = np.exp(-((wrap(azimuth - weather.glitter_azimuth_rad) / weather.glitter_width_rad) ** 2))
        sparks = waves + 0.6 * noise(shape, 0.5, (1.5, 0.7), (x, y + time_s * 40)) - 3.4
        sparks += (1.9 * weather.glitter * path).astype(np.float32)
        water += cv2.merge([np.clip(sparks, 0, 1) * np.float32(0.7)] * 3)
    return water


def _repeat_across(column: np.ndarray, width: int) -> np.ndarray:
    return cv2.repeat(column.astype(np.float32), 1, width)


def _tint(grey: np.ndarray, colour: np.ndarray) -> np.ndarray:
    return cv2.merge([grey * np.float32(part) for part in colour])


def foot_pixel(window: Window, prop: Prop) -> np.ndarray:
    px_per_m = window.focal_px / prop.range_m
    column = window.width / 2 + float(wrap(prop.azimuth_rad - window.azimuth_rad)) * window.focal_px
    return np.array([column, window.horizon_row + (window.eye_m - prop.lift_m) * px_per_m])


def _placement(window: Window, prop: Prop) -> np.ndarray:
    """The affine map from the sprite's texels to the window's pixels."""
    px_per_m = window.focal_px / prop.range_m
    scale = px_per_m * prop.height_m / prop.sprite.unit_px
    shear = np.array([[0, 0], [prop.slant, 0]])
    linear = scale * ((rotation_2d(prop.lean_rad) + shear) * (prop.stretch, 1))
    return np.column_stack([linear, foot_pixel(window, prop) - linear @ (prop.sprite.width / 2, prop.sprite.height)])


def _warp(sprite: Sprite, place: np.ndarray, window: Window) -> tuple[tuple[slice, slice], np.ndarray] | None:
    corners = np.array([[0, 0, 1], [sprite.width, 0, 1], [0, sprite.height, 1], [sprite.width, sprite.height, 1]])
    corners = corners @ place.T
    x0, y0 = np.maximum(corners.min(axis=0) - 1, 0).astype(int).tolist()
    x1, y1 = np.minimum(corners.max(axis=0) + 2, (window.width, window.height)).astype(int).tolist()
    if x1 <= x0 or y1 <= y0:
        return None
    _, down_step = place[_LINEAR].T
    texture, reduction = sprite.reduced(math.hypot(*down_step))
    linear = place[_LINEAR] * reduction
    # OpenCV counts from pixel centres.
    shift = place[_SHIFT] + linear.sum(axis=1) / 2 - 0.5 - (x0, y0)
    rgba = cv2.warpAffine(texture, np.column_stack([linear, shift]), (x1 - x0, y1 - y0))
    return (slice(y0, y1), slice(x0, x1)), rgba.astype(np.float32) * np.float32(1 / 255)


def _blend(picture: np.ndarray, rgba: np.ndarray, weather: Weather, prop: Prop) -> None:
    clarity = _clarity(weather, prop)
    lit = np.column_stack([np.diag(weather.light * prop.light * clarity), weather.air * (1 - clarity)])
    picture *= cv2.merge([1 - rgba[..., ALPHA]] * 3)
    picture += cv2.transform(rgba, lit)


def _rippled(mirrored: np.ndarray, window: Window, weather: Weather, top: int, left: int) -> np.ndarray:
    """A mirror image as a flat calm bends it. Ripples are wide and low, and grow towards the camera."""
    rows, columns = np.mgrid[: mirrored.shape[0], : mirrored.shape[1]].astype(np.float32)
    below = np.maximum(rows + np.float32(top - window.horizon_row), 0) + np.float32(window.height / 12)
    plan = noise((256, 256), 0.8, (1, 1), weather.origin)
    across = (columns + np.float32(left - window.width / 2)) / below * np.float32(40 / weather.wave_stretch) + 128
    slope = cv2.remap(plan, across, np.log(below) * 60, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)
    shift = slope * below * np.float32(weather.ripple)
    return cv2.remap(mirrored, columns + shift / 2, rows + shift, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def _reflect(
    picture: np.ndarray, window: Window, weather: Weather, prop: Prop, place: np.ndarray, time_s: float
) -> None:
    foot_row = float(place[1] @ (prop.sprite.width / 2, prop.sprite.height, 1))
    flip = np.array([[1, 0, 0], [0, -1, 2 * prop.sprite.height], [0, 0, 1]])
    layer = _warp(prop.sprite, place @ flip, window)
    if layer is None:
        return
    region, rgba = layer
    if weather.glassy:
        rgba = _rippled(rgba, window, weather, region[0].start, region[1].start)
        # The water's own colour shows through any mirror image.
        rgba[..., :ALPHA] *= weather.glassy
        _blend(picture[region], rgba, weather, prop)
        picture[region] += _tint(rgba[..., ALPHA], weather.water * (1 - weather.glassy))
        return
    height_px = prop.height_m * window.focal_px / prop.range_m
    rows, columns = np.mgrid[: rgba.shape[0], : rgba.shape[1]].astype(np.float32)
    grain = max(0.6, min(float(height_px), 80) / 50)
    ripple = noise(rgba.shape, 0.5, (grain * 6, grain), (region[1].start, region[0].start + time_s * 5))
    rgba = cv2.remap(rgba, columns + ripple * grain, rows + ripple * grain * 1.5, cv2.INTER_LINEAR)
    depth = np.maximum(rows + region[0].start - foot_row, 0) / height_px
    fade = np.clip(weather.mirror * np.exp(-depth * 0.6 / weather.mirror**2) * (1 + 0.4 * ripple), 0, 1)
    rgba = rgba * cv2.merge([fade.astype(np.float32)] * 4) * np.array([0.7, 0.7, 0.7, 1], np.float32)
    _blend(picture[region], rgba, weather, prop)
