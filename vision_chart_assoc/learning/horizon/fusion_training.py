"""Training the fusion transformer, and choosing its threshold."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from vision_chart_assoc.association.horizon_model import best_matches
from vision_chart_assoc.evaluation.metrics import MatchCounts
from vision_chart_assoc.learning.horizon.fusion import Fusion
from vision_chart_assoc.learning.horizon.scene_set import Example, Scene, draw_example
from vision_chart_assoc.learning.loop import Schedule, Step, fit, to_device

_BATCH = 32


def train_fusion(network: Fusion, scenes: Sequence[Scene], steps: int, checkpoint: Path) -> list[float]:
    # Scenes of a like size share a batch, which saves most of the padding.
    scenes = sorted(scenes, key=lambda scene: len(scene.candidates) + len(scene.marks))

    def batch_loss(step: Step) -> torch.Tensor:
        rng = step.rng
        chosen = (rng.integers(len(scenes)) + rng.integers(1 + len(scenes) // 5, size=_BATCH)) % len(scenes)
        examples = [draw_example(rng, scenes[index]) for index in chosen]
        probabilities = _predict(network, examples)
        rows = np.concatenate([np.full(len(each.queries), row) for row, each in enumerate(examples)])
        queries = np.concatenate([np.arange(len(each.queries)) for each in examples])
        answers = np.concatenate([each.answers for each in examples])
        of_answer = probabilities[tuple(to_device(network, rows, queries, answers))]
        return -torch.log(of_answer + 1e-4).sum() / (4 * _BATCH)

    return fit(network, batch_loss, Schedule(steps, 2e-3, 0.05), checkpoint)


def choose_threshold(network: Fusion, scenes: Sequence[Scene]) -> tuple[float, MatchCounts]:
    """The best for Overall less the share of names that are wrong.

    Never under a half: a name is given only if it is more likely right than not.
    """
    rng = np.random.default_rng(0)
    counts_at = {round(float(threshold), 2): MatchCounts() for threshold in np.arange(0.5, 0.96, 0.05)}
    for example in (draw_example(rng, scene) for scene in scenes for _ in range(4)):
        with torch.no_grad():
            scores, matches = best_matches(_predict(network, [example])[0].cpu().numpy())
        overlaps = example.overlaps[np.arange(len(matches)), matches]
        for threshold, counts in counts_at.items():
            # A mark that is mostly hidden or very small need not be found, but finding it is no error.
            named = scores >= threshold
            counts.add(named, example.visible | (named & (overlaps > 0.3)), overlaps)
    best = max(counts_at, key=lambda at: counts_at[at].scores()["overall"] - counts_at[at].wrong_share)
    return best, counts_at[best]


def _predict(network: Fusion, examples: Sequence[Example]) -> torch.Tensor:
    def padded(tables: list[np.ndarray]) -> np.ndarray:
        batch = np.zeros((len(tables), max(map(len, tables)), tables[0].shape[1]), np.float32)
        for rows, table in zip(batch, tables, strict=True):
            rows[: len(table)] = table
        return batch

    queries = padded([each.queries for each in examples])
    candidates = padded([each.candidates for each in examples])
    return network(*to_device(network, queries, candidates, np.stack([each.setting for each in examples])))
