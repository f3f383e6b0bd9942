"""The files that a replay writes."""

import re
from collections.abc import Iterator
from pathlib import Path

import cv2

from vision_chart_assoc.util.results_folder import json_keys

RESULTS = "results.jsonl"
VIDEO = "overlay.mp4"
REPORT = "report.html"
METRICS = "metrics.json"
TRACKS = "tracks.txt"
NAMES = (RESULTS, VIDEO, REPORT, METRICS, TRACKS)


def recognise(folder: Path) -> Iterator[str]:
    """Those of a folder's files that are a replay's, by their contents."""
    if not json_keys(folder / RESULTS, first_line=True) >= {"stamp", "valid", "marks", "unnamed", "position_check"}:
        return
    yield RESULTS
    if _starts_like(folder / REPORT, rb'<!doctype html>\n<html lang="en">.*<title>Replay of '):
        yield REPORT
    if _starts_like(folder / TRACKS, rb"\Z|\d+,\d+(,-?\d+\.\d\d){4},\d\.\d{3},-1,-1,-1\n"):
        yield TRACKS
    if json_keys(folder / METRICS) >= {"overall", "hota", "wrong_names"}:
        yield METRICS
    with (folder / RESULTS).open("rb") as lines:
        frames = sum(1 for _ in lines)
    video = cv2.VideoCapture(str(folder / VIDEO))
    is_mpeg4 = video.get(cv2.CAP_PROP_FOURCC) in [cv2.VideoWriter.fourcc(*code) for code in ("mp4v", "FMP4")]
    if is_mpeg4 and video.get(cv2.CAP_PROP_FRAME_COUNT) == frames:
        yield VIDEO


def _starts_like(file: Path, pattern: bytes) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return bool(re.match(pattern, stream.read(1024)))
