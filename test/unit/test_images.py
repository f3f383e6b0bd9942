from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from vision_chart_assoc.diagnostics.findings import UnusableError
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.recordings import types
from vision_chart_assoc.sensors.camera_info import decode_camera, fit_to_frame
from vision_chart_assoc.sensors.images import decode_image

BLUE, GREEN, RED = 40, 100, 200
Y, U, V = 122, 87, 176  # The same colour in BT.601.
WIDTH, HEIGHT = 32, 16


def tiled(*rows, dtype=np.uint8, channels=1):
    unit = np.array(rows, dtype)
    return np.tile(unit, (HEIGHT // len(rows), WIDTH * channels // unit.shape[1]))


PLANES = {
    "bgr8": tiled([BLUE, GREEN, RED], channels=3),
    "rgb8": tiled([RED, GREEN, BLUE], channels=3),
    "bgra8": tiled([BLUE, GREEN, RED, 255], channels=4),
    "rgba8": tiled([RED, GREEN, BLUE, 255], channels=4),
    "rgb16": tiled([RED * 256, GREEN * 256, BLUE * 256], dtype="<u2", channels=3),
    "bayer_rggb8": tiled([RED, GREEN], [GREEN, BLUE]),
    "bayer_bggr8": tiled([BLUE, GREEN], [GREEN, RED]),
    "bayer_gbrg8": tiled([GREEN, BLUE], [RED, GREEN]),
    "bayer_grbg16": tiled([GREEN * 16, RED * 16], [BLUE * 16, GREEN * 16], dtype="<u2"),
    **dict.fromkeys(("yuv422", "uyvy"), tiled([U, Y, V, Y], channels=2)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), tiled([Y, U, Y, V], channels=2)),
    "nv12": np.vstack([tiled([Y]), tiled([U, V])[: HEIGHT // 2]]),
    "nv21": np.vstack([tiled([Y]), tiled([V, U])[: HEIGHT // 2]]),
}


def message(encoding, plane, padding=0, **changes):
    rows = np.pad(plane.view(np.uint8), ((0, 0), (0, padding)))
    fields = {
        "width": WIDTH,
        "height": HEIGHT,
        "encoding": encoding,
        "step": rows.shape[1],
        "is_bigendian": 0,
        "data": rows.tobytes(),
    }
    return SimpleNamespace(**{**fields, **changes})


@pytest.mark.parametrize("padding", [0, 6])
@pytest.mark.parametrize("encoding", PLANES)
def test_every_encoding_gives_the_same_colour(encoding, padding):
    image = decode_image(message(encoding, PLANES[encoding], padding))
    assert image.shape == (HEIGHT, WIDTH, 3)
    assert abs(image.astype(int) - (BLUE, GREEN, RED)).max() <= 4


@pytest.mark.parametrize(
    ("encoding", "value", "dtype"), [("mono8", 200, "u1"), ("mono16", 51200, "<u2"), ("mono16", 3200, ">u2")]
)
def test_grey_of_any_depth(encoding, value, dtype):
    assert (decode_image(message(encoding, tiled([value], dtype=dtype), is_bigendian=dtype == ">u2")) == 200).all()


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_compressed(suffix):
    data = cv2.imencode(suffix, PLANES["bgr8"].reshape(HEIGHT, WIDTH, 3))[1]
    assert (
        abs(
            decode_image(SimpleNamespace(format="rgb8; compressed bgr8", data=data)).astype(int) - (BLUE, GREEN, RED)
        ).max()
        <= 2
    )


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (message("bgr8", PLANES["bgr8"], data=b"short"), "only 5 bytes"),
        (message("32FC1", PLANES["bgra8"]), "encoding '32FC1'"),
        (message("bgr8", PLANES["bgr8"], width=100_000), "must be from 16 to 8192"),
        (SimpleNamespace(format="h264", data=b"\0\0\1"), "not JPEG"),
        (SimpleNamespace(format="png", data=cv2.imencode(".png", np.zeros((16, 9000), np.uint8))[1]), "9000x16"),
    ],
)
def test_a_bad_frame_names_the_cause(frame, cause):
    with pytest.raises(UnusableError, match=cause):
        decode_image(frame)


CAMERA = Camera(960, 540, 600, 610, 470, 280, (-0.1, 0.02, 0, 0, 0))


@pytest.mark.parametrize("empty", ["k", "p"])
def test_camera_info_with_only_one_matrix(empty):
    info = types.camera_info_message(1, CAMERA)
    getattr(info, empty)[:] = 0
    assert decode_camera(info, rectified=False) == CAMERA
    assert decode_camera(info, rectified=True).distortion == ()
    info.k[:] = info.p[:] = 0
    with pytest.raises(UnusableError, match="not calibrated"):
        decode_camera(info, rectified=False)


def test_a_calibration_follows_a_scaled_frame_and_refuses_a_cropped_one():
    assert fit_to_frame(CAMERA, 1920, 1080) == Camera(1920, 1080, 1200, 1220, 940, 560, CAMERA.distortion)
    with pytest.raises(UnusableError, match="960x540 and the frames are 640x480"):
        fit_to_frame(CAMERA, 640, 480)
