"""The library, `vca` and the default model. colcon builds the ROS package from CMakeLists.txt instead.

The metadata is here, not in pyproject.toml, because the setuptools of Ubuntu 22.04 would ignore it there.
"""

import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
DATA = {f"vision_chart_assoc.data.{folder}": folder for folder in ("models", "config", "msg")}
DATA.update(
    {
        f"vision_chart_assoc.data.models.{path.parent.name}": f"models/{path.parent.name}"
        for path in HERE.glob("models/*/model.yaml")
    }
)


def requirements(name: str) -> list[str]:
    lines = (HERE / "requirements" / f"{name}.txt").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


setup(
    name="vision_chart_assoc",
    version=re.findall(r"<version>(.*)</version>", (HERE / "package.xml").read_text())[0],
    description="Names the charted buoys and beacons in a vessel's camera",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=[*find_packages(include=["vision_chart_assoc*"]), *DATA],
    package_dir=DATA,
    package_data={package: ["*.*"] for package in DATA},
    install_requires=requirements("platform") + requirements("base"),
    extras_require={"train": requirements("train")},
    entry_points={"console_scripts": ["vca = vision_chart_assoc.cli.main:main"]},
)
