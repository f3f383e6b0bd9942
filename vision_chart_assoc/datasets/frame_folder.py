"""Frames of a recording as an ATON-layout folder, with their camera, their stamps and their chart ids."""

import json
import shutil
from pathlib import Path
from typing import Any

from vision_chart_assoc.association.projection import QueryMlp
from vision_chart_assoc.configuration.schema import CameraConfig, VesselConfig
from vision_chart_assoc.configuration.writer import calibrated, one_camera, write_config
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.util import resources
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import write_text
from vision_chart_assoc.util.text import read_text

_INDEX_FILE = "frames.json"
_INDEX_FORMAT = 1


def write_camera(folder: Path, view: View, query_mlp: QueryMlp | None, config: VesselConfig) -> None:
    copied = Path(shutil.copy(query_mlp.path, folder)) if query_mlp else None
    settings = calibrated(CameraConfig(), view.camera, view.mount, copied)
    write_config(folder / resources.OWN_CONFIG, one_camera(settings, (config.heading.error_deg, config.imu.error_deg)))


def write_index(folder: Path, frames: dict[str, Any], **notes: str) -> None:
    """`frames` gives each stem's `stamp`, and its `chart_ids` in the order of its queries.

    It may give the boxes that the model `suggested`, by query id.
    """
    write_text(folder / _INDEX_FILE, json.dumps({"format_version": _INDEX_FORMAT, **notes, "frames": frames}, indent=1))


def read_index(folder: Path) -> dict[str, Any]:
    path = folder / _INDEX_FILE
    try:
        content = json.loads(read_text(path))
        if content["format_version"] != _INDEX_FORMAT:
            raise InputError(
                f"{path} has format_version {content['format_version']}, and this release reads {_INDEX_FORMAT}."
            )
        return dict(content["frames"])
    except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is missing or damaged, so {folder} is not a folder that `vca extract` wrote."
        ) from error
