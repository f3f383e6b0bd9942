import json
import math

import cv2
import numpy as np
import pytest

from vision_chart_assoc.geometry import geodesy
from vision_chart_assoc.geometry.attitude import Attitude, quaternion_matrix, wrap
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.coordinates import parse_coordinate
from vision_chart_assoc.geometry.magnetism import declination_rad
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.util.errors import InputError

PINHOLE = Camera(960, 540, 600, 600, 480, 270)
LENSES = {
    "pinhole": ((), False),
    "plumb_bob": ((-0.25, 0.08, 0.002, -0.001, -0.005), False),
    "rational": ((0.4, -0.05, 0.001, 0.001, 0.002, 0.7, 0.02, 0.001), False),
    "fisheye": ((0.03, -0.01, 0.002, 0.0), True),
}


def test_queries_agree_with_the_published_code(shared):
    for case in json.loads((shared / "golden/query_geometry.json").read_text()):
        lats, lons, distances, bearings = np.array([list(mark.values()) for mark in case["marks"]]).T
        range_m, bearing_rad = geodesy.range_and_bearing(
            case["lat"], case["lon"], math.radians(case["heading"]), lats, lons
        )
        assert range_m == pytest.approx(distances, rel=0.006)  # Theirs is on a sphere.
        assert np.degrees(bearing_rad) == pytest.approx(bearings, abs=0.02)


def test_a_mark_due_north_of_a_vessel_heading_east_is_to_port():
    range_m, bearing_rad = geodesy.range_and_bearing(45, 10, math.pi / 2, [45 + 1 / 60], [10])
    assert (range_m[0], bearing_rad[0]) == pytest.approx((1852.2, math.pi / 2), rel=1e-4)


def test_displacement_round_trips_anywhere():
    rng = np.random.default_rng(1)
    for lat, lon in [(89.99, 0), (-16.8, 179.999), *rng.uniform((-89, -180), (89, 180), (100, 2))]:
        step = rng.uniform(-3000, 3000, 2)
        assert geodesy.east_north(lat, lon, *geodesy.displace(lat, lon, *step))[0] == pytest.approx(step, abs=1e-3)


def test_attitude_round_trips():
    for angles in np.random.default_rng(2).uniform((-1, -1, 0), (1, 1, math.tau), (200, 3)):
        attitude = Attitude(*angles)
        for back in (
            Attitude.from_enu(quaternion_matrix(*attitude.enu_quaternion())),
            Attitude.from_aton(*attitude.to_aton()),
        ):
            assert (back.roll_rad, back.pitch_rad, back.heading_rad) == pytest.approx(angles)


@pytest.mark.parametrize("lens", LENSES)
def test_projection_agrees_with_opencv_and_inverts(lens):
    distortion, fisheye = LENSES[lens]
    camera = Camera(960, 540, 610, 590, 470, 280, distortion, fisheye)
    pixels = np.random.default_rng(3).uniform(0, (960, 540), (300, 2))
    rays = camera.unproject(pixels)
    optical = np.column_stack([-rays[:, 1], -rays[:, 2], rays[:, 0]])[:, None]
    matrix = np.array([[610.0, 0, 470], [0, 590, 280], [0, 0, 1]])
    reference = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    expected = reference(optical, np.zeros(3), np.zeros(3), matrix, np.array(distortion or [0.0] * 4))[0].reshape(-1, 2)
    assert camera.project(rays) == pytest.approx(expected, abs=0.01)
    assert expected == pytest.approx(pixels, abs=0.02)


def test_a_ray_past_the_fold_of_a_barrel_lens_has_no_pixel():
    camera = Camera(960, 540, 600, 600, 480, 270, (-0.3,))
    assert np.isnan(camera.project(np.array([[1.0, 1.7, 0], [-1.0, 0, 0]]))).all()


@pytest.mark.parametrize(
    ("mount", "attitude", "bearing", "pixel"),
    [
        (Mount(3), Attitude(), math.atan(0.5), (180, 270)),
        (Mount(3), Attitude(pitch_rad=math.atan(0.1)), 0, (480, 210)),
        (Mount(3, pitch_rad=math.atan(0.1)), Attitude(), 0, (480, 210)),
        (Mount(3), Attitude(roll_rad=math.asin(0.1)), -math.atan(0.5), (480 + 300 * math.sqrt(0.99), 240)),
        (Mount(3, yaw_rad=math.pi), Attitude(pitch_rad=math.atan(0.1)), math.pi, (480, 330)),
        (Mount(3, yaw_rad=math.pi / 2), Attitude(roll_rad=math.atan(0.1)), math.pi / 2, (480, 330)),
    ],
)
def test_the_horizon_moves_the_right_way(mount, attitude, bearing, pixel):
    view = View(PINHOLE, mount, attitude)
    assert view.pixels(np.array([bearing]), np.zeros(1))[0] == pytest.approx(pixel, abs=0.01)
    found_rad, slope = view.directions(np.array([pixel], float))
    assert (wrap(found_rad[0] - bearing), slope[0]) == pytest.approx((0, 0), abs=1e-5)


def test_declination_is_west_in_boston_and_east_in_seattle():
    assert math.degrees(declination_rad(42.35, -71.0, None)) == pytest.approx(-13.9, abs=0.4)
    assert math.degrees(declination_rad(47.6, -122.3, None)) == pytest.approx(14.9, abs=0.4)


@pytest.mark.parametrize(
    "text",
    ["-70.91", "−70,91", "70.91W", "70°54.6'W", "070° 54,60′ w", "W 70 54 36", "70-54.600W", "70°54'36\"W", "-70 54.6"],
)
def test_a_longitude_as_people_write_it(text):
    assert parse_coordinate(text, "lon", "here") == pytest.approx(-70.91)


@pytest.mark.parametrize(
    "text", ["", "nan", "70 61.0 W", "70.5 30 W", "70.91N", "-70.91E", "1,234.5", "W70W", "70.91-"]
)
def test_a_doubtful_longitude_is_refused(text):
    with pytest.raises(InputError, match=r"here: .* is not a longitude"):
        parse_coordinate(text, "lon", "here")
