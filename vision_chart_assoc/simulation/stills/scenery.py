"""Random scenery for still pictures: coasts, quays, craft and foregrounds, placed to fall inside a window."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.datasets.photographs import read_index
from vision_chart_assoc.simulation.objects import craft, shores
from vision_chart_assoc.simulation.objects.foregrounds import draw_deck
from vision_chart_assoc.simulation.objects.marks import complete, draw_float, draw_mark
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.panorama import Painting, Prop, Window, paint_panorama
from vision_chart_assoc.simulation.rendering.sprite import Sprite
from vision_chart_assoc.simulation.rendering.weather import Weather, any_weather
from vision_chart_assoc.simulation.stills.backdrops import Backdrop, cut_backdrop
from vision_chart_assoc.simulation.stills.cut_outs import CutOuts

Painter = Callable[[RandomGenerator, float], Sprite]
_REDRAW_PROBABILITY = 0.08
_REAL_INSTEAD: dict[Painter, tuple[str, float]] = {
    craft.draw_yacht: ("craft", 0.4),
    craft.draw_vessel: ("craft", 0.6),
    shores.draw_coast: ("shore", 0.45),
    shores.draw_bank: ("shore", 0.65),
    draw_deck: ("bow", 0.35),
}
"""The kind of cut-out that may stand in for what a painter draws, and how often it does."""
_REAL_MARK_SHARE = 0.2
_FLOAT_SHARE = 0.1


@dataclass(frozen=True)
class Stage:
    """A window with its weather, and its photograph or its rendered shores."""

    window: Window
    weather: Weather
    shores: list[Prop]
    shore_px: float
    """How many rows below the horizon the open water starts."""
    backdrop: Backdrop | None = None

    def paint(self, props: Sequence[Prop], foreground: Sequence[Prop] = ()) -> Painting:
        """Of the `props`, any that would stand on a photograph's land are left out."""
        if self.backdrop is None:
            return paint_panorama(self.window, self.weather, [*self.shores, *props, *foreground])
        afloat = [prop for prop in props if self.backdrop.floats(self.window, prop)]
        photograph = self.backdrop.picture.copy(), self.backdrop.segmentation.copy()
        return paint_panorama(self.window, self.weather, [*afloat, *foreground], backdrop=photograph)


