"""A frame's result as lines of text: JSON, and MOTChallenge's format."""

import math
from dataclasses import asdict
from typing import Any

from vision_chart_assoc.evaluation.scoring import tracked_boxes
from vision_chart_assoc.results import ALERTS, Detection, FrameResult, MarkReport, Object


def result_record(result: FrameResult) -> dict[str, Any]:
    check = result.check
    return {
        "stamp": result.stamp_s,
        "valid": result.valid,
        "reason": result.reason,
        "marks": [_record(each) for each in result.detections],
        "unnamed": [_record(each) for each in result.unnamed],
        "obstacles": [_record(each) for each in result.obstacles],
        "alerts": [_record(each) for each in result.reports if each.status in ALERTS],
        "sensor_bias": asdict(result.bias) if result.bias else None,
        "position_check": check.agreement.name.lower(),
        "position_source": check.source.name.lower(),
        "camera": result.camera.name.lower(),
        "visual_fix": _known(check.position),
        "visual_fix_covariance": _known(check.covariance),
    }


def mot_lines(frame: int, result: FrameResult) -> list[str]:
    """Frames and pixels count from 1."""
    return [
        f"{frame},{track_id},{left + 1:.2f},{top + 1:.2f},{right - left:.2f},{bottom - top:.2f},{score:.3f},-1,-1,-1\n"
        for track_id, ((left, top, right, bottom), score) in tracked_boxes(result).items()
    ]


def _record(thing: Detection | Object | MarkReport) -> dict[str, Any]:
    fields = {name: _known(value) for name, value in vars(thing).items() if name != "mark"}
    if isinstance(thing, Object):
        return fields
    return {"id": thing.mark.id, "name": thing.mark.name, **fields, "status": thing.status.name.lower()}


def _known(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, tuple):
        return list(value) if math.isfinite(value[0]) else None
    return None if isinstance(value, float) and not math.isfinite(value) else value
