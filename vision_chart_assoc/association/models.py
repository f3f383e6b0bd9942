"""Opening a model of either family."""

from pathlib import Path

from vision_chart_assoc.association.horizon_model import HorizonModel
from vision_chart_assoc.association.paper_model import PaperModel
from vision_chart_assoc.inference.model_folder import ModelInfo, find_model
from vision_chart_assoc.inference.runtime import Runtime

Model = HorizonModel | PaperModel
"""Both offer `reach_m`, `select` and `associate`."""


def open_model(name_or_path: str | Path, runtime: Runtime) -> Model:
    folder = find_model(name_or_path)
    info = ModelInfo.read(folder)
    return HorizonModel(folder, info, runtime) if info.family == "horizon" else PaperModel(folder, info, runtime)
