"""The estimator's algebra, against plain formulas, enumeration and finite differences."""

import copy
import itertools
import math
from dataclasses import astuple, replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from vision_chart_assoc.association.queries import SensorSigmas
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.detection.candidates import Candidates
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.geodesy import displace
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.sensors.inputs import CameraFix, Observation
from vision_chart_assoc.tracking import kalman, navigation, state
from vision_chart_assoc.tracking.landmarks import Sighting, TiltWitnesses, linearise
from vision_chart_assoc.tracking.matching import best_pairs, marginals
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.pair_odds import Charted, FieldOfView, PairModel, Sights

ORIGIN = 43.0, -69.5
VIEW = View(Camera.from_field_of_view(960, 540, math.radians(62)), Mount(3.5, pitch_rad=0.05), Attitude(0, 0, 0.02))
RATES = Attitude(0.05, -0.03, 0.04)
PLACES = np.array([120 - 40j, 200 + 15j, 90 + 35j])
"""North and east. They lie on both sides of north, where azimuths wrap."""
NO_WITNESSES = TiltWitnesses(*np.empty((4, 0)))
JITTER_RAD2 = np.radians([0.1, 0.1]) ** 2
SIZE = state.CORE + state.PER_MARK * len(PLACES)


def random_covariances(rng, count, size):
    roots = rng.normal(size=(count, size, size))
    return roots @ roots.swapaxes(1, 2) + 0.1 * np.eye(size)


def test_the_kalman_update_is_the_product_of_two_gaussians():
    rng = np.random.default_rng(0)
    means, covariances = rng.normal(size=(4, 5)), random_covariances(rng, 4, 5)
    innovations, jacobians = rng.normal(size=(4, 3)), rng.normal(size=(4, 3, 5))
    (noise,) = random_covariances(rng, 1, 3)
    new_means, new_covariances, fits = kalman.update(means, covariances, innovations, jacobians, noise)
    for row, (prior, jacobian, innovation) in enumerate(zip(covariances, jacobians, innovations, strict=True)):
        weighted = jacobian.T @ np.linalg.inv(noise)
        posterior = np.linalg.inv(np.linalg.inv(prior) + weighted @ jacobian)
        assert new_covariances[row] == pytest.approx(posterior)
        assert new_means[row] == pytest.approx(means[row] + posterior @ weighted @ innovation)
        density = multivariate_normal(cov=jacobian @ prior @ jacobian.T + noise)
        assert fits[row] - 1.5 * math.log(math.tau) == pytest.approx(density.logpdf(innovation))


def test_merging_keeps_the_first_two_moments():
    rng = np.random.default_rng(1)
    means, covariances = rng.normal(size=(4, 3)), random_covariances(rng, 4, 3)
    weights = rng.dirichlet(np.ones(4), 2)
    for shares, mean, covariance in zip(weights, *kalman.merge(weights, means, covariances), strict=True):
        parts = zip(shares, means, covariances, strict=True)
        second_moment = sum(share * (spread + np.outer(part, part)) for share, part, spread in parts)
        assert mean == pytest.approx(np.average(means, axis=0, weights=shares))
        assert covariance == pytest.approx(second_moment - np.outer(mean, mean))


def matchings(odds):
    """The odds of each, and its pairs as a mask."""
    rows, columns = odds.shape
    for choice in itertools.product([None, *range(columns)], repeat=rows):
        pairs = np.array([[column == each for column in range(columns)] for each in choice])
        if pairs.sum(axis=0).max() <= 1:
            yield odds[pairs].prod(), pairs


def enumerated(odds):
    total = sum(weight for weight, _ in matchings(odds))
    return sum(weight * pairs for weight, pairs in matchings(odds)) / total, math.log(total)


@pytest.mark.parametrize("odds", [[[3, 0.5, 20]], [[3], [0.5], [20]], [[5, 2, 0], [0, 7, 1]], [[0, 0], [0, 0]]])
def test_marginals_are_exact_where_the_pairs_make_no_loop(odds):
    odds = np.array(odds, float)
    for found, exact in zip(marginals(odds), enumerated(odds), strict=True):
        assert found == pytest.approx(exact)


