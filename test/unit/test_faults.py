"""The simulator's sensor faults, read back from the messages as the pipeline would read them."""

import math

import cv2
import numpy as np
import pytest

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.configuration.schema import HeadingConfig, ImuConfig
from vision_chart_assoc.geometry.geodesy import distance_m, range_and_bearing
from vision_chart_assoc.messages import stamp_of
from vision_chart_assoc.recordings import types
from vision_chart_assoc.recordings.truth import TRUTH, TrueMark, read_truth
from vision_chart_assoc.sensors.readings import decode_attitude, decode_heading
from vision_chart_assoc.simulation.voyages import vessel
from vision_chart_assoc.simulation.voyages.faults import Faults
from vision_chart_assoc.simulation.voyages.spoiled_bag import SpoiledBag
from vision_chart_assoc.simulation.voyages.spoiling import CAMERA_INFO, FIX, FRAMES, HEADING, IMU
from vision_chart_assoc.simulation.voyages.voyage import START, Plan, Voyage
from vision_chart_assoc.simulation.voyages.voyage_bag import write_voyage
from vision_chart_assoc.util.errors import InputError

SECONDS = 8
WINDOW = ("onset=2", "until=7")
BEFORE_S, DURING_S, AFTER_S = 1, 6, 8


def voyage(*faults, seconds=SECONDS):
    return Voyage(Plan(seconds, 14, 1, (64, 32), faults=Faults.parse([*faults, *WINDOW])))


def film():
    image = np.zeros((32, 64, 3), np.uint8)
    image[8:16, :16] = 255
    mark = TrueMark(Mark("one", 1.0, 2.0), (0, 8, 16, 16))
    return [(cv2.imencode(".jpg", image)[1].ravel(), (mark,))] * SECONDS


def as_bytes(arrivals):
    return [(topic, round(arrival_s, 4), types.serialise(message)) for topic, arrival_s, message in arrivals]


def at(arrivals, wanted, time_s):
    """The first message of a topic that arrives from this time on."""
    return next(each for topic, now_s, each in arrivals if topic == wanted and now_s >= START.timestamp() + time_s)


def sailed(*faults):
    return list(voyage(*faults).messages(film()))


def position(fix):
    return fix.latitude, fix.longitude


def attitude(imu):
    return decode_attitude(imu, ImuConfig(), np.eye(3))


@pytest.fixture(scope="module")
def healthy():
    return sailed()


@pytest.mark.parametrize(
    ("fault", "changes_deg"),
    [("compass-step=-28", (0, 0, -28)), ("compass-drift=0.5", (0, 0, 2)), ("tilt-step=-2", (-2, -2, 0))],
)
def test_attitude_faults_last_from_onset_until_the_end(healthy, fault, changes_deg):
    spoiled = sailed(fault)
    for time_s, expected in ((BEFORE_S, (0, 0, 0)), (DURING_S, changes_deg), (AFTER_S, (0, 0, 0))):
        read = attitude(at(spoiled, IMU, time_s))
        unspoiled = attitude(at(healthy, IMU, time_s))
        changes = [math.remainder(value - vars(unspoiled)[name], math.tau) for name, value in vars(read).items()]
        assert np.degrees(changes) == pytest.approx(expected, abs=1e-6)
    true_rad = voyage().motion.attitude(DURING_S).heading_rad
    error_rad = math.remainder(attitude(at(spoiled, IMU, DURING_S)).heading_rad - true_rad, math.tau)
    assert voyage(fault).compass_error_rad(DURING_S) == pytest.approx(error_rad, abs=math.radians(0.2))


@pytest.mark.parametrize(
    ("faults", "range_m", "to_port_deg"),
    [(["gnss-jump=600"], 600, -45), (["gnss-jump=-40"], 40, 135), (["gnss-drift=2", "gnss-direction=0"], 8, 0)],
)
def test_the_fix_moves_as_far_and_in_the_direction_asked(healthy, faults, range_m, to_port_deg):
    spoiled = sailed(*faults)
    course_rad = voyage().motion.attitude(0).heading_rad
    moved = position(at(spoiled, FIX, DURING_S))
    ranges_m, bearings_rad = range_and_bearing(*position(at(healthy, FIX, DURING_S)), course_rad, *moved)
    assert (ranges_m[0], math.degrees(bearings_rad[0])) == pytest.approx((range_m, to_port_deg), abs=0.01)
    assert position(at(spoiled, FIX, AFTER_S)) == position(at(healthy, FIX, AFTER_S))


