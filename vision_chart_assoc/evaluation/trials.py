"""Running the sea trials."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from vision_chart_assoc.configuration.loader import load_config
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.evaluation.trial_record import summarise
from vision_chart_assoc.evaluation.trial_summary import Summary
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.recordings.topics import choose_topics
from vision_chart_assoc.recordings.truth import FrameTruth
from vision_chart_assoc.results import FrameResult
from vision_chart_assoc.simulation.voyages.spoiled_bag import SpoiledBag
from vision_chart_assoc.simulation.voyages.trials import Trial
from vision_chart_assoc.simulation.voyages.voyage import Voyage
from vision_chart_assoc.simulation.voyages.voyage_bag import write_voyage
from vision_chart_assoc.util import resources
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.parallel import in_parallel

_log = logging.getLogger(__name__)


def run_trials(folder: Path, trials: Sequence[Trial], config: VesselConfig) -> list[Summary]:
    jobs = [(folder, trial, replace(config, threads=1)) for trial in render_missing(folder, trials)]
    return in_parallel(run_trial, jobs, "Sailing")


def render_missing(folder: Path, trials: Sequence[Trial]) -> list[Trial]:
    """Renders each bag that is not in the folder yet, once. Returns the trials that have one."""
    unrendered = {each.bag(folder): each for each in trials if not each.bag(folder).exists()}
    in_parallel(_render, [(trial, bag) for bag, trial in unrendered.items()], "Rendering")
    return [trial for trial in trials if trial.bag(folder).exists()]


def run_trial(folder: Path, trial: Trial, config: VesselConfig) -> Summary:
    """Its bag must be in the folder."""
    voyage = trial.voyage()
    playback = trial_playback(folder, trial, voyage, config)
    return summarise(trial.name, voyage, _frames(playback), playback.config)


def trial_playback(folder: Path, trial: Trial, voyage: Voyage, config: VesselConfig) -> Playback:
    """Of the trial's bag, with its sensor faults applied in passing."""
    bag = trial.bag(folder)
    if trial.plan.faults.lens_error or trial.plan.faults.mount_error:
        config = replace(config, cameras=load_config(str(bag / resources.OWN_CONFIG)).cameras)
    playback = Playback(bag, config if trial.tracked else config.untracked)
    playback.recording = SpoiledBag(bag, voyage, trial.end_s)
    playback.topics = choose_topics(playback.recording.topics, config, playback.camera)
    return playback


def _frames(playback: Playback) -> Iterator[tuple[FrameResult, FrameTruth]]:
    for event, step, _ in playback.run(Pipeline(playback.config), with_truth=True):
        if event.truth:
            yield step.result, event.truth


def _render(trial: Trial, bag: Path) -> None:
    try:
        voyage = trial.as_rendered().voyage()
    except InputError as error:
        _log.warning("Seed %d has no trial %s. %s", trial.seed, bag.name, error)
    else:
        write_voyage(voyage, bag)
