"""Lists of marks as authorities and clubs publish them. Names and positions are invented."""

import csv
import datetime
import json
import logging
import shutil
import struct
import zipfile

import numpy as np
import pyogrio.raw
import pytest
from pyproj import Transformer

from vision_chart_assoc.chart.sources import Chart
from vision_chart_assoc.geometry.geodesy import distance_m
from vision_chart_assoc.util.errors import InputError

SUMMER, WINTER = datetime.date(2026, 6, 30), datetime.date(2026, 1, 15)
LIGHT_LIST_HEADER = ["LLNR", "Name", "Position", "Characteristic", "Structure", "Remarks"]
POSITION = "43-00-10.000N\n069-30-20.000W"


def read(path, content=None, date=SUMMER):
    if content is not None:
        path.write_text(content)
    return Chart([path]).marks_on(date)


def looks(mark):
    return mark.kind, mark.shape, "/".join(mark.colours)


@pytest.fixture
def light_list(tmp_path):
    def read_rows(*rows, date=SUMMER):
        with (tmp_path / "a.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["Light List for Volume 0"], LIGHT_LIST_HEADER, *rows])
        return read(tmp_path / "a.csv", date=date)

    return read_rows


@pytest.mark.parametrize(
    ("name", "light", "structure", "expected"),
    [
        ("Ledge Buoy 2", "", "Red nun with yellow triangle.", ("buoy", "conical", "red")),
        ("Ledge Buoy J", "", "Green and red bands; can.", ("buoy", "can", "green/red")),
        ("Lighted Buoy P", "Mo (A) W", "Red and white stripes with red spherical topmark.", ("buoy", "", "red/white")),
        ("Danger Buoy", "", "White can with orange bands worded BLACK ROCK.", ("buoy", "can", "white/orange")),
        ("Buoy Depot Daybeacon 3", "", "SG-SY on pile.", ("beacon", "pile", "green")),
        ("Line Marker B", "", "NW on pile.", ("beacon", "pile", "white/orange")),
        ("Range Rear Light", "Iso W 6s", "KRW on skeleton tower.", ("beacon", "lattice", "red/white")),
        ("Cape Light", "Fl R 5s", "White conical tower.", ("beacon", "tower", "white")),
        ("Pier Light 1", "Fl (2+1)G 6s", "On dolphin.", ("beacon", "pile", "green")),
        ("Pier Light", "Fl W 4s", "", ("beacon", "", "")),
    ],
)
def test_the_light_lists_descriptions(light_list, name, light, structure, expected):
    [mark] = light_list(["100", name, POSITION, light, structure, ""])
    assert (mark.id, mark.name, mark.light, looks(mark)) == ("100", name, light, expected)
    assert mark.position == pytest.approx((43.002778, -69.505556))


@pytest.mark.parametrize(
    ("remarks", "seasonal", "in_winter"),
    [
        ("Maintained from May 1 to Nov. 1.", True, False),
        ("A long remark. " * 20 + "Seasonal 15 April - 1 Nov", True, False),
        ("Seasonal 5/1 to 10/31", True, False),
        ("Removed when endangered by ice.", True, True),
        ("Replaced by nun from Nov. 1 to May 1.", False, True),
        ("Light maintained from May 1 to Nov. 1.", False, True),
        ("Maintained by the town.", False, True),
    ],
)
def test_the_light_lists_seasons(light_list, remarks, seasonal, in_winter):
    row = ["100", "Ledge Buoy 2", POSITION, "", "Red nun.", remarks]
    assert [mark.seasonal for mark in light_list(row)] == [seasonal]
    assert bool(light_list(row, date=WINTER)) == in_winter


@pytest.mark.parametrize(
    ("name", "structure", "remarks", "virtual"),
    [
        ("Shoal Danger By (VAIS SS)", "", "MMSI 990000001.", True),
        ("Channel AIS NC", "", "Virtual AIS MMSI: 990000001", True),
        ("River Lighted Buoy 5", "Green.", "Virtual AIS maintained year round. MMSI 990000001", False),
        ("Rock Light (AIS)", "", "AIS Physical MMSI 990000001.", False),
    ],
)
def test_the_light_lists_virtual_aids(light_list, name, structure, remarks, virtual):
    [mark] = light_list(["105", name, POSITION, "", structure, remarks])
    assert (mark.virtual, mark.mmsi) == (virtual, 990000001)


def test_a_structure_that_the_light_list_repeats_is_one_mark(light_list):
    names = ["Range Rear Passing Lights (2)", "Range Rear Light", "Range Rear Light"]
    marks = light_list(*([number, name, POSITION] for number, name in enumerate(names)))
    assert [mark.name for mark in marks] == ["Range Rear Light"]


def test_an_entry_that_crosses_a_page_is_whole(light_list):
    [mark] = light_list(["7", "Outer", "43-00-10.000N", "", "Green", ""], ["", "Buoy 1", "069-30-20.000W", "", "can."])
    assert (mark.name, looks(mark), mark.lon) == ("Outer Buoy 1", ("buoy", "can", "green"), pytest.approx(-69.505556))


def test_the_light_list_in_xml_alone_or_in_a_folder(tmp_path, caplog):
    axis = "Position_x0020__x0028_{}itude_x0029_".format
    content = f"""<root><schema><element name="{axis("Lat")}"/></schema><dataroot>
        <Vol><LLNR>95</LLNR><Aid_x0020_Name>River Buoys</Aid_x0020_Name></Vol>
        <Vol><LLNR>100</LLNR><Aid_x0020_Name>Ledge Buoy 2</Aid_x0020_Name><Structure>Red nun.</Structure>
        <{axis("Lat")}>43-00-10.000N</{axis("Lat")}><{axis("Long")}>069-30-20.000W</{axis("Long")}></Vol>
        </dataroot></root>"""
    [mark] = read(tmp_path / "a.xml", content)
    assert (mark.id, mark.name, looks(mark)) == ("100", "Ledge Buoy 2", ("buoy", "conical", "red"))
    assert mark.position == pytest.approx((43.002778, -69.505556))
    assert "record 1 has no position" in caplog.text
    (tmp_path / "metadata.xml").write_text("<metadata/>")
    assert read(tmp_path) == [mark]


def geojson(*properties, x=-69.5, y=43.0, **members):
    features = [
        {"type": "Feature", "geometry": {"type": "Point", "coordinates": [x + index / 100, y]}, "properties": each}
        for index, each in enumerate(properties)
    ]
    return json.dumps({"type": "FeatureCollection", **members, "features": features})


def test_the_light_list_in_geojson(tmp_path, vca):
    aids = [
        {"DESCRIPTION_TYPE": "VAIS", "COLOR": None},
        {"DESCRIPTION_TYPE": "LT", "COLOR": "R", "LIGHT_CHAR": "Fl R 4s"},
        {"DESCRIPTION_TYPE": "LT", "COLOR": "W", "LIGHT_CHAR": "Q W", "STRUCTURE_REMARK": "On grey tower."},
        {"DESCRIPTION_TYPE": "ULB", "COLOR": "WO", "SEASON_FROM": "06/15", "SEASON_TO": "10/01"},
    ]
    content = geojson(*({"LIGHT_LIST_NUMBER": 5.0 * index, "NAME": "Aid", **aid} for index, aid in enumerate(aids)))
    marks = read(tmp_path / "a.geojson", content)
    assert [(mark.id, *looks(mark), mark.light, mark.virtual, mark.seasonal) for mark in marks] == [
        ("0", "unknown", "", "", "", True, False),
        ("5", "beacon", "", "red", "Fl R 4s", False, False),
        ("10", "beacon", "tower", "grey", "Q W", False, False),
        ("15", "buoy", "", "white/orange", "", False, True),
    ]
    assert read(tmp_path / "a.geojson", date=WINTER) == marks[:3]
    vca("chart", tmp_path / "a.geojson", "--date", WINTER, "--out", tmp_path / "b.geojson")
    assert read(tmp_path / "b.geojson") == marks[:3]


def test_rijkswaterstaats_list(tmp_path, caplog):
    marks = read(
        tmp_path / "a.csv",
        "BENAM_COD;BENAMING;X_RD;Y_RD;OBJ_VORM;OBJ_KLEUR;SIGN_KAR;SIGN_GROEP;SIGN_PERIO;LICHT_KLR;OPGEHEVEN;X_WGS84;Y_WGS84\n"
        "VW-1;PG 1;0,0;0,0;spits;Groen;Iso (isophased);Niet toegewezen;4;Groen;#;5,301;52,701\n"
        "VW-2;PG 2;0,0;0,0;stomp;Rood;Niet toegewezen;Niet toegewezen;#;Niet toegewezen;#;5,302;52,701\n"
        "VW-3;PG 3;0,0;0,0;spar;Groen;;;;;#;;\n"
        "VW-4;PG 4;0,0;0,0;Pilaar;Geel/zwart;quick-flash plus long- flash;(6)(1);15;Wit;#;5,304;52,701\n"
        "VW-5;PG 5;0,0;0,0;bol;Geel;Fl (flashing);(3);10;Geel;#;5,305;52,701\n"
        "VW-6;PG 6;0,0;0,0;stomp;Rood;;;;;01.01.2020;5,306;52,701\n",
    )
    assert [(mark.id, mark.name, *looks(mark), mark.light) for mark in marks] == [
        ("VW-1", "PG 1", "buoy", "conical", "green", "Iso G 4s"),
        ("VW-2", "PG 2", "buoy", "can", "red", ""),
        ("VW-4", "PG 4", "buoy", "pillar", "yellow/black", "Q(6)+LFl W 15s"),
        ("VW-5", "PG 5", "buoy", "spherical", "yellow", "Fl(3)Y 10s"),
    ]
    assert marks[0].position == (52.701, 5.301)
    assert "a.csv:4 has no position" in caplog.text


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [
        ("R", ("unknown", "", "red")),
        ("YBY", ("unknown", "", "yellow/black/yellow")),
        ("Can_Red", ("buoy", "can", "red")),
        ("Waypoint B", ("unknown", "", "")),
    ],
)
def test_a_waypoints_symbol(tmp_path, symbol, expected):
    content = f'<gpx><wpt lat="50.7" lon="-1.5"><name>9A</name><type>WPT</type><sym>{symbol}</sym></wpt></gpx>'
    assert [looks(mark) for mark in read(tmp_path / "a.gpx", content)] == [expected]