@pytest.mark.parametrize("fault", ["gnss-jump=-40", "gnss-drift=3", "gnss-frozen", "gnss-noise=40", "gnss-offset=60"])
def test_the_voyage_knows_the_error_of_its_fixes(fault):
    spoiled = sailed(fault)
    known = voyage(fault)
    for time_s in (BEFORE_S, DURING_S, AFTER_S):
        error_m = distance_m(position(at(spoiled, FIX, time_s)), known.position(time_s, vessel.ANTENNA))
        assert known.gnss_error_m(time_s) == pytest.approx(error_m, abs=0.8)
    assert known.gnss_error_m(DURING_S) > 7


def test_a_lost_fix_and_a_noisy_one_say_so():
    lost = at(sailed("gnss-lost"), FIX, DURING_S)
    assert lost.status.status == -1 and np.isnan(position(lost)).all()
    assert voyage("gnss-lost").gnss_error_m(DURING_S) == math.inf
    noisy = at(sailed("gnss-noise=40"), FIX, DURING_S)
    assert noisy.position_covariance_type and noisy.position_covariance[[0, 4]].tolist() == [1600, 1600]


def test_slow_sensors_report_once_a_second_in_whole_degrees():
    spoiled = sailed("slow-sensors")
    for wanted in (FIX, HEADING):
        assert set(np.diff([stamp_of(each) for topic, _, each in spoiled if topic == wanted])) == {1}
    heading_deg = math.degrees(decode_heading(at(spoiled, HEADING, DURING_S), HeadingConfig()))
    assert heading_deg == pytest.approx(round(math.degrees(attitude(at(spoiled, IMU, DURING_S)).heading_rad)))


def test_stamps_move_and_arrivals_do_not(healthy):
    spoiled = sailed("stamps-ahead=0.55", "clock-step=-0.4")
    assert [now_s for _, now_s, _ in spoiled] == [now_s for _, now_s, _ in healthy]
    for topic in (FRAMES, TRUTH, CAMERA_INFO):
        shifts_s = [stamp_of(at(spoiled, topic, t)) - stamp_of(at(healthy, topic, t)) for t in (BEFORE_S, DURING_S)]
        assert shifts_s == pytest.approx([0.55, 0.15], abs=1e-5)


def test_the_truth_follows_a_mirrored_or_covered_frame():
    mirrored = sailed("mirrored")
    for time_s, box in ((BEFORE_S, (0, 8, 16, 16)), (DURING_S, (48, 8, 64, 16))):
        assert read_truth(at(mirrored, TRUTH, time_s)).marks[0].box == box
        left, top, right, bottom = box
        assert cv2.imdecode(at(mirrored, FRAMES, time_s).data, cv2.IMREAD_COLOR)[top:bottom, left:right].min() > 200
    covered = sailed("lens-covered")
    assert read_truth(at(covered, TRUTH, DURING_S)).marks == ()
    assert cv2.imdecode(at(covered, FRAMES, DURING_S).data, cv2.IMREAD_COLOR).max() < 20


def test_asking_for_the_true_errors_changes_no_message(healthy):
    asked = voyage()
    assert asked.gnss_error_m(DURING_S) < 10 and abs(asked.compass_error_rad(DURING_S)) < 0.05
    assert as_bytes(asked.messages(film())) == as_bytes(healthy)


@pytest.mark.parametrize("faults", [("gnss-jump=50", "mirrored", "slow-sensors"), ("gnss-offset=60", "clock-step=1")])
def test_a_healthy_bag_spoiled_in_passing_is_the_faulty_voyage(tmp_path, faults):
    write_voyage(voyage(), tmp_path / "bag", film())
    bag = SpoiledBag(tmp_path / "bag", voyage(*faults))
    assert sorted(as_bytes(bag.messages(bag.topics))) == sorted(as_bytes(sailed(*faults)))
    with pytest.raises(InputError, match="has 8 frames"):
        SpoiledBag(tmp_path / "bag", voyage(*faults, seconds=9))


@pytest.mark.parametrize("text", ["gnss-jump", "gnss-jump=nan", "mirrored=2", "gnss-noise=-1", "until=20"])
def test_a_fault_that_means_nothing_is_refused(text):
    with pytest.raises(InputError, match=text.partition("=")[0]):
        Faults.parse([text])
