"""Random scenery for still pictures: coasts, quays, craft and foregrounds, placed to fall inside a window."""

from collections.abc import Callable
from dataclasses import replace

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.simulation.objects import craft, shores
from vision_chart_assoc.simulation.objects.marks import complete, draw_mark
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.panorama import Prop, Window
from vision_chart_assoc.simulation.rendering.sprite import Sprite

Painter = Callable[[RandomGenerator, float], Sprite]
_REDRAW_PROBABILITY = 0.08


class Scenery:
    """Keeps the sprites that are slow to draw, and reuses them at other sizes and in other lights."""

    def __init__(self, rng: RandomGenerator) -> None:
        self.rng = rng
        self._cache: dict[Painter, list[Sprite]] = {}

    def background(self, window: Window) -> tuple[list[Prop], float]:
        """Coasts, and how many rows below the horizon the open water starts."""
        rng = self.rng
        props = []
        shore_px = 0.5
        zoom = max(1.0, window.width / 400)
        for _ in range(rng.weighted({0: 20, 1: 42, 2: 26, 3: 12})):
            drop_px = rng.log_uniform(0.6, 7) if rng.bernoulli(0.85) else rng.uniform(7, 25)
            coast = self.place(
                window, self._sprite(shores.draw_coast, 96), drop_px, rng.log_uniform(7, 130) * zoom**0.5
            )
            props.append(replace(coast, stretch=coast.stretch * rng.log_uniform(1, 1.8)))
            shore_px = max(shore_px, drop_px)
        return props, shore_px

    def clutter(self, window: Window, shore_px: float) -> list[Prop]:
        rng = self.rng
        props = []
        amount = window.width / 256 * rng.choice([0.3, 1, 1, 2])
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
                prop = self.place(window, sprite, self.drop_px(window, shore_px, height_px), height_px)
                ashore = painter is shores.draw_quay
                props.append(replace(prop, slant=rng.gauss(0, 0.06)) if ashore else replace(prop, craft=True))
        for painter, probability in ((shores.draw_bush, 0.14), (shores.draw_bow, 0.08)):
            if rng.bernoulli(probability):
                drop_px = max(1.0, window.height - window.horizon_row + 2)
                sprite = self._sprite(painter, 128)
                height_px = rng.uniform(0.2, 0.9) * min(drop_px, 160)
                props.append(self.place(window, sprite, drop_px, height_px))
        if rng.bernoulli(0.06):
            drop_px = max(1.0, window.height - window.horizon_row + 4)
            props.append(self.place(window, self._sprite(shores.draw_rigging, 200), drop_px, window.height * 1.1))
        return props

    def mark(self, window: Window, drop_px: float, height_px: float, mark: Mark | None = None) -> Prop:
        rng = self.rng
        mark = mark or complete(rng, Mark("", 0.0, 0.0))
        prop = self.place(window, draw_mark(rng, mark, max(72, height_px * 2)), drop_px, height_px)
        return replace(prop, lean_rad=rng.gauss(0, 0.07 if mark.kind == "buoy" else 0.025), mark=mark)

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
                    mark = complete(rng, Mark("", 0.0, 0.0))
                    sprite = draw_mark(rng, mark, max(72, height_px * 2))
                props.append(replace(beside(sprite, rng.log_uniform(0.6, 1), aside * place, behind * place), mark=mark))
        if kind == "backdrop" or (kind == "group" and rng.bernoulli(0.4)):
            afloat = rng.bernoulli(0.5)
            sprite = self._sprite(craft.draw_vessel, 96) if afloat else self._sprite(shores.draw_quay, 128)
            backdrop = beside(sprite, rng.log_uniform(0.7, 4), rng.uniform(-3, 3), rng.uniform(0.1, 1))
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
        cached = self._cache.setdefault(painter, [])
        if len(cached) > 10 and not self.rng.bernoulli(_REDRAW_PROBABILITY):
            return self.rng.choice(cached)
        del cached[:-200]
        cached.append(painter(self.rng, unit_px))
        return cached[-1]
