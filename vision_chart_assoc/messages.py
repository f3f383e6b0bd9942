"""This package's messages to its own types and back, for rclpy and for rosbags alike."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from vision_chart_assoc.chart.mark import Mark, MarkList
from vision_chart_assoc.results import Detection, FrameResult, MarkReport, Object, SensorBias, Status

Make = Callable[..., Any]
"""Builds a message from its type's name and its fields."""
_FIX, _NO_FIX = 0, -1
"""NavSatStatus's codes."""
_COVARIANCE_KNOWN, _COVARIANCE_UNKNOWN = 3, 0
_UNKNOWN_HEIGHT_VARIANCE = 1e6


def header(make: Make, stamp_s: float, frame: str = "") -> Any:
    seconds, microseconds = divmod(round(stamp_s * 1e6), 10**6)
    stamp = make("builtin_interfaces/msg/Time", sec=seconds, nanosec=microseconds * 1000)
    return make("std_msgs/msg/Header", stamp=stamp, frame_id=frame)


def mark_list_message(make: Make, marks: MarkList, stamp_s: float) -> Any:
    return make(
        "vision_chart_assoc/msg/BuoyArray",
        header=header(make, stamp_s),
        source=marks.source,
        latitude=float(marks.lat),
        longitude=float(marks.lon),
        radius_m=float(marks.radius_m),
        buoys=[_buoy_message(make, mark) for mark in marks.marks],
    )


def read_mark_list(message: Any) -> MarkList:
    return MarkList(
        message.source, tuple(map(_read_mark, message.buoys)), message.latitude, message.longitude, message.radius_m
    )


def result_message(make: Make, result: FrameResult, image_header: Any) -> Any:
    forward_m, port_m = result.camera_offset_m
    starboard_rad, port_rad = result.view_rad
    # rclpy serialises anything but a Python float as garbage, and says nothing.
    return make(
        "vision_chart_assoc/msg/BuoyDetectionArray",
        header=image_header,
        valid=result.valid,
        reason=result.reason,
        camera_forward_m=float(forward_m),
        camera_port_m=float(port_m),
        view_starboard_rad=float(starboard_rad),
        view_port_rad=float(port_rad),
        detections=[_detection_message(make, each) for each in result.detections],
        unnamed=[_object_message(make, each) for each in result.unnamed],
    )


def obstacles_message(make: Make, result: FrameResult, image_header: Any) -> Any:
    obstacles = [_object_message(make, each) for each in result.obstacles]
    return make(
        "vision_chart_assoc/msg/ObstacleArray",
        header=image_header,
        valid=result.valid or result.has_bearings,
        obstacles=obstacles,
    )


def status_message(make: Make, result: FrameResult, image_header: Any) -> Any:
    marks = [
        make(
            "vision_chart_assoc/msg/MarkStatus",
            buoy=_buoy_message(make, each.mark),
            status=int(each.status),
            station_radius_m=float(each.station_radius_m),
            **_observed_fields(each),
        )
        for each in result.reports
    ]
    return make(
        "vision_chart_assoc/msg/MarkStatusArray",
        header=image_header,
        position_check=int(result.check.agreement),
        marks=marks,
        valid=result.valid,
        reason=result.reason,
        position_source=int(result.check.source),
    )


def bias_message(make: Make, bias: SensorBias, image_header: Any) -> Any:
    estimates = {
        name: make("vision_chart_assoc/msg/Estimate", **vars(each))
        for name, each in vars(bias).items()
        if name != "fed_back"
    }
    return make("vision_chart_assoc/msg/SensorBias", header=image_header, fed_back=bias.fed_back, **estimates)


def visual_fix_message(make: Make, result: FrameResult, image_header: Any) -> Any:
    """The camera's position. Its status is NO_FIX where the marks give none, and it never has a height."""
    check = result.check
    lat, lon = check.position
    fixed = not math.isnan(lat)
    covariance = np.diag([0.0, 0.0, _UNKNOWN_HEIGHT_VARIANCE])
    covariance[:2, :2] = np.nan_to_num(np.reshape(check.covariance, (2, 2)))
    return make(
        "sensor_msgs/msg/NavSatFix",
        header=image_header,
        status=make("sensor_msgs/msg/NavSatStatus", status=_FIX if fixed else _NO_FIX, service=0),
        latitude=float(lat),
        longitude=float(lon),
        altitude=math.nan,
        position_covariance=covariance.ravel(),
        position_covariance_type=_COVARIANCE_KNOWN if fixed else _COVARIANCE_UNKNOWN,
    )


