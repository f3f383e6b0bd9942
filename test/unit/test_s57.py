import datetime
import shutil
from pathlib import Path

import pytest

from vision_chart_assoc.chart.sources import Chart
from vision_chart_assoc.util.errors import InputError

from support import s57_writer as s57

SUMMER, WINTER = datetime.date(2026, 7, 1), datetime.date(2026, 1, 15)
FEATURES = [
    (
        1,
        s57.BUOY,
        42.3,
        -70.9,
        {"OBJNAM": "River Lighted Buoy 2", "BOYSHP": "4", "COLOUR": "3", "PERSTA": "--0401", "PEREND": "--1130"},
    ),
    (
        2,
        s57.BUOY,
        42.3,
        -70.9,
        {"OBJNAM": "River Buoy 2", "BOYSHP": "1", "COLOUR": "3", "PERSTA": "--1201", "PEREND": "--0331"},
    ),
    (3, s57.BEACON, 42.31, -70.9, {"OBJNAM": "River Daybeacon 3", "BCNSHP": "1", "fitted": 4}),
    (4, s57.DAYMARK, 42.31, -70.9, {"COLOUR": "4"}),
    (5, s57.MOORING, 42.32, -70.9, {"OBJNAM": "Mooring", "CATMOR": "7"}),
    (6, s57.MOORING, 42.33, -70.9, {"OBJNAM": "Dolphin", "CATMOR": "1"}),
    (7, s57.INLAND_BEACON, 42.34, -70.9, {}),
]


def by_name(*paths, date=SUMMER):
    return {mark.name: mark for mark in Chart(paths).marks_on(date)}


@pytest.fixture
def cell(tmp_path):
    path = tmp_path / "ENC_ROOT" / "TEST" / "TEST.000"
    path.parent.mkdir(parents=True)
    path.write_bytes(s57.cell(FEATURES))
    for serial in (1, 2):
        path.with_suffix(f".{serial:03}").write_bytes(s57.update(serial, 3, 42.31 + serial / 1000, -70.9))
    return path


def test_a_cell_with_its_updates(cell):
    marks = by_name(cell)
    assert {name: (mark.kind, mark.shape, mark.colours) for name, mark in marks.items()} == {
        "River Lighted Buoy 2": ("buoy", "pillar", ("red",)),
        "River Daybeacon 3": ("beacon", "stake", ("green",)),
        "Mooring": ("buoy", "", ()),
        "": ("beacon", "", ()),
    }
    assert (marks["River Daybeacon 3"].id, marks["River Daybeacon 3"].lat) == (
        "0226000000030001",
        pytest.approx(42.312),
    )


def test_a_winter_buoy_takes_the_place_of_the_summer_one(cell):
    assert [name for name in by_name(cell, date=WINTER) if "Buoy 2" in name] == ["River Buoy 2"]


def test_a_zipped_exchange_set_with_an_update_in_its_own_folder(cell, tmp_path):
    expected = by_name(cell)
    (cell.parent / "2").mkdir()
    cell.with_suffix(".002").rename(cell.parent / "2" / "TEST.002")
    (tmp_path / "ENC_ROOT" / "CATALOG.031").write_bytes(b"catalogue")
    assert by_name(tmp_path / "ENC_ROOT") == expected
    assert by_name(Path(shutil.make_archive(tmp_path / "set", "zip", tmp_path, "ENC_ROOT"))) == expected


def test_the_larger_scale_wins_in_either_order(cell, tmp_path):
    coarse = tmp_path / "A.000"
    coarse.write_bytes(s57.cell([(9, s57.BUOY, 42.3003, -70.9, {"OBJNAM": "River Lighted Buoy 2"})], scale=80_000))
    assert by_name(coarse, cell) == by_name(cell, coarse) == by_name(cell)


