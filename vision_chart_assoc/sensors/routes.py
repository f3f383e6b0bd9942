"""How TF joins a frame to the hull's, or where it fails to."""

import math
import re
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.diagnostics.findings import Fault, UnusableError
from vision_chart_assoc.geometry.attitude import euler_angles, rotation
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


def hull_pose(tree: TransformTree, base: str, frame: str, stamp_s: float) -> np.ndarray:
    """The 4x4 pose in `frame` of the axes that ranges and bearings are given in. Raises UnusableError if unknown.

    Those axes are level. In a frame that the hull moves in, such as `map`, they therefore do not roll or pitch with it.
    """
    base, frame = base.lstrip("/"), frame.lstrip("/")
    chain = tree.chain(base, frame)
    if chain is None:
        raise UnusableError(Fault.BROKEN_CHAIN, None, f"TF does not join overlay.marker_frame {frame} to {base}")
    pose = tree.pose(chain, stamp_s)
    if tree.moves(chain.links):
        roll_rad, _, yaw_rad = euler_angles(pose[:3, :3])
        z_is_down = abs(roll_rad) > math.pi / 2
        pose[:3, :3] = rotation(math.pi if z_is_down else 0.0, 0.0, yaw_rad)
    return pose


def _stem(frame: str) -> str:
    """Without a prefix, and without the words that frames' names end in by custom."""
    return re.sub(r"([_-](link|frame|optical))+$", "", frame.rpartition("/")[2].lower())