def read_objects(messages: Iterable[Any]) -> tuple[Object, ...]:
    return tuple(
        Object(
            box=tuple(each.box.tolist()),
            score=each.score,
            bearing_rad=each.bearing_rad,
            range_m=each.range_m,
            uncharted=each.uncharted,
            **_read_observed(each),
        )
        for each in messages
    )


def read_result(message: Any) -> FrameResult:
    return FrameResult(
        stamp_s=stamp_of(message),
        reason="" if message.valid else message.reason or "the inputs were not valid",
        camera_offset_m=(message.camera_forward_m, message.camera_port_m),
        view_rad=(message.view_starboard_rad, message.view_port_rad),
        detections=tuple(map(_read_detection, message.detections)),
        unnamed=read_objects(message.unnamed),
    )


def read_named_ids(message: Any) -> list[str]:
    """The marks that a BuoyDetectionArray names. Unlike SEEN in a status, each is a sighting in that very frame."""
    named = (Status.SEEN, Status.OFF_STATION)
    return [
        each.buoy.id
        for each in message.detections
        if message.valid and each.status in named and not math.isnan(each.box[0])
    ]


def stamp_of(message: Any) -> float:
    """Zero if it has none."""
    return message.header.stamp.sec + message.header.stamp.nanosec * 1e-9 if hasattr(message, "header") else 0.0


def _observed_fields(thing: Detection | Object | MarkReport) -> dict[str, Any]:
    lat, lon = thing.observed
    return {
        "track_id": int(thing.track_id),
        "observed_latitude": float(lat),
        "observed_longitude": float(lon),
        "observed_covariance": np.array(thing.observed_covariance, np.float32),
    }


def _read_observed(message: Any) -> dict[str, Any]:
    return {
        "track_id": message.track_id,
        "observed": (message.observed_latitude, message.observed_longitude),
        "observed_covariance": tuple(message.observed_covariance.tolist()),
    }


def _detection_message(make: Make, detection: Detection) -> Any:
    return make(
        "vision_chart_assoc/msg/BuoyDetection",
        buoy=_buoy_message(make, detection.mark),
        status=int(detection.status),
        score=float(detection.score),
        box=np.array(detection.box, np.float32),
        predicted=np.array(detection.predicted, np.float32),
        range_m=float(detection.range_m),
        bearing_rad=float(detection.bearing_rad),
        **_observed_fields(detection),
    )


def _read_detection(message: Any) -> Detection:
    return Detection(
        mark=_read_mark(message.buoy),
        status=Status(message.status),
        range_m=message.range_m,
        bearing_rad=message.bearing_rad,
        predicted=tuple(message.predicted.tolist()),
        score=message.score,
        box=tuple(message.box.tolist()),
        **_read_observed(message),
    )


def _object_message(make: Make, thing: Object) -> Any:
    return make(
        "vision_chart_assoc/msg/TrackedObject",
        score=float(thing.score),
        box=np.array(thing.box, np.float32),
        bearing_rad=float(thing.bearing_rad),
        range_m=float(thing.range_m),
        uncharted=bool(thing.uncharted),
        **_observed_fields(thing),
    )


def _buoy_message(make: Make, mark: Mark) -> Any:
    ais_lat, ais_lon = mark.ais_position or (math.nan, math.nan)
    return make(
        "vision_chart_assoc/msg/Buoy",
        id=mark.id,
        name=mark.name,
        kind=mark.kind,
        shape=mark.shape,
        colours=list(mark.colours),
        latitude=float(mark.lat),
        longitude=float(mark.lon),
        is_virtual=mark.virtual,
        mmsi=mark.mmsi,
        has_ais_position=mark.ais_position is not None,
        ais_latitude=float(ais_lat),
        ais_longitude=float(ais_lon),
        off_position=mark.off_position,
        seasonal=mark.seasonal,
        accuracy_m=float(mark.accuracy_m),
    )


def _read_mark(buoy: Any) -> Mark:
    return Mark(
        id=buoy.id or f"{buoy.latitude:.6f},{buoy.longitude:.6f}",
        lat=buoy.latitude,
        lon=buoy.longitude,
        name=buoy.name,
        kind=buoy.kind.lower() or "unknown",
        shape=buoy.shape,
        colours=tuple(colour.lower() for colour in buoy.colours),
        virtual=buoy.is_virtual,
        mmsi=buoy.mmsi,
        ais_position=(buoy.ais_latitude, buoy.ais_longitude) if buoy.has_ais_position else None,
        off_position=buoy.off_position,
        seasonal=buoy.seasonal,
        accuracy_m=buoy.accuracy_m if 0 < buoy.accuracy_m < math.inf else 0.0,
    )
