import math

import numpy as np
import pytest

from vision_chart_assoc.sensors.heading_jumps import HeadingJumps

START_S = 1000.0


def followed(heading_deg, rate_hz=50, gyro_deg_s=None, seconds=20):
    """Returns the jumps and the smoothed headings. `heading_deg` is a function of time."""
    jumps, smoothed_rad = HeadingJumps(), []
    for time_s in np.arange(seconds * rate_hz) / rate_hz:
        if gyro_deg_s:
            jumps.add_gyro(START_S + time_s, math.radians(gyro_deg_s))
        smoothed_rad.append(jumps.remove(START_S + time_s, math.radians(heading_deg(time_s) % 360)))
    return jumps, np.degrees(np.unwrap(smoothed_rad))


def total_deg(jumps, time_s=math.inf):
    return math.degrees(jumps.total_rad(START_S + time_s))


@pytest.mark.parametrize("gyro_deg_s", [None, 2])
@pytest.mark.parametrize("step_deg", [28, -8, 170])
def test_a_step_is_taken_off_from_its_own_stamp_on(step_deg, gyro_deg_s):
    jumps, smoothed_deg = followed(lambda time_s: 335 + 2 * time_s + step_deg * (time_s >= 10), gyro_deg_s=gyro_deg_s)
    assert total_deg(jumps, 9.99) == 0
    assert total_deg(jumps, 10) == total_deg(jumps) == pytest.approx(step_deg, abs=0.1)
    assert abs(np.diff(smoothed_deg)).max() < 0.1


def test_a_step_and_its_end_add_up_to_nothing():
    jumps, _ = followed(lambda time_s: math.sin(time_s) + 28 * (5 <= time_s < 12))
    assert total_deg(jumps, 8) == pytest.approx(28, abs=0.1) and total_deg(jumps) == pytest.approx(0, abs=0.1)


def test_only_a_gyro_can_tell_a_slow_compass_s_step_from_a_turn():
    def heading_deg(time_s):
        return 28 * (time_s >= 10)

    assert total_deg(followed(heading_deg, rate_hz=1)[0]) == 0
    assert total_deg(followed(heading_deg, rate_hz=1, gyro_deg_s=1)[0]) == pytest.approx(28)
    assert total_deg(followed(heading_deg, rate_hz=1, gyro_deg_s=28)[0]) == 0


@pytest.mark.parametrize("gyro_deg_s", [None, 20])
@pytest.mark.parametrize("rate_hz", [1, 10, 50])
def test_a_value_that_is_held_for_a_second_in_a_fast_turn_through_north_is_no_jump(rate_hz, gyro_deg_s):
    jumps, _ = followed(lambda time_s: 300 + 20 * math.floor(time_s), rate_hz, gyro_deg_s)
    assert all(total_deg(jumps, time_s) == 0 for time_s in np.arange(0, 20, 0.1))


@pytest.mark.parametrize("gyro_deg_s", [None, 0.2])
@pytest.mark.parametrize("noise_deg", [0.3, 1.5, 3])
def test_a_noisy_compass_gives_no_jump(noise_deg, gyro_deg_s):
    rng = np.random.default_rng(0)
    jumps, _ = followed(lambda _: rng.normal(0, noise_deg), gyro_deg_s=gyro_deg_s, seconds=60)
    assert all(total_deg(jumps, time_s) == 0 for time_s in np.arange(0, 60, 0.1))


def test_a_sample_that_is_out_of_order_in_a_turn_is_no_jump():
    jumps = HeadingJumps()
    times_s = [*np.arange(0, 5, 0.02), 4.2, *np.arange(5, 6, 0.02)]
    for time_s in times_s:
        jumps.remove(START_S + time_s, math.radians(20 * time_s))
    assert total_deg(jumps) == 0


def test_a_bag_that_loops_is_smooth_where_it_had_jumped():
    jumps = HeadingJumps()
    for _ in range(2):
        smoothed_rad = [
            jumps.remove(START_S + time_s, math.radians(math.sin(time_s) + 28 * (time_s >= 5)))
            for time_s in np.arange(0, 10, 0.02)
        ]
        assert abs(np.diff(np.degrees(smoothed_rad))).max() < 0.1
