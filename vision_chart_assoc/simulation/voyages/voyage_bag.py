"""Writing a simulated voyage as a bag that needs nothing else to be replayed."""

import math
import shutil
from pathlib import Path

import numpy as np
from tqdm import tqdm

from vision_chart_assoc.chart.readers.geojson import write_geojson
from vision_chart_assoc.configuration.schema import FORMAT_VERSION
from vision_chart_assoc.recordings.bag import Bag
from vision_chart_assoc.recordings.bag_writer import writing_bag
from vision_chart_assoc.recordings.truth import TRUTH, read_truth
from vision_chart_assoc.simulation.voyages import vessel
from vision_chart_assoc.simulation.voyages.faults import Faults
from vision_chart_assoc.simulation.voyages.voyage import FRAMES, Film, Voyage
from vision_chart_assoc.util import resources
from vision_chart_assoc.util.files import new_folder
from vision_chart_assoc.util.yaml_files import write_yaml

CHART_FILE = "marks.geojson"
_QUERY_MLP = "demo_query_mlp.onnx"


def write_voyage(voyage: Voyage, path: Path, film: Film | None = None) -> None:
    """Beside the messages go the vessel's config, its QueryMLP, and the marks as a chart for chart_node."""
    faults = voyage.plan.faults
    with new_folder(path) as folder:
        with (
            writing_bag(folder) as write,
            tqdm(total=len(voyage.frame_times()), desc="Rendering", unit="frame", disable=None, leave=False) as bar,
        ):
            for topic, time_s, message in voyage.messages(film):
                write(topic, time_s, message)
                if topic == FRAMES:
                    bar.update()
        write_geojson(folder / CHART_FILE, voyage.marks.marks)
        if faults.lens_error or faults.mount_error:
            write_yaml(folder / resources.OWN_CONFIG, _rough_config(faults))
        else:
            shutil.copyfile(resources.CONFIGS / "demo.yaml", folder / resources.OWN_CONFIG)
            shutil.copyfile(resources.CONFIGS / _QUERY_MLP, folder / _QUERY_MLP)


def read_film(path: Path) -> Film:
    messages = (message for _, _, message in Bag(path).messages([TRUTH, FRAMES]))
    # The two topics alternate, truth first.
    return ((frame.data, read_truth(truth).marks) for truth, frame in zip(messages, messages, strict=True))


def _rough_config(faults: Faults) -> dict[str, object]:
    """The mount is in /tf_static."""
    camera = vessel.true_camera()
    forward, port, _ = camera.unproject(np.array([0.0, camera.cy]))
    guess_deg = 2 * math.degrees(math.atan2(port, forward)) * (1 + faults.lens_error / 100)
    front = {"field_of_view_deg": round(guess_deg, 1)} if faults.lens_error else {"topic": "image_raw"}
    return {"format_version": FORMAT_VERSION, "cameras": {"front": front}}
