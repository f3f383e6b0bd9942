"""A model folder's `model.yaml`, and finding a model by name."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import yaml

from vision_chart_assoc.util import resources
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import read_yaml, write_text

_FORMAT = 1
_FAMILIES = ("horizon", "paper")


@dataclass(frozen=True)
class ModelInfo:
    family: str
    threshold: float
    trained_on: str
    logit_bias: float = 0.0
    details: dict[str, Any] = field(default_factory=dict)
    """What only this family needs."""

    def write(self, folder: Path) -> None:
        fields = {name: value for name, value in asdict(self).items() if value != {}}
        write_text(folder / "model.yaml", yaml.safe_dump({"format_version": _FORMAT, **fields}, sort_keys=False))

    @classmethod
    def read(cls, folder: Path) -> "ModelInfo":
        path = folder / "model.yaml"
        fields = read_yaml(path)
        if (found := fields.get("format_version")) != _FORMAT:
            raise InputError(f"{path} has format_version {found}, and this release reads {_FORMAT}.")
        family, threshold, bias = fields.get("family"), fields.get("threshold"), fields.get("logit_bias", 0)
        if family not in _FAMILIES:
            raise InputError(f"{path}: family is {family!r}, and must be {' or '.join(_FAMILIES)}.")
        if not isinstance(threshold, int | float) or not 0 < threshold <= 1:
            raise InputError(f"{path}: threshold is {threshold!r}, and must be a number above 0 and at most 1.")
        if not isinstance(bias, int | float) or not abs(bias) <= 20:
            raise InputError(f"{path}: logit_bias is {bias!r}, and must be a number from -20 to 20.")
        return cls(
            family, float(threshold), str(fields.get("trained_on", "")), float(bias), fields.get("details") or {}
        )


def find_model(name_or_path: str | Path) -> Path:
    """A shipped model by its name, or any model by its folder."""
    for folder in (Path(name_or_path).expanduser(), resources.MODELS / name_or_path):
        if (folder / "model.yaml").is_file():
            return folder
    raise InputError(f"{name_or_path} is not a model: give a folder that holds a model.yaml, or 'horizon'.")
