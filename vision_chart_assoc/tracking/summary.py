"""What the tracks, the names and the marks' status come to for one frame."""

from collections.abc import Sequence

import numpy as np

from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.results import ALERTS, Detection, FrameResult, MarkReport, Object, Status
from vision_chart_assoc.tracking.identity import Identities, Name
from vision_chart_assoc.tracking.looks import mark_logit
from vision_chart_assoc.tracking.mark_status import MarkStatus
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.positions import locate
from vision_chart_assoc.tracking.public_ids import PublicIds
from vision_chart_assoc.tracking.tracks import is_confirmed
from vision_chart_assoc.util.probability import sigmoid

_UNNAMED_FROM = 0.8
"""The probability of being a mark at which something with no name is published."""
_AMBIGUOUS_FROM = 0.25


def summarise(
    measurements: FrameMeasurements,
    rows: np.ndarray,
    names: Sequence[Name],
    identities: Identities,
    ids: PublicIds,
    status: MarkStatus,
    pose_sd: tuple[float, float],
) -> FrameResult:
    """`names` are those that may be published."""
    at = measurements.at
    rows = rows[(rows["object"] >= 0) & is_confirmed(rows)]
    scores = sigmoid(np.where(rows["is_craft"], rows["evidence"][:, Evidence.PROPOSER], mark_logit(rows))).tolist()
    bearings_rad = wrap(at.view.attitude.heading_rad - measurements.azimuth_rad[rows["object"]]).tolist()
    boxes = [tuple(each) for each in _steadied(measurements, rows).tolist()]
    uncharted = {each.track_id for each in status.reports.values() if each.status is Status.UNCHARTED}
    by_track = {name.track_id: name for name in names}
    named = {}
    unnamed: list[Object] = []
    obstacles: list[Object] = []
    positions = locate(at, rows, *pose_sd)
    for row, (track_id, is_craft) in enumerate(zip(rows["id"].tolist(), rows["is_craft"].tolist(), strict=True)):
        position = positions[row]
        where = position.lat_lon, position.covariance
        if name := by_track.get(track_id):
            named[name.mark.id] = (name.probability, boxes[row], *where, ids.of(track_id))
        elif is_craft or scores[row] > _UNNAMED_FROM:
            public_id = ids.of(track_id)
            thing = Object(
                public_id, boxes[row], scores[row], bearings_rad[row], position.range_m, *where, public_id in uncharted
            )
            (obstacles if is_craft else unnamed).append(thing)

    queries, pixels = measurements.queries, measurements.prior.pixels
    followed = {each.mark.id: track_id for track_id, each in identities.candidates.items() if each.on_station > 0.9}
    inside = at.view.camera.contains(pixels).tolist()
    expected = zip(queries.range_m.tolist(), queries.bearing_rad.tolist(), map(tuple, pixels.tolist()), strict=True)
    detections = []
    for mark, is_inside, (range_m, bearing_rad, pixel) in zip(queries.marks, inside, expected, strict=True):
        report = status.reports.get(mark.id)
        alert = report.status if report and report.status in ALERTS else None
        if mark.id in named:
            verdict = Status.OFF_STATION if alert is Status.OFF_STATION else Status.SEEN
            detections.append(Detection(mark, verdict, range_m, bearing_rad, pixel, *named[mark.id]))
        elif is_inside:
            claimed = min(1.0, identities.claimed.get(mark.id, 0.0))
            if mark.virtual:
                verdict = Status.VIRTUAL
            elif alert:
                verdict = alert
            elif mark.id in status.existence.hidden:
                verdict = Status.HIDDEN
            else:
                verdict = Status.AMBIGUOUS if claimed > _AMBIGUOUS_FROM and mark.id not in followed else Status.UNSEEN
            public_id = ids.of(followed[mark.id]) if mark.id in followed else 0
            detections.append(Detection(mark, verdict, range_m, bearing_rad, pixel, claimed, track_id=public_id))
    in_view = [
        MarkReport(each.mark, each.status, each.track_id, station_radius_m=status.radius_m(each.mark))
        for each in detections
        if each.mark.id not in status.reports
    ]
    return FrameResult(
        at.stamp_s,
        detections=tuple(detections),
        unnamed=tuple(unnamed),
        obstacles=tuple(obstacles),
        reports=(*status.reports.values(), *in_view),
    )


def _steadied(measurements: FrameMeasurements, rows: np.ndarray) -> np.ndarray:
    """This frame's boxes at the sizes that the tracks have learnt, unless the frame's edge cuts them."""
    camera = measurements.at.view.camera
    boxes = measurements.objects.boxes[rows["object"]]
    sizes = box.sizes(boxes) * rows["size_px"] / measurements.objects.size_px[rows["object"]]
    feet = box.waterlines(boxes)
    steadied = np.hstack([feet - sizes * (0.5, 1), feet + sizes * (0.5, 0)])
    as_found = rows["is_craft"] | box.cut_by_frame(boxes, camera.width, camera.height)
    return np.where(as_found[:, None], boxes, box.clip_to_frame(steadied, camera.width, camera.height))