def test_marginals_are_near_the_enumerated_ones_where_the_pairs_make_loops():
    batch = np.exp(np.random.default_rng(2).normal(-1, 2, (40, 3, 4)))
    for odds, probabilities, log_total in zip(batch, *marginals(batch), strict=True):
        exact, exact_log_total = enumerated(odds)
        assert probabilities == pytest.approx(exact, abs=0.15)
        assert log_total == pytest.approx(exact_log_total, abs=0.5)
        _, likeliest = max(matchings(odds), key=lambda each: each[0])
        assert np.array_equal(best_pairs(odds), likeliest.nonzero())


@pytest.mark.parametrize("odds", [[[1e4, 2e3], [2e3, 1e4]], [[1e4, 1e4], [1e4, 1e4]], [[1e4, 1e3], [1e4, 1e2]]])
def test_marginals_stay_near_where_two_marks_could_be_swapped(odds):
    """Belief propagation is at its worst in a short loop of high odds, where it is too sure."""
    odds = np.array(odds)
    assert marginals(odds)[0] == pytest.approx(enumerated(odds)[0], abs=0.1)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (0, 0)])
def test_nothing_can_be_matched(shape):
    probabilities, log_total = marginals(np.zeros(shape))
    assert probabilities.shape == shape and log_total == 0
    assert not len(best_pairs(np.zeros(shape))[0])


def measured(places, true=VIEW):
    """Marks at these places from a camera whose view is `true`, as one that is believed to be VIEW measures them."""
    pixels = true.pixels(true.attitude.heading_rad - np.angle(places), true.waterline_slope(abs(places)))
    bearing_rad, slope = VIEW.directions(pixels)
    count = len(places)
    evidence = np.full((count, Evidence.COLUMNS), 4.0)
    sizes_px = np.tile([10.0, 20.0], (count, 1))
    objects = Candidates(np.zeros((count, 4)), bearing_rad, slope, np.full(count, 0.025), sizes_px, evidence)
    at = Observation(0.0, None, VIEW, *ORIGIN, 0.0, RATES, 0.0)
    azimuth_rad = VIEW.attitude.heading_rad - bearing_rad
    is_craft = np.zeros(count, bool)
    return FrameMeasurements(at, None, None, objects, azimuth_rad, slope, is_craft, np.zeros((0, count)), None, None)


def linearised(means, measurements):
    rows = np.arange(len(PLACES))
    columns = state.CORE + state.PER_MARK * rows
    return linearise(means, 0, np.zeros(6), measurements, rows, PLACES, columns, NO_WITNESSES, JITTER_RAD2, 0.5)


def test_the_landmark_jacobian_is_the_slope_of_the_prediction():
    step = 1e-5
    mean = np.random.default_rng(3).normal(size=SIZE)
    mean[state.BIASES] *= 0.01
    model = linearised(np.vstack([mean, mean + step * np.eye(SIZE)]), measured(PLACES))
    differences = (model.innovation[0] - model.innovation[1:]).T / step
    # The Earth's curvature, 8e-8 radians for each metre, is left out of the Jacobian.
    assert model.jacobian[0] == pytest.approx(differences, rel=1e-4, abs=1e-7)


def true_view(bias, by):
    """What VIEW really is if this bias has this value."""
    roll_rad, pitch_rad, heading_rad = astuple(VIEW.attitude)
    camera = VIEW.camera
    changes = {
        state.HEADING: {"attitude": Attitude(roll_rad, pitch_rad, heading_rad - by)},
        state.PITCH: {"attitude": Attitude(roll_rad, pitch_rad - by, heading_rad)},
        state.ROLL: {"attitude": Attitude(roll_rad - by, pitch_rad, heading_rad)},
        state.CLOCK: {"attitude": Attitude(*(astuple(VIEW.attitude) - by * np.array(astuple(RATES))))},
        state.ZOOM: {"camera": replace(camera, fx=camera.fx * (1 + by), fy=camera.fy * (1 + by))},
        state.HEIGHT: {"mount": replace(VIEW.mount, height_m=VIEW.mount.height_m * (1 + by))},
    }
    return replace(VIEW, **changes[bias])