def test_a_gap_in_the_updates_is_an_error(cell):
    cell.with_suffix(".001").unlink()
    with pytest.raises(InputError, match=r"TEST\.001 is missing"):
        by_name(cell)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (bytes(range(256)) * 9, "encrypted"),
        (b"031233LE1 0900412 ! 4504 INT.IHO.S-101.1.0", "S-101"),
        (s57.cell(FEATURES)[:-30], "cut short"),
    ],
    ids=["encrypted", "s101", "cut"],
)
def test_an_unreadable_cell_names_the_cause(tmp_path, content, cause):
    (tmp_path / "X.000").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        by_name(tmp_path / "X.000")


def test_a_reissued_cell_takes_only_the_later_updates(cell):
    cell.write_bytes(s57.cell(FEATURES, reissued_at=5))
    for serial in (6, 7):
        cell.with_suffix(f".{serial:03}").write_bytes(
            s57.update(serial, 3, 42.31 + serial / 1000, -70.9, reissued_at=5)
        )
    assert by_name(cell)["River Daybeacon 3"].lat == pytest.approx(42.317)
    cell.with_suffix(".006").unlink()
    with pytest.raises(InputError, match=r"TEST\.006 is missing"):
        by_name(cell)


def test_updates_to_another_edition_are_not_applied(cell):
    cell.write_bytes(s57.cell(FEATURES, edition=2))
    assert by_name(cell)["River Daybeacon 3"].lat == pytest.approx(42.31)
    cell.with_suffix(".001").write_bytes(s57.update(1, 3, 42.4, -70.9, edition=3))
    with pytest.raises(InputError, match="later edition"):
        by_name(cell)


def test_an_update_may_cancel_its_cell(cell):
    cell.with_suffix(".003").write_bytes(s57.update(3, 3, 42.31, -70.9, edition=0))
    assert by_name(cell) == {}


def test_a_cell_cut_anywhere_is_refused(tmp_path):
    whole = s57.cell(FEATURES[:2])
    for length in range(len(whole)):
        (tmp_path / "X.000").write_bytes(whole[:length])
        with pytest.raises(InputError, match=r"X\.000 is .*(damaged|cut short)"):
            by_name(tmp_path / "X.000")


def test_an_update_that_is_cut_short_is_refused(cell):
    last = cell.with_suffix(".002")
    last.write_bytes(last.read_bytes()[:-5])
    with pytest.raises(InputError, match=r"TEST\.002 is damaged or cut short"):
        by_name(cell)


def test_real_cells_cut_at_forty_places_are_refused(shared, tmp_path):
    cells = sorted(shared.glob("inputs/enc/*/*.000"))
    assert len(cells) == 5
    for cell in cells:
        whole = cell.read_bytes()
        for part in range(1, 41):
            (tmp_path / cell.name).write_bytes(whole[: len(whole) * part // 41])
            with pytest.raises(InputError, match="cut short"):
                by_name(tmp_path / cell.name)


def test_boston(shared):
    chart = Chart([shared / "inputs/enc/US5MA12M"])
    summer, winter = chart.marks_on(SUMMER), chart.marks_on(WINTER)
    assert len({mark.id for mark in summer + winter}) == 96
    for marks in (summer, winter):
        assert (
            sum(mark.name.startswith("Weymouth Fore River Channel") and mark.name.endswith("Buoy 2") for mark in marks)
            == 1
        )


def test_tacoma_has_its_updates_applied(shared):
    buoy = by_name(shared / "inputs/enc/US5WA22M")["Commencement Bay Shoal Lighted Buoy A"]
    assert (buoy.lat, buoy.lon) == pytest.approx((47.2728033, -122.4326864), abs=1e-7)


def test_miami_at_two_scales_has_each_aid_once(shared):
    cells = [shared / "inputs/enc" / name for name in ("US4FL34M", "US5MIACB", "US5MIACC")]
    names = [mark.name for mark in Chart([*cells, shared / "inputs/geojson"]).marks_on(SUMMER) if mark.name]
    assert sorted(names) == sorted({name for each in cells for name in by_name(each) if name})
