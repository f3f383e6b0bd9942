"""This package's messages to its own types and back, for rclpy and for rosbags alike."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from vision_chart_assoc.chart.mark import Mark, MarkList
from vision_chart_assoc.results import Detection, FrameResult, MarkReport, Object, SensorBias, Status

Make = Callable[..., Any]
"""Builds a message from its type's name and its fields."""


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
        buoys=[_buoy(make, mark) for mark in marks.marks],
    )


def read_mark_list(message: Any) -> MarkList:
    return MarkList(
        message.source, tuple(map(_mark, message.buoys)), message.latitude, message.longitude, message.radius_m
    )


def result_message(make: Make, result: FrameResult, image_header: Any) -> Any:
    # rclpy serialises anything but a Python float as garbage, and says nothing.
    return make(
        "vision_chart_assoc/msg/BuoyDetectionArray",
        header=image_header,
        valid=result.valid,
        reason=result.reason,
        camera_forward_m=float(result.camera_offset_m[0]),
        camera_port_m=float(result.camera_offset_m[1]),
        view_starboard_rad=float(result.view_rad[0]),
        view_port_rad=float(result.view_rad[1]),
        detections=[
            make(
                "vision_chart_assoc/msg/BuoyDetection",
                buoy=_buoy(make, each.mark),
                status=int(each.status),
                score=float(each.score),
                box=np.array(each.box, np.float32),
                predicted=np.array(each.predicted, np.float32),
                range_m=float(each.range_m),
                bearing_rad=float(each.bearing_rad),
                **_observed(each),
            )
            for each in result.detections
        ],
        unnamed=[_object(make, each) for each in result.unnamed],
    )


def obstacles_message(make: Make, result: FrameResult, image_header: Any) -> Any:
    obstacles = [_object(make, each) for each in result.obstacles]
    return make("vision_chart_assoc/msg/ObstacleArray", header=image_header, valid=result.valid, obstacles=obstacles)


def status_message(make: Make, result: FrameResult, image_header: Any) -> Any:
    marks = [
        make(
            "vision_chart_assoc/msg/MarkStatus",
            buoy=_buoy(make, each.mark),
            status=int(each.status),
            station_radius_m=float(each.station_radius_m),
            **_observed(each),
        )
        for each in result.reports
    ]
    agreement = int(result.check.agreement)
    return make("vision_chart_assoc/msg/MarkStatusArray", header=image_header, position_check=agreement, marks=marks)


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
    fixed, covariance = not math.isnan(check.position[0]), np.diag([0.0, 0.0, 1e6])
    covariance[:2, :2] = np.nan_to_num(np.reshape(check.covariance, (2, 2)))
    return make(
        "sensor_msgs/msg/NavSatFix",
        header=image_header,
        status=make("sensor_msgs/msg/NavSatStatus", status=0 if fixed else -1, service=0),
        latitude=float(check.position[0]),
        longitude=float(check.position[1]),
        altitude=math.nan,
        position_covariance=covariance.ravel(),
        position_covariance_type=3 if fixed else 0,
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
        detections=tuple(
            Detection(
                mark=_mark(each.buoy),
                status=Status(each.status),
                range_m=each.range_m,
                bearing_rad=each.bearing_rad,
                predicted=tuple(each.predicted.tolist()),
                score=each.score,
                box=tuple(each.box.tolist()),
                **_read_observed(each),
            )
            for each in message.detections
        ),
        unnamed=read_objects(message.unnamed),
    )


def stamp_of(message: Any) -> float:
    """Zero if it has none."""
    return message.header.stamp.sec + message.header.stamp.nanosec * 1e-9 if hasattr(message, "header") else 0.0


def _observed(thing: Detection | Object | MarkReport) -> dict[str, Any]:
    return {
        "track_id": int(thing.track_id),
        "observed_latitude": float(thing.observed[0]),
        "observed_longitude": float(thing.observed[1]),
        "observed_covariance": np.array(thing.observed_covariance, np.float32),
    }


def _read_observed(message: Any) -> dict[str, Any]:
    return {
        "track_id": message.track_id,
        "observed": (message.observed_latitude, message.observed_longitude),
        "observed_covariance": tuple(message.observed_covariance.tolist()),
    }


def _object(make: Make, thing: Object) -> Any:
    return make(
        "vision_chart_assoc/msg/TrackedObject",
        score=float(thing.score),
        box=np.array(thing.box, np.float32),
        bearing_rad=float(thing.bearing_rad),
        range_m=float(thing.range_m),
        uncharted=bool(thing.uncharted),
        **_observed(thing),
    )


def _buoy(make: Make, mark: Mark) -> Any:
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


def _mark(buoy: Any) -> Mark:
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
