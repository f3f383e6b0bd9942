"""Under any one sensor fault the names stay right, no mark is blamed, and the verdict on the sensors is true."""

import math
import re

import numpy as np
import pytest

from vision_chart_assoc.diagnostics.findings import Fault
from vision_chart_assoc.results import Agreement, CameraState, PositionSource

from support.exact_detector import Sailing
from support.scenes import MOST_WRONG, assert_not_misled, fix_miss, sailed

ONSET_S = 12
NOTICED_S = 15
BLIND_NOTICED_S = 45
GNSS_LIMIT_M = 25
COMPASS_LIMIT_RAD = math.radians(3.75)
"""The stated limits, with the default errors of the sensors."""
ACCUSATIONS = {Fault.GNSS_DISAGREES, Fault.GNSS_FROZEN, Fault.COMPASS_DISAGREES}


def faulted(*faults, **settings):
    sailing = sailed(*faults, f"onset={ONSET_S}", **settings)
    assert sailing.verdicts(ONSET_S - 2, ONSET_S) == {Agreement.AGREES}
    return sailing


def gnss_out_s(sailing):
    return next(time_s for time_s in sailing.times_s if sailing.voyage.gnss_error_m(time_s) > GNSS_LIMIT_M)


def compass_out_s(sailing):
    voyage = sailing.voyage
    return next(time_s for time_s in sailing.times_s if abs(voyage.compass_error_rad(time_s)) > COMPASS_LIMIT_RAD)


@pytest.mark.parametrize(("seed", "direction_deg"), [(1, 45), (2, 0)])
def test_a_gnss_jump_of_600_m_gives_no_wrong_names(seed, direction_deg):
    sailing = faulted("gnss-jump=600", f"gnss-direction={direction_deg}", seed=seed)
    assert_not_misled(sailing)
    assert sailing.verdicts(ONSET_S + NOTICED_S) == {Agreement.GNSS_WRONG}
    assert Fault.GNSS_DISAGREES in sailing.always_found(ONSET_S + NOTICED_S)
    assert sailing.results[-1].check.from_gnss_m == pytest.approx(600, abs=GNSS_LIMIT_M)


def test_a_jump_beyond_any_search_is_not_followed():
    sailing = faulted("gnss-jump=3000")
    assert_not_misled(sailing)
    assert sailing.verdicts(ONSET_S + NOTICED_S) == {Agreement.GNSS_WRONG}


@pytest.mark.parametrize("seed", [1, 2])
def test_the_best_fit_is_not_adopted_if_it_is_bad(seed):
    """The fix is 3 km out from the start, and lies in another channel."""
    sailing = Sailing("gnss-jump=3000", "gnss-direction=0", "onset=0", seed=seed, seconds=30)
    rng = np.random.default_rng(seed)
    elsewhere = [
        sailing.buoy(f"other-{gate}-{colour}", 2500 + 150 * gate + rng.normal(0, 30), rng.normal(port_m, 15), colour)
        for gate in range(14)
        for port_m, colour in ((50, "green"), (-50, "red"))
    ]
    sailing.chart(elsewhere)
    sailing.sail()
    assert_not_misled(sailing)
    assert Agreement.AGREES not in sailing.verdicts()
    assert sailing.verdicts(NOTICED_S) == {Agreement.CANNOT_TELL}


@pytest.mark.parametrize("fault", ["compass-step=28", "compass-step=-8", "compass-drift=0.5", "compass-drift=-0.2"])
def test_a_compass_that_goes_wrong_is_named(fault):
    sailing = faulted(fault, seconds=60 if "drift" in fault else 35)
    assert_not_misled(sailing)
    assert Agreement.AGREES not in sailing.verdicts(compass_out_s(sailing) + NOTICED_S)
    assert sailing.ever_found() & ACCUSATIONS == {Fault.COMPASS_DISAGREES}
    error_rad = sailing.results[-1].bias.heading_rad.value - sailing.voyage.compass_error_rad(sailing.times_s[-1])
    assert abs(math.remainder(error_rad, math.tau)) < COMPASS_LIMIT_RAD


def test_a_compass_that_is_reversed_is_named_by_the_marks_or_by_the_course():
    sailing = faulted("compass-step=180", seconds=28)
    assert_not_misled(sailing)
    assert Agreement.AGREES not in sailing.verdicts(ONSET_S + NOTICED_S)
    assert sailing.always_found(ONSET_S + NOTICED_S) & {Fault.COMPASS_DISAGREES, Fault.HEADING}


@pytest.mark.parametrize("onset_s", [ONSET_S, 0])
def test_a_frozen_fix_is_named(onset_s):
    sailing = sailed("gnss-frozen", f"onset={onset_s}")
    assert_not_misled(sailing)
    assert Agreement.AGREES not in sailing.verdicts(gnss_out_s(sailing) + NOTICED_S)
    assert Fault.GNSS_FROZEN in sailing.always_found(max(onset_s, sailing.times_s[0]) + NOTICED_S)


def test_the_steady_fix_of_a_stopped_vessel_is_not_frozen():
    sailing = Sailing("gnss-frozen", "onset=0", seconds=30)
    sailing.stop()
    assert_not_misled(sailing.sail())
    assert not sailing.ever_found() & ACCUSATIONS
    assert sailing.results[-1].seen


@pytest.mark.parametrize("direction_deg", [0, 270])
def test_a_gnss_that_drifts_at_1_m_s_stops_agreeing(direction_deg):
    sailing = faulted("gnss-drift=1", f"gnss-direction={direction_deg}", seconds=65)
    assert_not_misled(sailing)
    assert Agreement.AGREES not in sailing.verdicts(gnss_out_s(sailing) + NOTICED_S)
    assert sailing.ever_found() & ACCUSATIONS == {Fault.GNSS_DISAGREES}