def test_the_columns_that_were_used_are_named(tmp_path, caplog):
    caplog.set_level(logging.INFO, "vision_chart_assoc")
    content = "Merkki,Latitude (N),Longitude (W),Colour (light),Color\nA,50 42.60,1 35.50,W,R"
    [mark] = read(tmp_path / "a.csv", content)
    assert (mark.lon, mark.colours) == (pytest.approx(-1.591667), ("red",))
    assert "position from 'Latitude (N)', 'Longitude (W)'; colours from 'Color'" in caplog.text
    [warning] = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    assert "no column gave a name" in warning and "'Merkki'" in warning


PLACES = [(52.701, 5.301), (52.702, 5.303)]


def write_layer(path, crs, stated=True, **options):
    to_crs = Transformer.from_crs("EPSG:4326", crs, always_xy=True)
    points = [struct.pack("<BIdd", 1, 1, *to_crs.transform(lon, lat)) for lat, lon in PLACES]
    columns = [np.array(["Süd 1", "Буй 2"], object), np.array(["green", "red"], object)]
    pyogrio.raw.write(
        path, np.array(points, object), columns, ["Name", "colour"], crs=crs, geometry_type="Point", **options
    )
    if not stated:
        path.with_suffix(".prj").unlink()


def assert_as_written(marks):
    assert [(mark.name, mark.colours) for mark in marks] == [("Süd 1", ("green",)), ("Буй 2", ("red",))]
    assert max(distance_m(mark.position, place) for mark, place in zip(marks, PLACES, strict=True)) < 0.5


