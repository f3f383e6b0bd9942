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
_REDRAW_ODDS = 0.08


class Scenery:
    """Keeps the sprites that are slow to draw, and reuses them at other sizes and in other lights."""

    def __init__(self, chance: RandomGenerator) -> None:
        self.chance = chance
        self._kept: dict[Painter, list[Sprite]] = {}

    def background(self, window: Window) -> tuple[list[Prop], float]:
        """Coasts, and how many rows below the horizon the open water starts."""
        chance, props, shore_px = self.chance, [], 0.5
        zoom = max(1.0, window.width / 400)
        for _ in range(chance.weighted({0: 20, 1: 42, 2: 26, 3: 12})):
            drop_px = chance.scale(0.6, 7) if chance.odds(0.85) else chance.uniform(7, 25)
            coast = self.place(window, self._sprite(shores.draw_coast, 96), drop_px, chance.scale(7, 130) * zoom**0.5)
            props.append(replace(coast, stretch=coast.stretch * chance.scale(1, 1.8)))
            shore_px = max(shore_px, drop_px)
        return props, shore_px

    def clutter(self, window: Window, shore_px: float) -> list[Prop]:
        chance, props = self.chance, []
        amount = window.width / 256 * chance.choice([0.3, 1, 1, 2])
        for painter, unit_px, rate, heights_px in (
            (craft.draw_yacht, 128, 0.6, (6, 110)),
            (craft.draw_vessel, 96, 0.6, (4, 50)),
            (craft.draw_vessel, 96, 0.1, (50, 130)),
            (craft.draw_ship, 260, 0.06, (100, 420)),
            (craft.draw_flotsam, 24, 0.4, (2, 9)),
            (shores.draw_quay, 128, 0.17, (15, 160)),
        ):
            for _ in range(chance.arrays().poisson(rate * amount)):
                sprite, height_px = self._sprite(painter, unit_px), chance.scale(*heights_px)
                prop = self.place(window, sprite, self.drop_px(window, shore_px, height_px), height_px)
                ashore = painter is shores.draw_quay
                props.append(replace(prop, slant=chance.gauss(0, 0.06)) if ashore else replace(prop, craft=True))
        for painter, odds in ((shores.draw_bush, 0.14), (shores.draw_bow, 0.08)):
            if chance.odds(odds):
                drop_px = max(1.0, window.height - window.horizon_row + 2)
                prop = self.place(
                    window, self._sprite(painter, 128), drop_px, chance.uniform(0.2, 0.9) * min(drop_px, 160)
                )
                props.append(prop)
        if chance.odds(0.06):
            drop_px = max(1.0, window.height - window.horizon_row + 4)
            props.append(self.place(window, self._sprite(shores.draw_rigging, 200), drop_px, window.height * 1.1))
        return props

    def mark(self, window: Window, drop_px: float, height_px: float, mark: Mark | None = None) -> Prop:
        chance = self.chance
        mark = mark or complete(chance, Mark("", 0.0, 0.0))
        prop = self.place(window, draw_mark(chance, mark, max(72, height_px * 2)), drop_px, height_px)
        return replace(prop, lean_rad=chance.gauss(0, 0.07 if mark.kind == "buoy" else 0.025), mark=mark)

    def company(self, window: Window, prop: Prop) -> list[Prop]:
        """The mark, now and then with what marks stand among: others like it, a quay or ship behind, a wall below,
        a gangway.
        """
        chance, height_px = self.chance, prop.height_m * window.focal_px / prop.range_m

        def beside(sprite: Sprite, heights: float, aside: float, behind: float) -> Prop:
            drop_px = max(0.6, window.focal_px * window.eye_m / prop.range_m - behind * height_px)
            placed = self.place(window, sprite, drop_px, heights * height_px)
            return replace(placed, azimuth_rad=prop.azimuth_rad + aside * height_px / window.focal_px)

        kind = chance.weighted({"alone": 73, "group": 10, "backdrop": 9, "wall": 4, "gangway": 4})
        props = [prop]
        if kind == "group":
            aside, behind = chance.choice([-1, 1]) * chance.scale(0.35, 2.5), chance.uniform(0, 0.5)
            for place in range(1, chance.randint(2, 3)):
                sprite = prop.sprite if chance.odds(0.6) else None
                mark = prop.mark if sprite else complete(chance, Mark("", 0.0, 0.0))
                assert mark
                sprite = sprite or draw_mark(chance, mark, max(72, height_px * 2))
                props.append(replace(beside(sprite, chance.scale(0.6, 1), aside * place, behind * place), mark=mark))
        if kind == "backdrop" or (kind == "group" and chance.odds(0.4)):
            afloat = chance.odds(0.5)
            sprite = self._sprite(craft.draw_vessel, 96) if afloat else self._sprite(shores.draw_quay, 128)
            backdrop = beside(sprite, chance.scale(0.7, 4), chance.uniform(-3, 3), chance.uniform(0.1, 1))
            props.append(replace(backdrop, craft=afloat))
        if kind == "gangway" and prop.mark and prop.mark.kind == "beacon":
            sprite, heights = self._sprite(shores.draw_gangway, 64), chance.uniform(0.3, 1)
            reach = chance.choice([-1, 1]) * heights * sprite.width / sprite.unit_px / 2
            props.append(replace(beside(sprite, heights, reach, 0), range_m=prop.range_m * 1.001, stretch=1.0))
        if kind == "wall" and prop.mark and prop.mark.kind == "beacon":
            wall = beside(
                self._sprite(shores.draw_breakwater, 32), chance.uniform(0.15, 0.5), chance.uniform(-0.4, 0.4), 0
            )
            props = [replace(wall, range_m=prop.range_m * 1.001), replace(prop, lift_m=wall.height_m * 0.75)]
        return props

    def drop_px(self, window: Window, shore_px: float, height_px: float) -> float:
        """A waterline for something afloat: often close under the far shore, where it is hardest to see."""
        nearest = max(shore_px + 1, height_px * 0.7 - window.horizon_row)
        furthest = max(nearest + 1, window.height - window.horizon_row - 1)
        if self.chance.odds(0.55):
            return min(furthest, nearest + height_px * self.chance.scale(0.03, 1.5))
        return self.chance.uniform(nearest, furthest)

    def place(self, window: Window, sprite: Sprite, drop_px: float, height_px: float) -> Prop:
        """The sprite at any azimuth in the window, `height_px` tall, with its foot `drop_px` below the horizon."""
        chance = self.chance
        range_m = window.focal_px * window.eye_m / drop_px
        reach_px = window.width / 2 + max(0.0, sprite.width / sprite.height - 1.5) * height_px * 0.4
        return Prop(
            sprite,
            azimuth_rad=window.azimuth_rad + chance.uniform(-reach_px, reach_px) / window.focal_px,
            range_m=range_m,
            height_m=height_px * range_m / window.focal_px,
            stretch=chance.choice([-1, 1]) * chance.scale(0.85, 1.2),
            light=chance.scale(0.65, 1.35),
        )

    def _sprite(self, painter: Painter, unit_px: float) -> Sprite:
        kept = self._kept.setdefault(painter, [])
        if len(kept) > 10 and not self.chance.odds(_REDRAW_ODDS):
            return self.chance.choice(kept)
        kept[:] = [*kept[-200:], painter(self.chance, unit_px)]
        return kept[-1]
