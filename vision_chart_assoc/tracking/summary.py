"""What the tracks, the names and the ledger come to for one frame."""

import math

import numpy as np

from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.results import ALERTS, Detection, FrameResult, MarkReport, Object, Status
from vision_chart_assoc.tracking.ledger import Ledger
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.names import Names
from vision_chart_assoc.tracking.positions import locate
from vision_chart_assoc.tracking.review import mark_logit
from vision_chart_assoc.tracking.tracks import Tracks

_LEAST_MARK_LOGIT = 1.8


def summarise(
    measurements: FrameMeasurements, tracks: Tracks, names: Names, ledger: Ledger, pose_sd: tuple[float, float]
) -> FrameResult:
    rows, at = tracks.rows[(tracks.rows["object"] >= 0) & tracks.established], measurements.at
    logits = np.where(rows["is_craft"], rows["evidence"][:, 0], mark_logit(rows)).tolist()
    uncharted = {each.track_id for each in ledger.reports.values() if each.status is Status.UNCHARTED}
    bearings = wrap(at.view.attitude.heading_rad - measurements.azimuth_rad[rows["object"]]).tolist()
    named = {}
    unnamed: list[Object] = []
    obstacles: list[Object] = []
    columns = rows["id"].tolist(), rows["is_craft"].tolist(), _steadied(measurements, rows), logits, bearings
    for track_id, is_craft, edges, logit, bearing_rad, position in zip(
        *columns, locate(at, rows, *pose_sd), strict=True
    ):
        if name := names.borne_out.get(track_id):
            named[name.mark.id] = (
                name.probability,
                tuple(edges),
                position.lat_lon,
                position.covariance,
                names.public_id(track_id),
            )
        elif is_craft or logit > _LEAST_MARK_LOGIT:
            score, where = 1 / (1 + math.exp(-logit)), (position.range_m, position.lat_lon, position.covariance)
            public_id = names.public_id(track_id)
            thing = Object(public_id, tuple(edges), score, bearing_rad, *where, public_id in uncharted)
            (obstacles if is_craft else unnamed).append(thing)

    queries, pixels, detections = measurements.queries, measurements.prior.pixels, []
    followed = {name.mark.id: names.public_id(track_id) for track_id, name in names.by_track.items()}
    rest = queries.range_m.tolist(), queries.bearing_rad.tolist(), map(tuple, pixels.tolist())
    for mark, inside, range_m, bearing_rad, pixel in zip(
        queries.marks, at.view.camera.contains(pixels).tolist(), *rest, strict=True
    ):
        report = ledger.reports.get(mark.id)
        alert = report.status if report and report.status in ALERTS else None
        if mark.id in named:
            status = Status.OFF_STATION if alert is Status.OFF_STATION else Status.SEEN
            detections.append(Detection(mark, status, range_m, bearing_rad, pixel, *named[mark.id]))
        elif inside:
            doubt = Status.AMBIGUOUS if mark.id not in followed and names.is_ambiguous(mark) else Status.UNSEEN
            status = Status.VIRTUAL if mark.virtual else alert or (Status.HIDDEN if mark.id in ledger.hidden else doubt)
            score = min(1.0, names.possible.get(mark.id, 0.0))
            detections.append(
                Detection(mark, status, range_m, bearing_rad, pixel, score, track_id=followed.get(mark.id, 0))
            )
    reports = [
        MarkReport(each.mark, each.status, each.track_id, station_radius_m=ledger.radius_m(each.mark))
        for each in detections
        if each.mark.id not in ledger.reports
    ]
    return FrameResult(
        at.stamp_s,
        detections=tuple(detections),
        unnamed=tuple(unnamed),
        obstacles=tuple(obstacles),
        reports=(*ledger.reports.values(), *reports),
    )


def _steadied(measurements: FrameMeasurements, rows: np.ndarray) -> list[list[float]]:
    """This frame's boxes at the sizes that the tracks have learnt, unless the frame's edge cuts them."""
    objects, camera, boxes = measurements.objects, measurements.at.view.camera, []
    scales = (rows["size_px"] / objects.size_px[rows["object"]]).tolist()
    for edges, (wider, taller), is_craft in zip(
        objects.boxes[rows["object"]].tolist(), scales, rows["is_craft"].tolist(), strict=True
    ):
        left, top, right, bottom = edges
        if not is_craft and left > 0 and top > 0 and right < camera.width and bottom < camera.height:
            more = (right - left) * (wider - 1) / 2
            edges = [
                max(0.0, left - more),
                max(0.0, bottom - (bottom - top) * taller),
                min(camera.width, right + more),
                bottom,
            ]
        boxes.append(edges)
    return boxes
