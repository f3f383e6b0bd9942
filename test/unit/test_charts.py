import datetime
import json
import re
from dataclasses import replace

import numpy as np
import pytest

from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.merge import merge
from vision_chart_assoc.chart.service import ChartService
from vision_chart_assoc.chart.sources import Chart
from vision_chart_assoc.geometry.geodesy import displace, distance_m
from vision_chart_assoc.util.errors import InputError

EXPECTED = [("Süder Tonne 1", 42.3125, -70.91, "buoy", ("green",)), ("Ledge 2", -33.85, 151.225, "beacon", ("red",))]
CSV = "name,lat,lon,type,colour\nSüder Tonne 1,42.3125,-70.91,buoy,green\nLedge 2,-33.85,151.225,beacon,red\n"
GEOJSON = json.dumps(
    {
        "type": "FeatureCollection",
        "features": [
            {
                "type": "Feature",
                "geometry": {"type": "Point", "coordinates": [lon, lat, 0]},
                "properties": {"Name": name, "kind": kind, "colours": colours},
            }
            for name, lat, lon, kind, colours in EXPECTED
        ],
    },
    ensure_ascii=False,
)
GPX = """<?xml version="1.0" encoding="UTF-8"?><gpx xmlns="http://www.topografix.com/GPX/1/1">
<wpt lat="42.3125" lon="-70.91"><name>Süder Tonne 1</name><sym>Buoy, Green</sym></wpt>
<wpt lat="-33.85" lon="151.225"><name>Ledge 2</name><sym>Beacon-Red</sym></wpt>
<rte><rtept lat="1" lon="1"/></rte></gpx>"""
OSM_TAGS = [
    {"seamark:type": "buoy_lateral", "seamark:name": "Süder Tonne 1", "seamark:buoy_lateral:colour": "green"},
    {"seamark:type": "beacon_lateral", "name": "Ledge 2", "seamark:beacon_lateral:colour": "red"},
    {"seamark:type": "rock", "name": "Lighthouse Rock"},
]
OSM_NODES = list(enumerate(zip(OSM_TAGS, [(42.3125, -70.91), (-33.85, 151.225), (1, 1)], strict=True), start=1))
OSM = '<?xml version="1.0"?><osm version="0.6">{}</osm>'.format(
    "".join(
        f'<node id="{id_}" lat="{lat}" lon="{lon}">'
        + "".join(f'<tag k="{k}" v="{v}"/>' for k, v in tags.items())
        + "</node>"
        for id_, (tags, (lat, lon)) in OSM_NODES
    )
)
OVERPASS = json.dumps(
    {
        "elements": [
            {"type": "node", "id": id_, "lat": lat, "lon": lon, "tags": tags} for id_, (tags, (lat, lon)) in OSM_NODES
        ]
        + [{"type": "way", "id": 9, "nodes": [1, 2], "tags": OSM_TAGS[0]}]
    }
)
SAVED = {
    "plain.csv": CSV.encode(),
    "excel.csv": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "german.csv": CSV.replace(",", ";").replace(".", ",").replace("lat;lon", "Breite;Länge").encode("cp1252"),
    "unicode.txt": CSV.replace(",", "\t").encode("utf-16"),
    "titled.csv": f"Harbour marks,,,,\n,,,,\n{CSV},,,,\nTotal,8.4,80.3,,".replace(
        "lat,lon", "Latitude (WGS84), LONG_DD "
    ).encode(),
    "minutes.csv": CSV.replace("42.3125,-70.91", "42°18.75'N,070°54.60'W")
    .replace("-33.85,151.225", "33 51 S,151 13 30 E")
    .encode(),
    "sides.csv": (
        "Name,Lat,N/S,Lon,E/W,Kind,Color\nSüder Tonne 1,42.3125,N,70.91,W,Buoy,G\nLedge 2,33.85,S,151.225,E,Beacon,R"
    ).encode(),
    "plain.geojson": GEOJSON.encode(),
    "notepad.JSON": GEOJSON.encode("utf-16"),
    "plain.gpx": GPX.encode(),
    "notepad.gpx": f"\n{GPX}".encode("utf-8-sig"),
    "map.osm": OSM.encode(),
    "overpass.json": OVERPASS.encode(),
}


def read(path, content=None):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Chart([path]).marks_on(None)


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_a_list_gives_the_same_marks(tmp_path, name):
    marks = read(tmp_path / name, SAVED[name])
    assert [(mark.name, round(mark.lat, 7), round(mark.lon, 7), mark.kind, mark.colours) for mark in marks] == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "name,lat,lon\nA,42.3,\n", r"a\.csv:2: '' is not a longitude"),
        ("a.csv", "name,lat,lon\nA,42,3,-70,9\n", r"a\.csv:2 has more cells"),
        ("a.csv", "name,lat,lon\nA,4218.75,-70.9\n", r"a\.csv:2: .* not on Earth"),
        ("a.csv", "lat,latitude,lon\n1,2,3\n", "could each be the lat column"),
        ("a.csv", "name,place\nA,B\n", "no header row"),
        ("a.csv", "name,lat,lon\n", "holds no buoys"),
        ("a.geojson", GEOJSON[:-5], "not valid JSON"),
        ("a.geojson", GEOJSON.replace('"features"', '"crs": {"name": "Harbour grid"}, "features"'), "WGS84"),
        ("a.geojson", "{}", "neither GeoJSON"),
        ("a.gpx", GPX[:-9], "not valid XML"),
        ("a.pbf", b"\0" * 64, "damaged"),
        ("a.zip", b"PK", "cannot be unpacked"),
        ("a.xlsx", b"PK", "is not a chart"),
    ],
)
def test_a_bad_list_names_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name, content)


