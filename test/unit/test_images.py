import math
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from vision_chart_assoc.configuration.schema import CameraConfig
from vision_chart_assoc.diagnostics.findings import UnusableError
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount
from vision_chart_assoc.recordings import types
from vision_chart_assoc.sensors.camera_info import decode_camera, fit_to_frame
from vision_chart_assoc.sensors.images import decode_image
from vision_chart_assoc.sensors.lens import Lens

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


def ramp(low, high):
    return np.tile(np.linspace(low, high, WIDTH).astype("<u2"), (HEIGHT, 1))


def raw_and_compressed(plane):
    yield decode_image(message("mono16", plane))
    for suffix in (".png", ".tiff"):
        yield decode_image(SimpleNamespace(format="mono16; compressed mono16", data=cv2.imencode(suffix, plane)[1]))


@pytest.mark.parametrize(
    ("counts", "greys"),
    [((0, 3900), (0, 243)), ((0, 65535), (0, 255)), ((30020, 30920), (0, 255)), ((7400, 8900), (0, 255))],
    ids=["12 bits", "16 bits", "thermal", "14-bit thermal"],
)
def test_deep_frames_fill_the_grey_range_whether_raw_or_compressed(counts, greys):
    for image in raw_and_compressed(ramp(*counts)):
        assert image.shape == (HEIGHT, WIDTH, 3) and image.dtype == np.uint8
        assert image[0, :, 0] == pytest.approx(np.linspace(*greys, WIDTH), abs=1.5)


def test_a_hot_spot_does_not_flatten_a_thermal_frame_and_a_covered_lens_stays_flat():
    plane = ramp(30020, 30920)
    plane[3, 3] = 60000
    assert all(np.ptp(image[0]) == 255 for image in raw_and_compressed(plane))
    assert all(np.ptp(image) <= 6 for image in raw_and_compressed(ramp(30020, 30026)))


@pytest.mark.parametrize("encoding", ["rgb16", "bayer_grbg16"])
def test_twelve_bit_colour_in_a_png(encoding):
    plane = (
        PLANES[encoding] if "bayer" in encoding else tiled([BLUE * 16, GREEN * 16, RED * 16], dtype="<u2", channels=3)
    )
    data = cv2.imencode(".png", plane.reshape(HEIGHT, WIDTH, -1))[1]
    assert (decode_image(SimpleNamespace(format=f"{encoding}; png compressed", data=data)) == (BLUE, GREEN, RED)).all()


@pytest.mark.parametrize("encoding", ["bgr8", "nv12"])
def test_a_buffer_with_spare_rows_is_cropped(encoding):
    """The frame is 12 rows shorter than its buffer. In nv12, the spare rows lie between the planes."""
    luma, chroma = np.tile(PLANES[encoding][:HEIGHT], (2, 1)), np.tile(PLANES[encoding][HEIGHT:], (2, 1))
    luma[20:] = chroma[10:] = 0
    image = decode_image(message(encoding, np.vstack([luma, chroma]), height=20))
    assert image.shape == (20, WIDTH, 3) and abs(image.astype(int) - (BLUE, GREEN, RED)).max() <= 4


@pytest.mark.parametrize(
    ("size", "buffer"), [((42, 24), (64, 32)), ((1456, 1088), (1472, 1088)), ((1366, 768), (1376, 768))]
)
def test_rows_that_are_longer_than_the_step_says_are_refused(size, buffer):
    (width, height), plane = size, np.zeros(buffer[::-1], np.uint8)
    assert decode_image(message("mono8", plane, width=width, height=height)).shape == (height, width, 3)
    with pytest.raises(UnusableError, match="its rows seem to be padded"):
        decode_image(message("mono8", plane, width=width, height=height, step=width))


def test_a_buffer_that_is_rounded_up_to_a_page_is_read():
    frame = message("mono8", np.zeros((1080, 1920), np.uint8), width=1920, height=1080, data=bytes(507 * 4096))
    assert decode_image(frame).shape == (1080, 1920, 3)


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


