import time
from dataclasses import replace

import pytest

from vision_chart_assoc.chart.mark import MOST_LISTED, Mark, MarkList
from vision_chart_assoc.chart.service import SOURCE
from vision_chart_assoc.chart.sources import Chart
from vision_chart_assoc.diagnostics.findings import Fault, Level
from vision_chart_assoc.geometry.geodesy import displace
from vision_chart_assoc.sensors.mark_lists import MarkLists

HOME = (42.35, -71.0)
AWAY = displace(*HOME, 20_000, 0)


def row_of(count):
    return [Mark(f"m{index}", *displace(*HOME, 20 * index, 0)) for index in range(count)]


def twins(marks, apart_m=0.0, **changes):
    places = [displace(*mark.position, 0, apart_m) for mark in marks]
    return [Mark(f"twin-{mark.id}", *place, **changes) for mark, place in zip(marks, places, strict=True)]


def holding(*lists):
    held = MarkLists()
    for each in lists:
        held.put(each)
    return held


def finding_for(marks):
    return holding(MarkList("mine", tuple(marks))).finding()


@pytest.mark.parametrize(("count", "apart_m"), [(1, 0), (30, 0), (30, 0.8)])
def test_marks_that_are_listed_twice_are_counted_until_the_list_is_mended(count, apart_m):
    marks = row_of(count)
    lists = holding(MarkList("mine", (*marks, *twins(marks, apart_m))))
    finding = lists.finding()
    assert (finding.fault, finding.fault.level) == (Fault.LISTED_TWICE, Level.WARN)
    assert finding.detail.startswith(f"{2 * count} marks") and "'m0'" in finding.detail
    lists.put(MarkList("mine", tuple(marks)))
    assert lists.finding() is None


def test_what_does_not_stop_naming_is_no_warning():
    marks = row_of(30)
    assert finding_for(marks + twins(marks, 3)) is None
    assert finding_for(marks + twins(marks, virtual=True)) is None
    assert finding_for(twins(marks, virtual=True)) is None
    assert finding_for(marks + marks) is None
    assert holding(MarkList(SOURCE, tuple(marks)), MarkList("mine", tuple(twins(marks)))).finding() is None


def test_a_few_marks_may_stand_together():
    marks = row_of(100)
    assert finding_for(marks + twins(marks[:3])) is None
    assert "'m50'" in finding_for(marks + twins(marks[50:60])).detail


def test_real_cells_raise_no_warning(shared):
    cells = sorted((shared / "inputs/enc").iterdir())
    assert [finding_for(Chart([cell]).marks_on(None)) for cell in cells] == [None] * 5


@pytest.mark.parametrize("step_deg", [0, 1e-10, 5e-6])
def test_the_longest_list_is_checked_quickly_however_crowded(step_deg):
    lat, lon = HOME
    marks = [Mark(str(index), lat, lon + index * step_deg) for index in range(MOST_LISTED)]
    began_s = time.process_time()
    assert finding_for(marks).detail.startswith(f"{MOST_LISTED} marks")
    assert time.process_time() - began_s < 1


def test_a_users_list_that_the_vessel_has_left_is_no_gap_while_another_holds():
    mine = MarkList("mine", tuple(row_of(2)), *HOME, 1000)
    chart = MarkList(SOURCE, (), *AWAY, 5000)
    assert holding(mine).gap_at(*HOME) is None
    assert holding(mine).gap_at(*AWAY).fault is Fault.OFF_CHART
    for other in (chart, replace(chart, source="theirs"), MarkList("everywhere", ())):
        assert holding(mine, other).gap_at(*AWAY) is None


def test_the_charts_list_is_a_gap_once_left_unless_another_claims_the_place():
    chart = MarkList(SOURCE, tuple(row_of(2)), *HOME, 5000)
    assert SOURCE in holding(chart, MarkList("moorings", ())).gap_at(*AWAY).detail
    assert holding(chart, MarkList("mine", (), *AWAY, 1000)).gap_at(*AWAY) is None