@pytest.mark.parametrize("name", ["plain.csv", "plain.geojson", "plain.gpx", "overpass.json"])
def test_random_damage_gives_marks_or_a_message(tmp_path, name):
    rng, refused = np.random.default_rng(4), 0
    for _ in range(150):
        content = bytearray(SAVED[name])
        for at in rng.integers(len(content) - 3, size=2):
            content[at : at + rng.integers(2)] = bytes(rng.choice(list(b'09.,-"{}[]<>\n\0\xff'), 1).tolist())
        try:
            assert all(abs(mark.lat) <= 90 and mark.id for mark in read(tmp_path / name, bytes(content)))
        except InputError as error:
            assert name in str(error)
            refused += 1
    assert 0 < refused < 150


def test_ids_are_unique_and_do_not_depend_on_the_order_of_rows(tmp_path):
    rows = ["7,G,42.1,-70", "7,G,42.2,-70", ",G,42.3,-70", ",G,42.3,-70"]
    forward, backward = (read(tmp_path / "a.csv", "\n".join(["id,name,lat,lon", *each])) for each in (rows, rows[::-1]))
    assert set(forward) == set(backward)
    assert len({mark.id for mark in forward}) == len(forward) == 3


@pytest.mark.parametrize("mmsi", ["993672000", "993.672.000", "993 672 000", "993672000.0"])
def test_an_mmsi_that_a_spreadsheet_formatted(tmp_path, mmsi):
    assert read(tmp_path / "a.csv", f"lat;lon;mmsi\n1;1;{mmsi}")[0].mmsi == 993672000


def test_a_list_typed_in_full_width(tmp_path):
    [mark] = read(tmp_path / "a.csv", "lat,lon,type,colour\n３５．５,１３９．７５Ｅ,ｂｕｏｙ,ｒｅｄ")
    assert (mark.position, mark.kind, mark.colours) == ((35.5, 139.75), "buoy", ("red",))


def test_a_layer_without_points_does_not_spoil_its_folder(tmp_path):
    marks = read(tmp_path / "a.geojson", GEOJSON)
    (tmp_path / "header.geojson").write_text('{"type": "Feature", "geometry": null, "properties": {"edition": 1}}')
    assert read(tmp_path) == marks


def test_a_lighthouse_typed_as_a_buoy_is_a_beacon(tmp_path):
    assert read(tmp_path / "a.csv", "name,lat,lon,type\nCape Lighthouse,1,1,buoy_lateral")[0].kind == "beacon"


CHARTED = Mark("0226000000010001", 42.3, -70.9, "Main Channel Lighted Buoy 4", "buoy", "pillar", ("red",))


@pytest.mark.parametrize(
    ("metres", "changes", "same"),
    [
        (200, {"id": CHARTED.id}, True),
        (100, {"name": "MAIN CHANNEL BUOY 4"}, True),
        (30, {"name": "4"}, True),
        (8, {}, True),
        (400, {"name": "Main Channel Buoy 4"}, False),
        (100, {"name": "4"}, False),
        (5, {"name": "Main Channel Buoy 5"}, False),
        (8, {"colours": ("green",)}, False),
        (8, {"kind": "beacon"}, False),
        (40, {}, False),
        (20, {"name": "WRECK", "virtual": True, "mmsi": 1, "ais_position": (1, 1)}, False),
        (900, {"name": "MAIN CHANNEL LB 4", "mmsi": 1, "ais_position": (1, 1), "off_position": True}, True),
    ],
)
def test_what_counts_as_the_same_aid(metres, changes, same):
    place = displace(CHARTED.lat, CHARTED.lon, metres, 0)
    other = replace(Mark("x", *place), **{**changes, **({"ais_position": place} if "mmsi" in changes else {})})
    merged = merge([[CHARTED], [other]])
    assert len(merged) == 2 - same
    assert (merged[0].id, merged[0].name, merged[0].lon) == (CHARTED.id, CHARTED.name, CHARTED.lon)


def test_a_mark_adrift_is_merged_however_many_others_report():
    place = displace(CHARTED.lat, CHARTED.lon, 2000, 0)
    adrift = Mark("mmsi/1", *place, "MAIN CHANNEL LB 4", mmsi=1, ais_position=place, off_position=True)
    merged = merge([[CHARTED], [adrift, Mark("mmsi/2", 0, 0, mmsi=2)]])
    assert [(mark.id, mark.position) for mark in merged] == [(CHARTED.id, place), ("mmsi/2", (0, 0))]


