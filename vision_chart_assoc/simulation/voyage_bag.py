"""Writing a simulated voyage as a bag that needs nothing else to be replayed."""

import shutil
from pathlib import Path

from tqdm import tqdm

from vision_chart_assoc import shipped
from vision_chart_assoc.chart.geojson import write_geojson
from vision_chart_assoc.files import new_folder
from vision_chart_assoc.recordings.bag_writer import writing_bag
from vision_chart_assoc.recordings.topics import TRUTH
from vision_chart_assoc.simulation.voyage import Voyage

CHART_FILE = "marks.geojson"
_QUERY_MLP = "demo_query_mlp.onnx"


def write_voyage(voyage: Voyage, path: Path) -> None:
    """Beside the messages go the vessel's config, its QueryMLP, and the marks as a chart for chart_node."""
    frames = round(voyage.plan.seconds * voyage.plan.rate_hz)
    with new_folder(path) as folder:
        with (
            writing_bag(folder) as write,
            tqdm(total=frames, desc="Rendering", unit="frame", disable=None, leave=False) as bar,
        ):
            for topic, time_s, message in voyage.messages():
                write(topic, time_s, message)
                bar.update(topic == TRUTH)
        write_geojson(folder / CHART_FILE, voyage.marks.marks)
        shutil.copyfile(shipped.CONFIGS / "demo.yaml", folder / shipped.OWN_CONFIG)
        shutil.copyfile(shipped.CONFIGS / _QUERY_MLP, folder / _QUERY_MLP)
