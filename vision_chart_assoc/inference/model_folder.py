"""A model folder's `model.yaml`, and finding a model by name."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from vision_chart_assoc.util import resources
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.yaml_files import read_yaml, write_yaml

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
        write_yaml(folder / "model.yaml", {"format_version": _FORMAT, **fields})

    @classmethod
    def read(cls, folder: Path) -> "ModelInfo":
        path = folder / "model.yaml"
        fields = read_yaml(path)
        version = fields.get("format_version")
        if version != _FORMAT:
            raise InputError(f"{path} has format_version {version}, and this release reads {_FORMAT}.")
        family = fields.get("family")
        if family not in _FAMILIES:
            raise InputError(f"{path}: family is {family!r}, and must be {' or '.join(_FAMILIES)}.")
        threshold = fields.get("threshold")
        if not isinstance(threshold, int | float) or not 0 < threshold <= 1:
            raise InputError(f"{path}: threshold is {threshold!r}, and must be a number above 0 and at most 1.")
        bias = fields.get("logit_bias", 0)
        if not isinstance(bias, int | float) or not abs(bias) <= 20:
            raise InputError(f"{path}: logit_bias is {bias!r}, and must be a number from -20 to 20.")
        return cls(
            family=family,
            threshold=float(threshold),
            trained_on=str(fields.get("trained_on", "")),
            logit_bias=float(bias),
            details=fields.get("details") or {},
        )


def find_model(name_or_path: str | Path) -> Path:
    """A shipped model by its name, or any model by its folder."""
    for folder in (Path(name_or_path).expanduser(), resources.MODELS / name_or_path):
        if (folder / "model.yaml").is_file():
            return folder
    raise InputError(f"{name_or_path} is not a model: give a folder that holds a model.yaml, or 'horizon'.")