@pytest.mark.parametrize(("name", "moved_m"), [("Harbour Buoy {}", 100), ("Mooring", 5), ("", 5)])
def test_each_mark_of_a_crowded_harbour_finds_its_twin(name, moved_m):
    places = [displace(42, -70, 20 * (index % 20), 20 * (index // 20)) for index in range(400)]
    charted = [Mark(f"a{index}", *place, name.format(index)) for index, place in enumerate(places)]
    listed = [
        Mark(f"b{index}", *displace(*place, moved_m, 0), name.format(index), shape=f"shape {index}")
        for index, place in enumerate(places)
    ]
    merged = merge([charted, listed[::-1]])
    assert [(mark.id, mark.shape) for mark in merged] == [(f"a{index}", f"shape {index}") for index in range(400)]


def test_close_neighbours_in_one_source_stay_apart_and_each_takes_its_own_twin():
    pair = [Mark(name, *displace(0, 179.99999, east, 0)) for name, east in (("a", 0), ("b", 9))]
    twins = [replace(mark, id=f"twin {mark.id}", name=f"Named {mark.id * 3}") for mark in reversed(pair)]
    assert [(mark.id, mark.name) for mark in merge([pair, twins])] == [("a", "Named aaa"), ("b", "Named bbb")]


@pytest.mark.parametrize("centre", [(0, 180), (89.995, 10), (-78, -179.99), (42, -70)])
def test_the_index_agrees_with_measuring_every_mark(centre):
    steps = np.random.default_rng(5).uniform(-4000, 4000, (300, 2))
    marks = [Mark(str(index), *displace(*centre, *step)) for index, step in enumerate(steps)]
    distances = {mark: distance_m(centre, mark.position) for mark in marks}
    found = MarkIndex(marks).near(*centre, 2000)
    assert (
        {mark for mark in marks if distances[mark] < 1985}
        <= set(found)
        <= {mark for mark in marks if distances[mark] < 2015}
    )


def test_the_list_follows_the_vessel_and_its_date(tmp_path):
    (tmp_path / "a.csv").write_text("name,lat,lon,persta,perend\nA,42,-70,--0501,--0930\nB,42.05,-70,,")
    service, june, october = (
        ChartService(Chart([tmp_path / "a.csv"]), 3000),
        datetime.date(2026, 6, 1),
        datetime.date(2026, 10, 1),
    )
    assert [mark.name for mark in service.update(42, -70, june, 0).marks] == ["A"]
    assert service.update(42.0001, -70, june, 1) is None
    assert [mark.name for mark in service.update(42.026, -70, june, 2).marks] == ["B", "A"]
    assert [mark.name for mark in service.update(42.026, -70, october, 3).marks] == ["B"]


def test_the_chart_command_round_trips_and_spares_its_input(tmp_path, vca, refusal):
    marks = read(tmp_path / "a.csv", CSV)
    vca("chart", tmp_path / "a.csv", "--out", tmp_path / "b.geojson")
    assert read(tmp_path / "b.geojson") == marks
    properties = json.loads((tmp_path / "b.geojson").read_text())["features"][0]["properties"]
    assert properties.keys() >= {"id", "name", "kind", "colours", "virtual", "mmsi"}
    assert "one of the inputs" in refusal("chart", tmp_path / "b.geojson", "--out", tmp_path / "b.geojson")


def test_the_chart_command_replaces_only_its_own_unedited_output(tmp_path, vca, refusal):
    read(tmp_path / "a.csv", CSV)
    out = tmp_path / "b.geojson"
    command = ("chart", tmp_path / "a.csv", "--out", out)
    vca(*command)
    ours = out.read_text()
    for content in (ours, re.sub('"vca_checksum": "[0-9a-f]+", ', "", ours)):
        out.write_text(content)
        vca(*command)
        assert out.read_text() == ours
    for content in (GEOJSON, ours.replace("Ledge 2", "Ledge 4")):
        out.write_text(content)
        assert "was not written by vca chart, or has been edited" in refusal(*command)
        assert out.read_text() == content


def test_the_chart_command_writes_no_geojson_under_another_name(tmp_path, refusal):
    read(tmp_path / "a.csv", CSV)
    assert "only GeoJSON is written" in refusal("chart", tmp_path / "a.csv", "--out", tmp_path / "b.gpx")
    assert not (tmp_path / "b.gpx").exists()


def test_the_worlds_seamarks(shared):
    marks = read(shared / "inputs/osm/seamarks.pbf")
    assert len({mark.id for mark in marks}) == len(marks)
    assert sum(mark.kind == "buoy" for mark in marks) >= 18_721


def test_how_far_to_trust_a_mark_survives_a_round_trip(tmp_path, vca):
    (tmp_path / "a.csv").write_text(
        "name;lat;lon;status;accuracy_m\nA;54,1;10;periodic;\nB;54,2;10;;12,5\nC;54,3;10;15;"
    )
    vca("chart", tmp_path / "a.csv", "--out", tmp_path / "a.geojson")
    found = [(mark.seasonal, mark.accuracy_m) for mark in Chart([tmp_path / "a.geojson"]).marks_on(None)]
    assert found == [(True, 0), (False, 12.5), (False, 0)]