@pytest.mark.parametrize(
    ("field", "index", "value", "cause"),
    [
        ("k", 0, 1e12, "a focal length of 1e"),
        ("k", 0, 2.8, "a focal length of 2.8 pixels"),
        ("k", 4, 1e9, "far from equal"),
        ("k", 2, -1e9, "principal point"),
        ("k", 2, 0, "principal point"),
        ("d", 0, 1e30, "distortion 1e"),
        ("d", 0, -50, "distortion -50"),
        ("d", 2, 1e6, "distortion"),
        ("d", 4, 1e308, "distortion"),
        ("binning_x", None, 10**6, "leave a frame of 0x540"),
        ("roi", None, SimpleNamespace(x_offset=900, y_offset=0, width=480, height=270), "region of interest"),
    ],
)
def test_absurd_camera_info_is_refused_by_cause_and_withdraws_the_last(field, index, value, cause):
    lens, info = Lens(CameraConfig()), types.camera_info_message(1, CAMERA)
    lens.receive(info)
    if index is None:
        setattr(info, field, value)
    else:
        getattr(info, field)[index] = value
    with pytest.raises(UnusableError, match=f"camera_info: invalid: .*{cause}"):
        lens.receive(info)
    with pytest.raises(UnusableError, match="camera_info"):
        lens.view(960, 540, Mount(3), Attitude())


@pytest.mark.parametrize(
    "camera",
    [
        Camera(1920, 1080, 870, 880, 950, 560, (-0.33, 0.1, 0.001, -0.002, -0.014)),
        Camera(1280, 720, 600, 600, 640, 360, (-0.3, 0, 0, 0, 0)),
        Camera(848, 800, 285, 286, 420, 400, (-0.007, 0.04, -0.04, 0.007), fisheye=True),
        Camera(1920, 1080, 48_000, 48_000, 960, 540, (5, -300, 0, 0, 0)),
    ],
    ids=["action camera", "folding", "fisheye", "long zoom"],
)
def test_extreme_but_real_lenses_are_accepted(camera):
    assert decode_camera(types.camera_info_message(1, camera), rectified=False) == camera


@pytest.mark.parametrize(
    ("topic", "setting", "is_rectified"),
    [("image_raw", None, False), ("image_rect", None, True), ("image_raw", True, True), ("image_rect", False, False)],
)
def test_a_rectified_picture_is_turned_by_r_as_opencv_turns_it(topic, setting, is_rectified):
    info = types.camera_info_message(1, CAMERA)
    info.r = cv2.Rodrigues(np.radians([1.0, -3.0, 2.0]))[0].ravel()
    info.p[[0, 5]] = 550
    lens = Lens(CameraConfig(topic=topic, rectified=setting))
    lens.receive(info)
    bearing_rad, slope = 0.3, 0.05
    ray = np.array([[-math.sin(bearing_rad), slope, math.cos(bearing_rad)]])
    k = info.k.reshape(3, 3)
    expected, _ = cv2.projectPoints(ray, np.zeros(3), np.zeros(3), k, info.d)
    if is_rectified:
        expected = cv2.undistortPoints(expected, k, info.d, R=info.r.reshape(3, 3), P=info.p.reshape(3, 4))
    pixel = lens.view(960, 540, Mount(3), Attitude()).pixels(np.array(bearing_rad), np.array(slope))
    assert pixel - 0.5 == pytest.approx(expected.ravel(), abs=0.02)
    assert ("rectified picture" in lens.facts()["lens"]) == is_rectified


@pytest.mark.parametrize("r", [np.full(9, math.nan), np.full(9, 1e200), np.diag([1.0, -1, 1]).ravel(), np.ones(9)])
def test_an_r_that_is_no_rotation_is_refused_only_where_it_is_used(r):
    info = types.camera_info_message(1, CAMERA)
    info.r = r
    Lens(CameraConfig()).receive(info)
    with pytest.raises(UnusableError, match="its R is not a rotation"):
        Lens(CameraConfig(rectified=True)).receive(info)
