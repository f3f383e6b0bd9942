"""The commands that read a data set: `vca eval` and `vca predict`."""

import json
import shutil

import pytest


def test_int8_scores_what_fp32_does(data_set, vca):
    int8, fp32 = (json.loads(vca("eval", data_set / "val", "--json", "--precision", each)) for each in ("auto", "fp32"))
    assert int8 != fp32 and int8 == pytest.approx(fp32, abs=0.04)
    assert int8["obstacle_f1"] * int8["mask_miou"] > 0.4
    assert int8["q"] == pytest.approx(int8["mask_f1"] * int8["mask_miou"])


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="by MaCVi's definition it is 0.35")
def test_q_is_over_0_4(data_set, vca):
    assert json.loads(vca("eval", data_set / "val", "--json"))["q"] > 0.4


def test_the_score_on_the_photographs(photos, vca):
    scores = json.loads(vca("eval", photos, "--json"))
    assert list(scores) == ["precision", "recall", "f1", "miou", "overall"]
    assert scores["overall"] >= 0.78 and scores["precision"] >= 0.9


@pytest.fixture
def folder(data_set, tmp_path):
    return shutil.copytree(data_set / "test", tmp_path / "test")


def test_predict_needs_no_labels_and_lists_every_query(folder, tmp_path, vca):
    shutil.rmtree(folder / "labels")
    vca("predict", folder, "--out", tmp_path / "p.jsonl")
    lines = [json.loads(line) for line in (tmp_path / "p.jsonl").read_text().splitlines()]
    for line in lines:
        count = len((folder / "queries" / f"{line['sample']}.txt").read_text().splitlines())
        assert [mark["id"] for mark in line["marks"]] == list(range(count))
        assert all(0 <= value <= 1 for mark in line["marks"] for value in (*mark["box"], mark["score"]))
    assert len(lines) == 18 and any(mark["visible"] for line in lines for mark in line["marks"])


def test_predict_and_the_report_leave_other_files_alone(folder, tmp_path, refusal):
    for name in ("p.jsonl", "scores.json"):
        (tmp_path / name).write_text('{"mine": 1}')
    assert "is not from `vca predict`" in refusal("predict", folder, "--out", tmp_path / "p.jsonl")
    assert "holds scores.json" in refusal("eval", folder, "--report", tmp_path)
    assert (tmp_path / "p.jsonl").read_text() == (tmp_path / "scores.json").read_text() == '{"mine": 1}'


def test_the_report_adds_up(folder, tmp_path, vca):
    assert "identity accuracy" in vca("eval", folder, "--report", tmp_path / "r")
    details = json.loads((tmp_path / "r/scores.json").read_text())
    assert sum(each["labels"] for each in details["by_distance"]) == sum(
        len(path.read_text().splitlines()) for path in folder.glob("labels/*")
    )
    assert (tmp_path / "r/precision_recall.png").is_file() and (tmp_path / "r/worst_01.png").is_file()


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("queries/008_00003.txt", "0 100 5 1 1\n\n1 100,5 5 1 1", "008_00003.txt:3: expected the numbers"),
        ("queries/008_00003.txt", "0 100 5 1 1\n0 100 5 1 1", "008_00003.txt:2: the id 0 is repeated"),
        ("labels/008_00003.txt", "99 0.5 0.5 0.1 0.1", "008_00003.txt:1: there is no query 99"),
        ("labels/008_00003.txt", "0 480 270 10 20", "008_00003.txt:1: a box is centre and size"),
        ("obstacles/008_00003.txt", "0 480 270 10 20", "008_00003.txt:1: a box is centre and size"),
        ("masks/008_00003.png", "junk", "008_00003.png cannot be read"),
        ("imu/008_00003.txt", "nan 0 0", "008_00003.txt:1"),
        ("imu/008_00003.txt", None, "008_00003.txt is missing"),
        ("images/008_00003.png", None, "008_00003.txt has no image"),
        ("images/008_00003.png", "junk", "008_00003.png cannot be read"),
    ],
)
def test_a_bad_data_set_names_the_file_and_line(folder, refusal, file, content, cause):
    (folder / file).unlink()
    if content:
        (folder / file).write_text(content)
    assert cause in refusal("eval", folder)


def test_a_folder_with_no_camera_says_what_to_run(folder, refusal):
    shutil.rmtree(folder / "cameras")
    assert f"vca calibrate {folder}" in refusal("eval", folder)
