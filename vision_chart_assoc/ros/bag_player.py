"""bag_player: the replay launch file's player, which needs no rosbag2."""

import math
from collections.abc import Iterator
from pathlib import Path

from vision_chart_assoc.ros.base_node import BaseNode, run
from vision_chart_assoc.ros.player import Player
from vision_chart_assoc.util.errors import InputError

_START_UP_S = 30.0


class BagPlayer(BaseNode):
    def __init__(self) -> None:
        super().__init__("bag_player")
        try:
            self._rate = float(self.given["rate"] or 1)
        except ValueError:
            self._rate = math.nan
        if not 0 < self._rate <= 100:
            raise InputError(f"rate is {self.given['rate']}, and must be a number above 0 and at most 100.")
        if not self.given["bag"]:
            raise InputError("bag_player needs the parameter bag.")
        self._player = Player(self, Path(self.given["bag"]).expanduser(), self.config, self.given["camera"])
        self._steps = self._play()
        self.idle_s = 0.0

    def work(self) -> None:
        self.stopping = next(self._steps, None) is None

    def _play(self) -> Iterator[object]:
        yield from self._player.wait_for_nodes(_START_UP_S)
        self.get_logger().info(f"Playing {self._player.bag.path}")
        yield from self._player.play(self._rate)
        while self.given["loop"].lower() in ("true", "1"):
            yield from self._player.play(self._rate)


def main() -> None:
    run(BagPlayer)


if __name__ == "__main__":
    main()
