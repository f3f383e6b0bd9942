"""Times the merging of two lists of the same marks, at 1,000 marks a square kilometre.

python benchmarks/merging.py
"""

import math
import random
import time

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.merge import merge
from vision_chart_assoc.geometry.geodesy import displace

ORIGIN = (42.0, -70.0)
AREA_PER_MARK_M2 = 1000
POSITION_SD_M = 2.0
NAMES = {"numbered": "Harbour Buoy {}", "unnamed": "", "all one name": "Mooring"}


def two_lists(count: int, name: str) -> list[list[Mark]]:
    rng = random.Random(0)
    side_m = math.sqrt(count * AREA_PER_MARK_M2)
    places = [displace(*ORIGIN, rng.uniform(0, side_m), rng.uniform(0, side_m)) for _ in range(count)]

    def listing(source: str, index: int) -> Mark:
        place = displace(*places[index], rng.gauss(0, POSITION_SD_M), rng.gauss(0, POSITION_SD_M))
        return Mark(f"{source}{index}", *place, name.format(index), "buoy")

    return [[listing(source, index) for index in range(count)] for source in "ab"]


def main() -> None:
    print("| Names | Marks in each list | Merged | CPU s | Wall s |\n| --- | --- | --- | --- | --- |")
    for label, name in NAMES.items():
        for count in (4000, 40_000):
            lists = two_lists(count, name)
            cpu_start_s = time.process_time()
            wall_start_s = time.perf_counter()
            merged = merge(lists)
            cpu_s = time.process_time() - cpu_start_s
            wall_s = time.perf_counter() - wall_start_s
            print(f"| {label} | {count} | {len(merged)} | {cpu_s:.2f} | {wall_s:.2f} |")


if __name__ == "__main__":
    main()