@pytest.mark.parametrize("name", ["HEADING", "PITCH", "ROLL", "CLOCK", "ZOOM", "HEIGHT"])
def test_each_bias_moves_the_marks_as_it_does_in_a_real_camera(name):
    bias, step = getattr(state, name), 1e-3
    unbiased = linearised(np.zeros((1, SIZE)), measured(PLACES))
    biased = linearised(np.zeros((1, SIZE)), measured(PLACES, true_view(bias, step)))
    assert unbiased.innovation[0] == pytest.approx(0, abs=1e-5)
    differences = (biased.innovation[0] - unbiased.innovation[0]) / step
    # A tilt also turns an azimuth, by the waterline's slope times itself, and the model leaves that out.
    tilt_rad = {state.PITCH: 1, state.ROLL: 1, state.CLOCK: math.hypot(RATES.roll_rad, RATES.pitch_rad)}.get(bias, 0)
    left_out = tilt_rad * VIEW.waterline_slope(abs(PLACES)).max()
    assert unbiased.jacobian[0, :, bias] == pytest.approx(differences, rel=0.01, abs=left_out + 0.005)


def test_the_pair_jacobian_is_the_slope_of_the_prediction():
    ones = np.ones(len(PLACES))
    inverse_range = np.tile(1 / abs(PLACES), (2, 1)).T
    sights = Sights(
        np.angle(PLACES) % math.tau, 1e-5 * ones, inverse_range, (0.1 * inverse_range) ** 2, 3 * ones, ones, np.eye(3)
    )
    model = PairModel(
        sights, Charted(PLACES, 40 * ones, ones, 0.35 * ones, 0.02 * ones, ones), FieldOfView(6.27, 0.54, 800)
    )
    step = 1e-5
    pose = np.array([3.0, -2.0, 0.01])
    fit = model.fit(np.vstack([pose, pose + step * np.eye(3)]), None, np.zeros(4, int))
    innovations = np.concatenate(fit.innovations, axis=2)[:, 0]
    assert fit.jacobian[0] == pytest.approx((innovations[0] - innovations[1:]).T / step, rel=1e-4, abs=1e-10)
    assert model.fit(np.zeros((1, 3)), None, np.zeros(1, int)).innovations[0][0].diagonal() == pytest.approx(0)


def filter_that_has_seen(charted_places, accuracy_m=0.0):
    """The marks are at PLACES. Only the first is given `accuracy_m`."""
    filters = navigation.NavigationFilter(SensorSigmas(math.radians(1.5), math.radians(0.7), 5.0))
    filters.update_with_fix(CameraFix(0.0, *ORIGIN, 0.0, ORIGIN), 0.0, 0.0, 0.0)
    marks = [Mark(str(row), *displace(*ORIGIN, each.imag, each.real)) for row, each in enumerate(charted_places)]
    marks[0] = replace(marks[0], accuracy_m=accuracy_m)
    sightings = [Sighting(mark, row) for row, mark in enumerate(marks)]
    filters.update_with_frame(measured(PLACES), np.zeros(6), sightings, NO_WITNESSES, JITTER_RAD2, 0.5, 0.0)
    return filters, marks


def test_without_the_chart_is_as_if_the_charted_place_had_been_vague():
    charted = PLACES + np.array([3 + 8j, 0, 0])
    used, marks = filter_that_has_seen(charted)
    # Nine tenths of the information are taken out, which leaves ten times the variance.
    vague, _ = filter_that_has_seen(charted, accuracy_m=3 * navigation.station_sd_m(marks[0]))
    before = copy.deepcopy(used)
    mean, covariance, _ = used.without_chart({"0"})
    nominal, pose = state.Hypothesis.NOMINAL, state.POSE
    assert mean[nominal, pose] == pytest.approx(vague.mean[nominal, pose], rel=0.01)
    assert covariance[nominal, pose, pose] == pytest.approx(vague.covariance[nominal, pose, pose], rel=0.01)
    assert abs(mean[nominal, state.HEADING]) < abs(used.mean[nominal, state.HEADING]) / 2
    assert np.array_equal(used.mean, before.mean) and np.array_equal(used.covariance, before.covariance)
    assert np.array_equal(used.without_chart({"unknown"})[0], used.mean[: state.MONITOR])
