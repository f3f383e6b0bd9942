"""Positions as people write them, alone and under a table's headings."""

import math
import random
from contextlib import suppress

import pytest

from vision_chart_assoc.geometry.coordinates import parse_coordinate, parse_position
from vision_chart_assoc.geometry.position_columns import POSITION_FIELDS, PositionColumns
from vision_chart_assoc.util.csv_table import read_table
from vision_chart_assoc.util.errors import InputError


def written(rng, axis):
    """A random angle, and one of the ways to write it."""
    degrees = rng.randrange(90 if axis == "lat" else 180)
    minutes = rng.randrange(60)
    seconds = rng.randrange(60_000) / 1000
    value = degrees + minutes / 60 + seconds / 3600
    decimal_minutes = minutes + seconds / 60
    text = rng.choice(
        [
            f"{value:.8f}",
            f"{value:.8f}°",
            f"{degrees:03} {decimal_minutes:09.6f}",
            f"{degrees}°{decimal_minutes:.6f}′",
            f"{degrees:03}-{minutes:02}-{seconds:06.3f}",
            f"{degrees}° {minutes}' {seconds}\"",
            f"{degrees}:{minutes}:{seconds}",
        ]
    ).replace(".", rng.choice(".,"))
    sign = rng.choice([1, -1])
    letter = {"lat": "NS", "lon": "EW"}[axis][sign < 0]
    signed = rng.choice(["-", "−"] if sign < 0 else ["", "+"]) + text
    return sign * value, rng.choice([signed, f"{text}{letter}", f" {text} {letter.lower()} ", f"{letter} {text}"])


def test_every_way_of_writing_an_angle_gives_it_back():
    rng = random.Random(1)
    for axis in rng.choices(["lat", "lon"], k=3000):
        value, text = written(rng, axis)
        assert parse_coordinate(text, axis, "here") == pytest.approx(value, abs=1e-7), text


def test_a_pair_in_one_cell_is_read_rightly_or_refused():
    rng = random.Random(3)
    read = 0
    for _ in range(3000):
        lat, lat_text = written(rng, "lat")
        lon, lon_text = written(rng, "lon")
        text = lat_text + rng.choice([" ", ", ", "\n", ";", " / "]) + lon_text
        with suppress(InputError):
            assert parse_position(text, "here") == pytest.approx((lat, lon), abs=1e-7), text
            read += 1
    assert read > 2000


@pytest.mark.parametrize(
    "text", ["50-42-36.000N\n001-35-24.000W", "N50 42.6 W1 35.4", "50.71,-1.59", "(50.71, -1.59)", "50,71 -1,59"]
)
def test_the_usual_pairs(text):
    assert parse_position(text, "here") == pytest.approx((50.71, -1.59))


def test_any_text_gives_a_finite_number_or_a_message():
    rng = random.Random(2)
    refused = 0
    for _ in range(3000):
        text = "".join(rng.choices("0123456789..,,--+ °'\"NSEWe", k=rng.randrange(9)))
        try:
            assert math.isfinite(parse_coordinate(text, "lon", "here")), text
        except InputError as error:
            assert str(error).startswith("here: ")
            refused += 1
    assert 0 < refused < 3000


@pytest.mark.parametrize(("text", "value"), [("69-30-60.000W", -69.516667), ("69 60.00 W", -70), ("12E", 12)])
def test_a_last_part_may_be_rounded_up_to_sixty(text, value):
    assert parse_coordinate(text, "lon", "here") == pytest.approx(value)


@pytest.mark.parametrize("text", ["69-30-60.1W", "69-60-10W", "69 30.5 10", "69 N", "-69 E", "E 69 W"])
def test_an_impossible_longitude_is_refused(text):
    with pytest.raises(InputError, match="is not a longitude"):
        parse_coordinate(text, "lon", "here")


def positions(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    table = read_table(tmp_path / "a.csv", POSITION_FIELDS)
    return table.parse(PositionColumns(table).read)


@pytest.mark.parametrize(
    "text",
    [
        "Latitude (S),Longitude (W)\n50 42.60,1 35.40",
        "lat_south,LonW\n50.71,1.59",
        "Lat °S,Long °W\n-50.71,-1.59",
        "Latitude (N),Longitude (E)\n-50.71,1.59 W",
        'lat (+N/-S),"lon (degrees, west negative)"\n-50.71,-1.59',
        "Lat,Lon\ndeg S,deg W\n50.71,1.59",
        "Lat,N/S,Lon,E/W\n50.71,South,1.59,w",
        "Lat Deg,Lat Min,Lat Dir,Long Deg,Long Min,Long Sec,Long Dir\n50,42.6,S,1,35,24,W",
        "Lat (deg),Lat (min),Lat (N/S),Lon (deg),Lon (min),Lon (E/W)\n50,42.6,S,1,35.4,W",
        "Position (Latitude),Position (Longitude)\n-50.71,-1.59",
        "Lat (ddmm.mmm),Lon (dddmm.mmm)\n5042.600S,00135.400W",
        "lat_rad,lon_rad\n-0.88505646,-0.02775074",
        "latitudeE7,longitudeE7\n-507100000,-15900000",
        "X,Y,X_RD,Y_RD,X_WGS84,Y_WGS84\n1,2,3,4,-1.59,-50.71",
        "x,y,Latitude (DMS),Longitude (DMS),Latitude,Longitude\n1,2,50 42 S,1 35 W,-50.71,-1.59",
    ],
)
def test_the_headings_unit_and_hemisphere_are_honoured(tmp_path, text):
    assert positions(tmp_path, text) == [pytest.approx((-50.71, -1.59), abs=1e-6)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Lat (NAD27),Lon (NAD27)\n50,1", "'nad27' in the heading"),
        ("x (m),y (m)\n50,1", "'m' in the heading"),
        ("Lat (W),Lon\n50,1", "'w' in the heading"),
        ("Lat,Lon (W)\n50,1\n50,-1", "both signs"),
        ("Lat,Lon (+W/-E)\n50,1", "reverses the usual signs"),
    ],
)
def test_a_heading_that_leaves_the_position_in_doubt_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        positions(tmp_path, text)
