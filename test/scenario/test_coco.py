"""The way to a labelling tool and back."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.cli.main import main
from vision_chart_assoc.datasets.coco import CocoSuggestions, read_coco
from vision_chart_assoc.geometry.camera import Camera


@pytest.fixture(scope="module")
def extracted(voyage, tmp_path_factory):
    folder = tmp_path_factory.mktemp("coco") / "frames"
    main(["extract", str(voyage), "--out", str(folder), "--every", "1"])
    return folder


@pytest.fixture
def frames(extracted, tmp_path):
    return shutil.copytree(extracted, tmp_path / "frames")


def export(frames, path, change):
    """As a tool does it: with a description of its own."""
    coco = {**json.loads((frames / "coco.json").read_text()), "info": {}}
    for annotation in coco["annotations"]:
        annotation["bbox"] = [change(value) for value in annotation["bbox"]]
    path.write_text(json.dumps(coco))
    return path


def test_the_file_has_what_cvat_requires_and_long_names_come_back(tmp_path):
    mark = Mark("1", 43.0, -69.5, "Weymouth Fore River Channel Entrance Lighted Bell Buoy " * 2)
    marks = [mark, replace(mark, id="2"), replace(mark, id="x" * 80), replace(mark, id="x" * 81, name="")]
    suggestions = CocoSuggestions()
    boxes = {each.id: (10.0 * row, 5.0, 10.0 * row + 4, 9.0) for row, each in enumerate(marks)}
    suggestions.add("00000", Camera(640, 480, 500, 500, 320, 240), marks, boxes)
    suggestions.write(tmp_path)
    coco = json.loads((tmp_path / "coco.json").read_text())
    assert coco.keys() == {"info", "licenses", "images", "annotations", "categories"}
    assert [each["segmentation"] for each in coco["annotations"]] == [[]] * 4
    names = [each["name"] for each in coco["categories"]]
    assert len(set(names)) == 4 and max(map(len, names)) == 64
    assert [each["name"] for each in json.loads((tmp_path / "cvat_labels.json").read_text())] == names
    frame = read_coco(tmp_path / "coco.json", {"00000": {"chart_ids": list(boxes)}})["00000"]
    assert np.array_equal([frame.boxes[row] for row in range(4)], list(boxes.values()))


@pytest.mark.parametrize("index_has_suggestions", [True, False])
def test_uncorrected_boxes_are_not_silently_taken_as_truth(frames, tmp_path, vca, caplog, index_has_suggestions):
    if not index_has_suggestions:
        (frames / "frames.json").write_text((frames / "frames.json").read_text().replace("suggested", "other"))
    for words in (["extract", "--coco", export(frames, tmp_path / "a.json", round), "--out"], ["eval"]):
        caplog.clear()
        vca(*words, frames)
        assert "3 of the 3 labelled frames" in caplog.text and "uncorrected" in caplog.text
    caplog.clear()
    vca("extract", "--coco", export(frames, tmp_path / "b.json", lambda value: value + 2), "--out", frames)
    assert not caplog.text


def test_a_label_that_was_edited_is_not_overwritten(frames, vca, refusal):
    words = ["extract", "--coco", frames / "coco.json", "--out", frames]
    vca(*words)
    (frames / "labels/00001.txt").write_text("0 0.5 0.5 0.1 0.1\n")
    assert "holds labels/00001.txt" in refusal(*words)
    assert (frames / "labels/00001.txt").read_text() == "0 0.5 0.5 0.1 0.1\n"