@pytest.mark.parametrize("suffix", [".shp", ".gpkg", ".geojson"])
@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:28992", "EPSG:23031", "EPSG:3857", "EPSG:4230"])
def test_any_stated_projection_and_datum(tmp_path, suffix, crs):
    write_layer(tmp_path / f"a{suffix}", crs)
    assert_as_written(read(tmp_path / f"a{suffix}"))


def test_a_shapefile_in_utf8_need_not_say_so(tmp_path):
    write_layer(tmp_path / "a.shp", "EPSG:4326")
    (tmp_path / "a.cpg").unlink()
    assert_as_written(read(tmp_path / "a.shp"))


def test_a_zipped_shapefile(tmp_path):
    (tmp_path / "parts").mkdir()
    write_layer(tmp_path / "parts/a.shp", "EPSG:28992")
    shutil.make_archive(tmp_path / "a", "zip", tmp_path / "parts")
    assert_as_written(read(tmp_path / "a.zip"))


def test_a_shapefile_without_its_projection_must_be_in_degrees(tmp_path, caplog):
    write_layer(tmp_path / "a.shp", "EPSG:4326", stated=False)
    assert_as_written(read(tmp_path / "a.shp"))
    assert "taken to be in WGS84" in caplog.text
    write_layer(tmp_path / "b.shp", "EPSG:28992", stated=False)
    with pytest.raises(InputError, match=r"needs its \.prj"):
        read(tmp_path / "b.shp")


@pytest.mark.parametrize("part", [".shp", ".shx", ".dbf"])
def test_a_shapefile_that_is_cut_short_is_refused(tmp_path, part):
    write_layer(tmp_path / "a.shp", "EPSG:4326")
    cut = tmp_path / f"a{part}"
    cut.write_bytes(cut.read_bytes()[:-8])
    with pytest.raises(InputError, match="cut short"):
        read(tmp_path / "a.shp")


def test_kml_with_folders_and_a_track(tmp_path):
    placemarks = [
        f'<Folder><Placemark><name>{name}</name><ExtendedData><Data name="colour"><value>{colour}</value></Data>'
        f"</ExtendedData><Point><coordinates>{lon},{lat},0</coordinates></Point></Placemark></Folder>"
        for name, colour, (lat, lon) in zip(["Süd 1", "Буй 2"], ["green", "red"], PLACES, strict=True)
    ]
    track = "<Placemark><LineString><coordinates>5,52 6,53</coordinates></LineString></Placemark>"
    content = f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{"".join(placemarks)}{track}</Document></kml>'
    assert_as_written(read(tmp_path / "a.kml", content))
    with zipfile.ZipFile(tmp_path / "a.kmz", "w") as archive:
        archive.writestr("doc.kml", content)
    assert_as_written(read(tmp_path / "a.kmz"))
