"""How TF joins a sensor's frame to the hull's, or where it fails to."""

import re
from dataclasses import dataclass

from vision_chart_assoc.sensors.transforms import Chain, TransformTree


@dataclass(frozen=True)
class Route:
    frame: str
    chain: Chain | None = None
    moves: bool = False
    """A link of the chain is on `/tf`."""
    gap: str = ""
    """Why there is no chain. Empty if there is no TF at all."""
    is_broken: bool = False
    """TF seems meant to place this sensor, and fails to."""


def find_route(tree: TransformTree, frame: str, base: str) -> Route:
    frames = tree.frames
    line = tree.ancestry(frame)
    if base not in line:  # Simulators and the robots of a fleet put a prefix on every frame.
        base = next((each for each in line if each.endswith(f"/{base}")), base)
    chain = tree.chain(frame, base)
    if chain and not tree.moves(chain.reference_links):
        return Route(frame, chain, tree.moves(chain.links))
    if chain:  # The base moves under the ancestor that they share, such as odom.
        gap = f"TF joins {frame} to {base} only through {line[len(chain.links)]}, which is not fixed to the hull"
        return Route(frame, gap=gap, is_broken=True)
    if frame in frames:
        absent = "" if base in frames else f", and no transform has the base_frame {base}"
        gap = f"TF does not join {frame} to {base}: its chain is {' > '.join(reversed(line))}{absent}"
        return Route(frame, gap=gap, is_broken=True)
    if not frames:
        return Route(frame)
    alike = sorted(each for each in frames if _stem(each) == _stem(frame))
    hint = f", though TF has {', '.join(alike)}" if alike else ""
    return Route(frame, gap=f"no transform joins the frame {frame!r} to {base}{hint}", is_broken=bool(alike))


def _stem(frame: str) -> str:
    """Without a prefix, and without the words that frames' names end in by custom."""
    return re.sub(r"([_-](link|frame|optical))+$", "", frame.rpartition("/")[2].lower())