class Scenery:
    """Keeps the sprites that are slow to draw, and reuses them at other sizes and in other lights.

    Given folders of labelled photographs, it mixes them and their cut-outs with what it draws.
    """

    def __init__(self, rng: RandomGenerator, folders: Sequence[Path] = ()) -> None:
        self.rng = rng
        self._cache: dict[Painter, list[Sprite]] = {}
        self._photographs = [(folder, each) for folder in folders for each in read_index(folder)]
        self._cut_outs = CutOuts(self._photographs)

    def stage(self, window: Window, real_share: float, widths: float, marks_matter: bool = True) -> Stage:
        """A photograph is `widths` windows wide. If `marks_matter`, it is not one with marks that have no label."""
        rng = self.rng
        usable = [(folder, each) for folder, each in self._photographs if each.all_marks_listed or not marks_matter]
        if usable and rng.bernoulli(real_share):
            backdrop = cut_backdrop(rng, *rng.choice(usable), window, widths)
            return Stage(window, backdrop.weather(rng), [], 0.5, backdrop)
        return Stage(window, any_weather(rng), *self.background(window))

    def background(self, window: Window) -> tuple[list[Prop], float]:
        """Coasts, and how many rows below the horizon the open water starts."""
        rng = self.rng
        props = []
        shore_px = 0.5
        zoom = max(1.0, window.width / 400)
        for _ in range(rng.weighted({0: 20, 1: 42, 2: 26, 3: 12})):
            drop_px = rng.log_uniform(0.6, 7) if rng.bernoulli(0.85) else rng.uniform(7, 25)
            sprite = self._sprite(shores.draw_city if rng.bernoulli(0.15) else shores.draw_coast, 96)
            coast = self.place(window, sprite, drop_px, rng.log_uniform(7, 130) * zoom**0.5)
            props.append(replace(coast, stretch=coast.stretch * rng.log_uniform(1, 1.8)))
            shore_px = max(shore_px, drop_px)
        return props, shore_px

    def near_banks(self, window: Window) -> list[Prop]:
        """One bank across the view, or one on each side that runs away from the camera."""
        rng = self.rng
        banks = []
        for side in rng.choice([(0,), (-1, 1), (-1, 1), (-1,), (1,)]):
            sprite = self._sprite(shores.draw_bank, 160)
            height_px = window.height * rng.log_uniform(0.2, 0.9)
            stretch = rng.log_uniform(0.6, 1.3)
            half_px = sprite.width / sprite.unit_px * height_px * stretch / 2
            slant = rng.uniform(0, 0.3) * side * stretch
            drop_px = window.height * rng.uniform(0.005, 0.08) + abs(slant) * half_px / stretch
            aside_px = side * (half_px + window.width * rng.uniform(-0.15, 0.2))
            azimuth_rad = window.azimuth_rad + min(max(aside_px / window.focal_px, -3), 3)
            bank = self.place(window, sprite, drop_px, height_px)
            banks.append(replace(bank, azimuth_rad=azimuth_rad, stretch=stretch, slant=slant))
        return banks

    def deck(self, window: Window, bottom_row: float) -> Prop:
        """The vessel's own, rising from that row."""
        rng = self.rng
        drop_px = max(1.0, bottom_row - window.horizon_row)
        deck = self.place(window, self._sprite(draw_deck, 160), drop_px, rng.uniform(0.2, 0.95) * drop_px)
        azimuth_rad = window.azimuth_rad + rng.gauss(0, 0.15) * window.width / window.focal_px
        return replace(deck, azimuth_rad=azimuth_rad, stretch=deck.stretch * rng.log_uniform(0.7, 1.4))

    def clutter(self, stage: Stage) -> list[Prop]:
        rng = self.rng
        window, shore_px = stage.window, stage.shore_px
        props = []
        amount = window.width / 256 * rng.choice([0.3, 1, 1, 2]) * (0.6 if stage.backdrop else 1)
        for painter, unit_px, rate, heights_px in (
            (craft.draw_yacht, 128, 0.6, (6, 110)),
            (craft.draw_vessel, 96, 0.6, (4, 50)),
            (craft.draw_vessel, 96, 0.1, (50, 130)),
            (craft.draw_ship, 260, 0.06, (100, 420)),
            (craft.draw_flotsam, 24, 0.4, (2, 9)),
            (shores.draw_quay, 128, 0.17, (15, 160)),
        ):
            for _ in range(rng.numpy_generator().poisson(rate * amount)):
                sprite = self._sprite(painter, unit_px)
                height_px = rng.log_uniform(*heights_px)
                if painter in _REAL_INSTEAD:  # A cut-out may be small, or very long.
                    height_px = min(height_px, sprite.height * 1.2, height_px * 4 * sprite.height / sprite.width)
                prop = self.place(window, sprite, self.drop_px(window, shore_px, height_px), height_px)
                ashore = painter is shores.draw_quay
                props.append(replace(prop, slant=rng.gauss(0, 0.06)) if ashore else replace(prop, craft=True))
        return props

    def foreground(self, window: Window) -> list[Prop]:
        rng = self.rng
        props = []
        for painter, probability in ((shores.draw_bush, 0.1), (shores.draw_bow, 0.04), (draw_deck, 0.08)):
            if rng.bernoulli(probability):
                drop_px = max(1.0, window.height - window.horizon_row + 2)
                sprite = self._sprite(painter, 128)
                height_px = rng.uniform(0.2, 0.9) * min(drop_px, 160)
                props.append(self.place(window, sprite, drop_px, height_px))
        if rng.bernoulli(0.06):
            drop_px = max(1.0, window.height - window.horizon_row + 4)
            props.append(self.place(window, self._sprite(shores.draw_rigging, 200), drop_px, window.height * 1.1))
        return props

    def any_mark(self, height_px: float) -> tuple[Mark, Sprite]:
        rng = self.rng
        if self._cut_outs.has("mark") and rng.bernoulli(_REAL_MARK_SHARE):
            return self._cut_outs.mark(rng)
        if rng.bernoulli(_FLOAT_SHARE):
            mark = complete(rng, Mark("", 0.0, 0.0, kind="buoy", shape="spherical"))
            return mark, draw_float(rng, mark, max(72, height_px * 2))
        mark = complete(rng, Mark("", 0.0, 0.0))
        return mark, draw_mark(rng, mark, max(72, height_px * 2))

    def moor(self, window: Window, mark: Mark, sprite: Sprite, drop_px: float, height_px: float) -> Prop:
        rng = self.rng
        lean_sd_rad = rng.weighted({0.07: 85, 0.25: 15}) if mark.kind == "buoy" else 0.025
        return replace(self.place(window, sprite, drop_px, height_px), lean_rad=rng.gauss(0, lean_sd_rad), mark=mark)

    def company(self, window: Window, prop: Prop) -> list[Prop]:
        """The mark, now and then with others like it, a quay or a ship behind, a wall below, or a gangway."""
        rng = self.rng
        height_px = prop.height_m * window.focal_px / prop.range_m

        def beside(sprite: Sprite, heights: float, aside: float, behind: float) -> Prop:
            drop_px = max(0.6, window.focal_px * window.eye_m / prop.range_m - behind * height_px)
            placed = self.place(window, sprite, drop_px, heights * height_px)
            return replace(placed, azimuth_rad=prop.azimuth_rad + aside * height_px / window.focal_px)

        kind = rng.weighted({"alone": 73, "group": 10, "backdrop": 9, "wall": 4, "gangway": 4})
        props = [prop]
        if kind == "group":
            aside = rng.choice([-1, 1]) * rng.log_uniform(0.35, 2.5)
            behind = rng.uniform(0, 0.5)
            for place in range(1, rng.randint(2, 3)):
                if rng.bernoulli(0.6):
                    mark = prop.mark
                    sprite = prop.sprite
                else:
                    mark, sprite = self.any_mark(height_px)
                props.append(replace(beside(sprite, rng.log_uniform(0.6, 1), aside * place, behind * place), mark=mark))
        if kind == "backdrop" or (kind == "group" and rng.bernoulli(0.4)):
            afloat = rng.bernoulli(0.5)
            sprite = self._sprite(craft.draw_vessel, 96) if afloat else self._sprite(shores.draw_quay, 128)
            heights = min(rng.log_uniform(0.7, 4), sprite.height * 1.5 / height_px)
            backdrop = beside(sprite, heights, rng.uniform(-3, 3), rng.uniform(0.1, 1))
            props.append(replace(backdrop, craft=afloat))
        if kind == "gangway" and prop.mark and prop.mark.kind == "beacon":
            sprite = self._sprite(shores.draw_gangway, 64)
            heights = rng.uniform(0.3, 1)
            reach = rng.choice([-1, 1]) * heights * sprite.width / sprite.unit_px / 2
            props.append(replace(beside(sprite, heights, reach, 0), range_m=prop.range_m * 1.001, stretch=1.0))
        if kind == "wall" and prop.mark and prop.mark.kind == "beacon":
            sprite = self._sprite(shores.draw_breakwater, 32)
            wall = beside(sprite, rng.uniform(0.15, 0.5), rng.uniform(-0.4, 0.4), 0)
            props = [replace(wall, range_m=prop.range_m * 1.001), replace(prop, lift_m=wall.height_m * 0.75)]
        return props

    def drop_px(self, window: Window, shore_px: float, height_px: float) -> float:
        """A waterline for something afloat: often close under the far shore, where it is hardest to see."""
        nearest = max(shore_px + 1, height_px * 0.7 - window.horizon_row)
        furthest = max(nearest + 1, window.height - window.horizon_row - 1)
        if self.rng.bernoulli(0.55):
            return min(furthest, nearest + height_px * self.rng.log_uniform(0.03, 1.5))
        return self.rng.uniform(nearest, furthest)

    def place(self, window: Window, sprite: Sprite, drop_px: float, height_px: float) -> Prop:
        """The sprite at any azimuth in the window, `height_px` tall, with its foot `drop_px` below the horizon."""
        rng = self.rng
        range_m = window.focal_px * window.eye_m / drop_px
        reach_px = window.width / 2 + max(0.0, sprite.width / sprite.height - 1.5) * height_px * 0.4
        return Prop(
            sprite,
            azimuth_rad=window.azimuth_rad + rng.uniform(-reach_px, reach_px) / window.focal_px,
            range_m=range_m,
            height_m=height_px * range_m / window.focal_px,
            stretch=rng.choice([-1, 1]) * rng.log_uniform(0.85, 1.2),
            light=rng.log_uniform(0.65, 1.35),
        )

    def _sprite(self, painter: Painter, unit_px: float) -> Sprite:
        what, share = _REAL_INSTEAD.get(painter, ("", 0))
        if self._cut_outs.has(what) and self.rng.bernoulli(share):
            return self._cut_outs.sprite(self.rng, what)
        cached = self._cache.setdefault(painter, [])
        if len(cached) > 10 and not self.rng.bernoulli(_REDRAW_PROBABILITY):
            return self.rng.choice(cached)
        del cached[:-200]
        cached.append(painter(self.rng, unit_px))
        return cached[-1]
