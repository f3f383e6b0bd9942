"""Carrying on without the GNSS."""

import math

import numpy as np
import pytest

from vision_chart_assoc.diagnostics.findings import Fault
from vision_chart_assoc.results import Agreement, PositionSource

from support.scenes import assert_not_misled, fix_miss, sailed

LOST_S = 20
NOTICED_S = LOST_S + 3
BACK_S = LOST_S + 300
REGION_95 = 5.99
"""Of chi-squared with two degrees of freedom."""
FOG_S = 30
CLEAR_S = 120


def sources(results):
    return {result.check.source for result in results}


def fix_misses(sailing, start_s, end_s=math.inf):
    """Rows of metres and of squared Mahalanobis distances, for the frames that have a visual fix."""
    frames = sailing.during(list(zip(sailing.times_s, sailing.results, strict=True)), start_s, end_s)
    fixes = [(time_s, result.check) for time_s, result in frames if not math.isnan(result.check.position[0])]
    return np.transpose([fix_miss(sailing, *each) for each in fixes])


@pytest.fixture(scope="module")
def outage():
    """Five minutes along a marked channel."""
    return sailed("gnss-lost", f"onset={LOST_S}", f"until={BACK_S}", seconds=BACK_S + 20)


@pytest.fixture(scope="module")
def lost():
    """The GNSS goes, and then for a minute and a half so do the marks."""

    def in_view(time_s, props):
        return [] if FOG_S < time_s < CLEAR_S else props

    return sailed("gnss-lost", f"onset={LOST_S}", change=in_view, seconds=CLEAR_S + 20)


def test_names_go_on(outage):
    assert all(result.valid for result in outage.between(NOTICED_S, BACK_S))
    assert outage.recall(LOST_S, BACK_S) >= 0.8 * outage.recall(3, LOST_S) > 0.6
    assert_not_misled(outage)


def test_the_results_and_the_findings_say_what_the_position_rests_on(outage):
    assert sources(outage.between(0, LOST_S)) == {PositionSource.GNSS}
    assert sources(outage.between(NOTICED_S, BACK_S)) - {PositionSource.DEAD_RECKONING} == {PositionSource.MARKS}
    assert Fault.DEAD_RECKONING in outage.always_found(NOTICED_S, BACK_S)
    assert not outage.verdicts(NOTICED_S, BACK_S) & {Agreement.AGREES, Agreement.GNSS_WRONG, Agreement.COMPASS_WRONG}


def test_the_fix_is_near_and_inside_its_region(outage):
    metres, squares = fix_misses(outage, NOTICED_S, BACK_S)
    assert len(metres) >= 0.9 * len(outage.between(NOTICED_S, BACK_S))
    assert np.median(metres) <= 15
    assert np.mean(squares < REGION_95) >= 0.9


def test_the_gnss_is_taken_back_without_an_accusation(outage):
    assert not outage.ever_found(BACK_S + 3)
    assert sources(outage.between(BACK_S + 3)) == {PositionSource.GNSS}
    assert outage.results[-1].check.agreement is Agreement.AGREES


def test_with_no_marks_the_covariance_grows_and_covers_the_error(lost):
    results = [each for each in lost.between(FOG_S + 6, CLEAR_S) if not math.isnan(each.check.position[0])]
    variances = [np.trace(np.reshape(each.check.covariance, (2, 2))) for each in results]
    assert sources(results) == {PositionSource.DEAD_RECKONING}
    assert (np.diff(variances) > 0).all() and variances[-1] > 4 * variances[0]
    _, squares = fix_misses(lost, FOG_S, CLEAR_S)
    assert np.mean(squares < REGION_95) >= 0.9


def test_the_findings_say_that_the_position_is_lost(lost):
    assert Fault.POSITION_LOST in lost.always_found(CLEAR_S - 5, CLEAR_S)


def test_naming_stops_when_the_position_is_lost(lost):
    for result in lost.between(CLEAR_S - 5, CLEAR_S):
        assert result.check.source is PositionSource.NONE and np.isnan(result.check.position).all()
        assert "position_lost" in result.reason and not result.detections and result.has_bearings
    assert_not_misled(lost)


def test_a_lost_position_is_found_again_by_the_marks(lost):
    assert sources(lost.between(CLEAR_S + 15)) == {PositionSource.MARKS}
    metres, _ = fix_misses(lost, CLEAR_S + 15)
    assert np.median(metres) <= 15


def test_a_lost_position_is_found_again_when_the_gnss_returns():
    def in_view(time_s, props):
        return [] if 8 < time_s < back_s else props

    back_s = 100
    sailing = sailed("gnss-lost", "onset=5", f"until={back_s}", change=in_view, seconds=back_s + 18)
    assert sources(sailing.between(back_s - 1, back_s)) == {PositionSource.NONE}
    assert_not_misled(sailing)
    assert not sailing.ever_found(back_s + 15)
    assert sources(sailing.between(back_s + 15)) == {PositionSource.GNSS}
    assert sailing.recall(back_s + 15) > 0.7


def test_obstacles_keep_their_bearings_though_there_has_never_been_a_fix():
    sailing = sailed("gnss-lost", "onset=0", sees_craft=True, seed=6, seconds=8)
    assert not any(result.valid or result.detections for result in sailing.results)
    assert all(result.has_bearings and result.unnamed for result in sailing.between(3))
    assert sum(len(result.obstacles) for result in sailing.results) > 0.8 * sum(map(len, sailing.craft_bearings)) > 0
    for result, true_bearings_rad in zip(sailing.results, sailing.craft_bearings, strict=True):
        for obstacle in result.obstacles:
            assert min(abs(obstacle.bearing_rad - each) for each in true_bearings_rad) < math.radians(1)
            assert np.isnan(obstacle.observed).all()


def test_a_blind_camera_gives_no_visual_fix_in_an_outage():
    sailing = sailed("gnss-lost", "lens-covered", "onset=10", seconds=30)
    assert not np.isnan(sailing.between(0, 10)[-1].check.position).any()
    assert Fault.CAMERA_BLIND in sailing.always_found(25)
    assert all(np.isnan(result.check.position).all() for result in sailing.between(25))
