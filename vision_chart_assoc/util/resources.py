"""Where the models, configs and message definitions that come with the package are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# Inside the package once it is installed, and beside it in a checkout.
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
MODELS = _DATA / "models"
CONFIGS = _DATA / "config"
MESSAGES = _DATA / "msg"
OWN_CONFIG = "vessel.yaml"
"""A config of this name in the folder of a bag or a data set is its default."""


def config_path(name_or_path: str | Path) -> Path:
    """The file, if there is one, or else the shipped config of that name."""
    path = Path(name_or_path).expanduser()
    return path if path.is_file() else CONFIGS / f"{name_or_path}.yaml"
