import math
from dataclasses import replace

import numpy as np
import pytest

from vision_chart_assoc.detection.proposals import Surface
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.simulation.objects.craft import draw_vessel
from vision_chart_assoc.simulation.objects.foregrounds import draw_deck
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.panorama import Prop
from vision_chart_assoc.simulation.rendering.photograph import Exposure
from vision_chart_assoc.simulation.rendering.sensor import random_sensor
from vision_chart_assoc.simulation.rendering.weather import random_weather
from vision_chart_assoc.tracking.own_vessel import OwnVessel

SIZE = 480, 270
VIEW = View(Camera.from_field_of_view(*SIZE, math.radians(70)), Mount(3), Attitude())
BOAT = draw_vessel(RandomGenerator(3), 100)


def voyage(seed, props, metres_a_frame=2):
    """What is learnt from 25 frames in which the props keep their places, and a function that takes one more."""
    rng = RandomGenerator(seed)
    weather, sensor = replace(random_weather(rng), light=np.ones(3), mirror=0), random_sensor(rng)

    def take(*others):
        further_on = replace(weather, origin=(rng.uniform(0, 1e4), rng.uniform(0, 1e4)))
        taken = Exposure(VIEW).take(further_on, [*props, *others])
        return sensor.expose(rng, taken.picture, weather), taken

    own = OwnVessel()
    for _ in range(25):
        own.learn(take()[0], VIEW, metres_a_frame)
    return own, take


def deck(seed):
    return Prop(draw_deck(RandomGenerator(seed), 200), 0.0, 7.5, 1.8)


@pytest.mark.parametrize("seed", range(4))
def test_the_bow_is_learnt_and_the_water_is_not(seed):
    own, take = voyage(seed, [deck(seed)])
    image, taken = take()
    is_deck = taken.segmentation == Surface.FIXED
    learnt = own.pixels(SIZE)
    assert learnt[is_deck].mean() > 0.8
    assert learnt[taken.segmentation == Surface.WATER].mean() < 0.25
    rows, columns = np.nonzero(is_deck)
    top = rows.min() + 0.4 * np.ptp(rows)
    assert own.owns(image, np.array([[columns.min(), top, columns.max(), SIZE[1]]])).all()


@pytest.mark.parametrize("seed", range(4))
def test_a_boat_that_comes_close_under_the_bow_is_kept(seed):
    own, take = voyage(seed, [deck(seed)])
    image, taken = take(Prop(BOAT, 0.05, 16, 1.5, craft=True))
    assert not own.owns(image, taken.craft[0].box[None]).any()


@pytest.mark.parametrize("range_m", [25, 80, 300])
def test_a_boat_that_keeps_its_bearing_is_never_taken_for_the_vessel(range_m):
    own, take = voyage(0, [Prop(BOAT, 0.1, range_m, 3, craft=True)])
    image, taken = take()
    assert own.pixels(SIZE) is None
    assert not own.owns(image, taken.craft[0].box[None]).any()


def test_nothing_is_learnt_at_rest():
    own, _ = voyage(0, [deck(0)], metres_a_frame=0.01)
    assert own.pixels(SIZE) is None
