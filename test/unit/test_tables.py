"""The CSV reader that lists of marks and navigation logs share."""

import random

import pytest

from vision_chart_assoc.util.csv_table import read_table
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.headings import Field, qualifiers_of
from vision_chart_assoc.util.text import read_text

HEADING = Field("heading|hdg", frozenset({"deg", "rad", "true", "magnetic", "m"}))
TIME = Field("time|t", frozenset({"s", "ms"}))


@pytest.fixture
def table_of(tmp_path):
    def read(text):
        (tmp_path / "a.csv").write_bytes(text.encode())
        return read_table(tmp_path / "a.csv", {"time": TIME, "heading": HEADING})

    return read


def headings_in(table):
    column = table.column(HEADING, "heading")

    def number(row):
        if not column.text(row).isdecimal():
            raise InputError(f"{row.place}: no heading.")
        return int(column.text(row))

    return table.parse(number)


@pytest.mark.parametrize(
    ("heading", "qualifiers"),
    [
        ("Heading", set()),
        ("Heading (°M)", {"deg", "m"}),
        ("#hdg_true[rad]", {"true", "rad"}),
        ("MagneticHeading", {"magnetic"}),
        ("HDGTRUEDEG", {"true", "deg"}),
        ("heading (rad/s)", {"rad", "s"}),
        ("heading_error", None),
        ("hdgm", None),
    ],
)
def test_a_heading_keeps_its_qualifiers(heading, qualifiers):
    assert qualifiers_of(heading, HEADING) == qualifiers


def test_no_way_of_writing_a_heading_loses_a_qualifier():
    rng = random.Random(1)
    for _ in range(1000):
        outside = rng.sample(["deg", "rad", "true", "magnetic"], rng.randrange(3))
        inside = rng.sample(["deg", "m", "true", "grid", "mils"], rng.randrange(3))
        words = [*outside, rng.choice(["heading", "hdg"])]
        rng.shuffle(words)
        heading = rng.choice(["", " ", "_", "-", "."]).join(map(rng.choice([str.lower, str.upper, str.title]), words))
        if inside:
            heading += rng.choice(["({})", " ({})", " [{}]", "\n({}"]).format(rng.choice([" ", ", ", "-"]).join(inside))
        assert qualifiers_of(rng.choice(["", "!", "# ", " "]) + heading, HEADING) == {*outside, *inside}, heading


def test_a_unit_that_is_not_understood_is_refused(table_of):
    with pytest.raises(InputError, match=r"a\.csv:1: 'mils' in the heading 'Heading \(mils\)'"):
        headings_in(table_of("t,Heading (mils)\n0,1"))


def test_the_reader_may_rank_columns(table_of):
    table = table_of("t,hdg (magnetic),hdg (true),hdg (grid)\n0,1,2,3")
    assert table.column(HEADING, "heading", lambda column: "true" not in column.qualifiers).index == 2
    with pytest.raises(InputError, match="could each be the heading column"):
        table.column(HEADING, "heading")


def test_units_may_have_a_row_of_their_own(table_of):
    table = table_of("t,hdg\nms,[rad]\n0,1")
    assert table.column(TIME, "time").qualifiers == {"ms"}
    assert table.column(HEADING, "heading").qualifiers == {"rad"}
    assert headings_in(table) == [1]


@pytest.mark.parametrize("mark", ["!", "#", "# ", "%", "//"])
def test_the_header_may_be_marked_as_a_comment(table_of, mark):
    assert headings_in(table_of(f'{mark}The "bow compass\n{mark}time,hdg\n0,1\n{mark}restarted\n1,2\n')) == [1, 2]


def test_a_row_is_placed_at_its_first_line(table_of):
    table = table_of('Title\r\n\r\nt;hdg;note\r\n0;1;"two\r\nlines; or so"\r\n\r\n1;2')
    assert [row.place.rpartition(":")[2] for row in table.rows] == ["4", "7"]
    assert table.rows[1].cells == ["1", "2", ""]


@pytest.mark.parametrize(
    "rows",
    [
        '1,2,"B\n2,3,C\n3,4,D\n',
        '1,2,"B\n2,3,"C"\n',
        '1,2,"B\n2,3,C"\n3,4,D',
        '1,2,"B\n',
        '"1,2,B\n' + "2,3,C\n" * 30000,
    ],
    ids=["to the end", "to a quoted cell", "to another", "last row", "long"],
)
def test_a_stray_quote_is_named_by_its_line(table_of, rows):
    with pytest.raises(InputError, match=r"a\.csv:3.*quote"):
        table_of(f"t,hdg,note\n0,1,A\n{rows}")


@pytest.mark.parametrize("header", ['t,"note,hdg', 't,hdg,"note'])
def test_a_stray_quote_in_the_header_is_named_too(table_of, header):
    with pytest.raises(InputError, match=r"a\.csv:2.*quote"):
        table_of(f"Log\n{header}\n0,1,2\n1,2,3\n")


def test_a_few_bad_rows_are_skipped_and_reported_by_line(table_of, caplog):
    assert headings_in(table_of("t,hdg\n0,1\n1,?\n2,3\n3,4,5\n4,5")) == [1, 3, 5]
    assert "skipped 2 of 5 rows" in caplog.text
    assert "a.csv:3: no heading" in caplog.text
    assert "a.csv:5 has more cells" in caplog.text


@pytest.mark.parametrize(("good", "bad"), [(1, 1), (80, 20)])
def test_many_bad_rows_are_refused(table_of, good, bad):
    with pytest.raises(InputError, match=f"{bad} of the {good + bad} rows"):
        headings_in(table_of("t,hdg\n" + "0,1\n" * good + "0,?\n" * bad))


def test_a_missing_column_is_named(table_of):
    with pytest.raises(InputError, match="Line 2 lacks heading"):
        table_of("Log\nt,cog\n0,1")


def test_valid_utf8_is_always_utf8(tmp_path):
    rng = random.Random(2)
    for _ in range(200):
        text = "".join(rng.choices("name,1\n№Буйåß°浮标é€", k=rng.randrange(12)))
        (tmp_path / "a.csv").write_bytes(text.encode(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"])))
        assert read_text(tmp_path / "a.csv") == text


def test_windows_text_is_read_and_binary_is_refused(tmp_path):
    (tmp_path / "a.csv").write_bytes("Süder 54° – 5 €".encode("cp1252"))
    assert read_text(tmp_path / "a.csv") == "Süder 54° – 5 €"
    (tmp_path / "a.csv").write_bytes(b"PK\3\4\0\0\x08\0\0\0!xl/")
    with pytest.raises(InputError, match="is not text"):
        read_text(tmp_path / "a.csv")
