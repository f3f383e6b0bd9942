"""This package's messages to its own types and back, for rclpy and for rosbags alike."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from vision_chart_assoc.chart.mark import Mark, MarkList
from vision_chart_assoc.results import Detection, FrameResult, Status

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
                observed_latitude=float(each.observed[0]),
                observed_longitude=float(each.observed[1]),
                observed_covariance=np.array(each.observed_covariance, np.float32),
            )
            for each in result.detections
        ],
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
                observed=(each.observed_latitude, each.observed_longitude),
                observed_covariance=tuple(each.observed_covariance.tolist()),
            )
            for each in message.detections
        ),
    )


def stamp_of(message: Any) -> float:
    """Zero if it has none."""
    return message.header.stamp.sec + message.header.stamp.nanosec * 1e-9 if hasattr(message, "header") else 0.0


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
    )