def test_a_gnss_that_is_dragged_abeam_is_not_blamed_on_the_compass():
    sailing = faulted("gnss-drift=6", "gnss-direction=90", seconds=25)
    assert_not_misled(sailing)
    assert sailing.ever_found() == {Fault.GNSS_DISAGREES}
    assert sailing.results[-1].seen


@pytest.mark.parametrize("onset_s", [ONSET_S, 0])
def test_a_mirrored_camera_is_named_and_names_nothing(onset_s):
    sailing = sailed("mirrored", f"onset={onset_s}", seconds=35)
    noticed_s = onset_s + NOTICED_S
    assert Fault.CAMERA_MIRRORED in sailing.always_found(noticed_s)
    assert Agreement.AGREES not in sailing.verdicts(noticed_s)
    assert not any(result.valid or result.seen or result.has_bearings for result in sailing.between(noticed_s))
    assert_not_misled(sailing)


def test_a_covered_lens_is_named_and_gives_no_visual_fix_until_it_is_uncovered():
    uncovered_s = ONSET_S + BLIND_NOTICED_S + 5
    sailing = faulted("lens-covered", f"until={uncovered_s}", seconds=uncovered_s + 25)
    assert_not_misled(sailing)
    assert Fault.CAMERA_BLIND in sailing.always_found(ONSET_S + NOTICED_S, uncovered_s)
    assert Agreement.AGREES not in sailing.verdicts(ONSET_S + BLIND_NOTICED_S, uncovered_s)
    for result in sailing.between(ONSET_S + NOTICED_S, uncovered_s):
        assert result.camera is CameraState.BLIND and not result.valid
        assert np.isnan(result.check.position).all() and not result.check.marks
    assert Fault.CAMERA_BLIND not in sailing.ever_found(uncovered_s + NOTICED_S)
    assert sailing.results[-1].seen


def test_agreement_lapses_when_a_working_camera_sees_no_mark():
    sailing = faulted(change=lambda time_s, props: props if time_s < ONSET_S else [], seconds=65)
    assert Agreement.AGREES not in sailing.verdicts(ONSET_S + BLIND_NOTICED_S)


@pytest.mark.parametrize("marks_in_view", [True, False])
def test_a_gnss_correction_ends_with_its_fault(marks_in_view):
    mended_s = 30

    def in_view(time_s, props):
        return props if marks_in_view or time_s < mended_s - 2 else []

    sailing = faulted("gnss-jump=120", f"until={mended_s}", change=in_view, seconds=50)
    assert sailing.verdicts(mended_s - 3, mended_s - 2) == {Agreement.GNSS_WRONG}
    assert not sailing.ever_found(mended_s + NOTICED_S) & ACCUSATIONS
    assert {result.check.source for result in sailing.between(mended_s + NOTICED_S)} == {PositionSource.GNSS}
    used, given = sailing.workings.measurements.at, sailing.workings.uncorrected
    assert (used.lat, used.lon) == pytest.approx((given.lat, given.lon), abs=1e-4)
    assert sailing.wrong_share <= MOST_WRONG


@pytest.mark.parametrize(("seed", "onset_s"), [(1, 0), (2, ONSET_S)])
def test_a_receiver_that_honestly_states_40_m_is_not_accused(seed, onset_s):
    sailing = sailed("gnss-noise=40", f"onset={onset_s}", seed=seed, seconds=60)
    assert max(map(sailing.voyage.gnss_error_m, sailing.times_s)) > GNSS_LIMIT_M
    assert not sailing.ever_found() & ACCUSATIONS
    assert_not_misled(sailing)
    assert fix_miss(sailing, sailing.times_s[-1], sailing.results[-1].check)[0] < GNSS_LIMIT_M


def test_a_step_of_1_m_before_a_gap_in_the_frames_drops_no_track():
    def gap(time_s):
        return math.inf if 5.05 < time_s < 5.65 else 0.0

    sailing = sailed("gnss-jump=1", "onset=4.9", rate_hz=20, seconds=5, delay_s=gap)
    assert np.diff(sailing.times_s).max() == pytest.approx(0.65)
    before = {each.mark.id: each.track_id for each in sailing.between(0, 5.05)[-1].seen}
    after = {each.mark.id: each.track_id for each in sailing.between(5.65)[0].seen}
    assert len(before) >= 3 and before.items() <= after.items()


@pytest.mark.parametrize(("seed", "rate_hz", "seconds"), [(1, 2, 70), (2, 10, 20)])
def test_a_whole_degree_compass_and_a_gnss_at_1_hz_are_enough(seed, rate_hz, seconds):
    sailing = sailed("slow-sensors", seed=seed, rate_hz=rate_hz, seconds=seconds)
    assert_not_misled(sailing)
    assert not sailing.ever_found() & ACCUSATIONS
    assert sailing.recall() > 0.7


@pytest.mark.parametrize("ahead_s", [0.45, 0.55])
def test_stamps_that_are_ahead_are_blamed_on_the_camera(ahead_s):
    sailing = sailed(f"stamps-ahead={ahead_s}", seed=1, rate_hz=10, seconds=12)
    assert_not_misled(sailing)
    assert sailing.ever_found() == sailing.always_found() == {Fault.STAMPS_AHEAD}
    assert sailing.results[-1].bias.clock_s.value == pytest.approx(ahead_s, abs=0.05)
    assert sailing.recall() > 0.7


def test_faint_tracks_in_the_noise_behind_a_covered_lens_do_not_pass_for_a_view(tmp_path, vca):
    printed = vca("trials", tmp_path, "--only", "lens-covered", "--seed", "520", "--seeds", "1")
    assert float(re.search(r"CAMERA_BLIND on 1 of 1, after (\S+) s", printed)[1]) < 15
