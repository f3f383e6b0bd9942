"""Labelling photographs and learning from them. The teachers are stood in for, so nothing is downloaded."""

import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from vision_chart_assoc.datasets.photographs import read_index, read_picture, write_picture
from vision_chart_assoc.detection.proposals import STRIDE, Surface
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.learning.horizon.crop_set import CropSet, rendered_chunks
from vision_chart_assoc.learning.horizon.segmenter import Segmenter, train_segmenter
from vision_chart_assoc.learning.teachers import answers, cutting, labelling
from vision_chart_assoc.learning.teachers.review import read_review
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.panorama import Window
from vision_chart_assoc.simulation.stills.backdrops import cut_backdrop
from vision_chart_assoc.simulation.stills.crops import CLEAR_SHARE, LabelRow, render_crop, render_whole_view
from vision_chart_assoc.simulation.stills.scenery import Scenery
from vision_chart_assoc.util import resources
from vision_chart_assoc.util.yaml_files import read_yaml

SKY, LAND, WATER, HULL, BUOY = (250, 220, 200), (30, 110, 40), (140, 70, 20), (20, 20, 20), (0, 0, 230)
BOAT_BOX, BUOY_BOX = np.array([60, 190, 160, 230]), np.array([400, 200, 420, 240])
HORIZON_ROW = 150
REVIEW = "marks:\n  harbour: [{box: [0.8, 0.6667, 0.84, 0.8], kind: buoy, colours: [red]}]\n"


def harbour():
    image = np.full((300, 500, 3), SKY, np.uint8)
    image[100:HORIZON_ROW] = LAND
    image[100:HORIZON_ROW, ::4, 1] += 40
    image[HORIZON_ROW:] = WATER
    for (left, top, right, bottom), colour in ((BOAT_BOX, HULL), (BUOY_BOX, BUOY)):
        image[top:bottom, left:right] = colour
    return image


@pytest.fixture(autouse=True)
def teachers(monkeypatch):
    """They go by colour alone. Returns the pictures that they were asked about."""
    asked = []

    def features(image):
        asked.append(image)
        patches = cv2.resize(image, None, fx=1 / 14, fy=1 / 14, interpolation=cv2.INTER_NEAREST_EXACT).astype(int)
        is_water, is_sky = (abs(patches - colour).sum(axis=2) < 30 for colour in (WATER, SKY))
        return np.dstack([~is_water & ~is_sky, is_water, is_sky]).astype(np.float16)

    def outlines(image, boxes):
        return np.ones((len(boxes), 8, 8), np.float16)

    monkeypatch.setattr(answers, "patch_features", features)
    monkeypatch.setattr(answers, "find_boats", lambda image: (BOAT_BOX[None] * 1.0, np.array([0.95])))
    monkeypatch.setattr(answers, "outline_logits", outlines)
    monkeypatch.setattr(cutting, "outline_logits", outlines)
    monkeypatch.setattr(labelling, "rendered_probe", lambda path: np.vstack([np.eye(3) * 6, np.zeros(3)]).astype("f4"))
    return asked


@pytest.fixture
def pictures(tmp_path):
    write_picture(tmp_path / "trip/harbour.png", harbour())
    (tmp_path / "trip/review.yaml").write_text(REVIEW)
    return tmp_path / "trip"


@pytest.fixture
def labels(pictures, vca):
    assert "model-labelled" in vca("label", pictures)
    return pictures.with_name("trip_labels")


def test_a_photograph_gets_a_mask_boxes_cut_outs_and_a_sheet(labels):
    (photograph,) = read_index(labels)
    mask = read_picture(photograph.mask_path(labels), cv2.IMREAD_GRAYSCALE)
    assert mask[[50, 125, 170, 210, 280], 100].tolist() == [
        Surface.SKY,
        Surface.FIXED,
        Surface.WATER,
        Surface.CRAFT,
        Surface.WATER,
    ]
    # The teacher's patches are 14 pixels tall, and the edge is finer.
    assert (mask[:, 300] == Surface.WATER).argmax() == pytest.approx(HORIZON_ROW, abs=3)
    assert [each.box for each in photograph.craft] == [BOAT_BOX.tolist()]
    assert photograph.marks[0].box == pytest.approx(BUOY_BOX, abs=0.1)
    sizes = {each.what: read_picture(labels / each.file).shape[:2] for each in photograph.cut_outs}
    assert sizes == {"craft": (40, 100), "mark": (40, 20)}
    assert {path.name for path in (labels / "sheets").iterdir()} == {"photographs_001.png", "cut_outs_001.png"}


def test_a_shore_is_cut_out_above_its_waterline():
    mask = np.full((300, 500), Surface.WATER, np.uint8)
    mask[:100], mask[100:HORIZON_ROW] = Surface.SKY, Surface.FIXED
    shore = cutting.cut_shore(harbour(), mask)
    assert shore.shape == (50, 500, 4) and (shore[..., 0] == LAND[0]).all()


def test_a_second_run_asks_nothing_drops_what_the_review_lists_and_keeps_the_users_files(pictures, teachers, vca):
    write_picture(pictures / "Förde/boat 2.JPG", harbour()[::-1])
    vca("label", pictures, "--out", out := pictures / "labels")
    assert [each.name for each in read_index(out)] == ["Förde/boat 2", "harbour"]
    (out / "images/mine.jpg").write_text("mine")
    (pictures / "review.yaml").write_text(f"{REVIEW}drop: Förde/*\n")
    vca("label", pictures, "--out", out)
    assert len(teachers) == 2
    assert sorted(path.name for path in (out / "images").rglob("*.jpg")) == ["harbour.jpg", "mine.jpg"]


def test_a_damaged_or_tiny_picture_is_named_and_left_out(pictures, vca, caplog):
    (pictures / "cut.jpg").write_bytes(b"")
    (pictures / "._harbour.png").write_bytes(b"resource fork")
    write_picture(pictures / "icon.png", harbour()[:16, :16])
    assert vca("label", pictures).startswith("1 photographs")
    assert "cut.jpg is not a picture" in caplog.text and "icon.png is too small" in caplog.text
    assert "._harbour" not in caplog.text


@pytest.mark.parametrize(
    ("review", "cause"),
    [
        ("drop: [harbor]", "no picture is named harbor"),
        ("dorp: [harbour]", "dorp is not one of"),
        ("marks: {harbour: [{box: [400, 200, 420, 240]}]}", "must be like"),
        ("marks: [harbour]", "under marks"),
        ("drop: harbour", "is left to label"),
    ],
)
def test_a_wrong_review_is_refused_by_cause(pictures, refusal, review, cause):
    (pictures / "review.yaml").write_text(review)
    assert cause in refusal("label", pictures)


def test_folders_that_are_not_what_is_wanted_are_refused(tmp_path, labels, refusal):
    assert "is not a folder with pictures" in refusal("label", tmp_path / "absent")
    train = "train", "horizon", "--out", tmp_path / "m", "--photographs"
    assert "vca label" in refusal(*train, tmp_path)
    later = shutil.copytree(labels, tmp_path / "later")
    (later / "labels.json").write_text(json.dumps({"format_version": 2}))
    assert "this release reads 1" in refusal(*train, later)


def test_the_shipped_review_is_well_formed():
    path = resources.MODELS / "horizon/review.yaml"
    names = [name for each in read_yaml(path).values() for name in each]
    assert sum(map(len, read_review(path, names).marks.values())) > 30


@pytest.mark.parametrize("widths", [0.4, 1, 1.9])
def test_a_backdrops_boxes_and_horizon_follow_its_pixels(labels, widths):
    (photograph,) = read_index(labels)
    window = Window(256, 96, 800, 0, 20, 3)
    things = 0
    for seed in range(5):
        backdrop = cut_backdrop(RandomGenerator(seed), Path(labels), photograph, window, widths)
        assert (backdrop.segmentation[:, 128] == Surface.WATER).argmax() == pytest.approx(20, abs=3)
        for found, colour in ((backdrop.craft, HULL), (backdrop.marks, BUOY)):
            for inside in (box.clip_to_frame(np.array(each.box), 256, 96) for each in found):
                if box.sizes(inside).min() > 3:
                    column, row = box.centres(inside).astype(int)
                    assert backdrop.picture[row, column, ::-1] * 255 == pytest.approx(colour, abs=25)
                    things += 1
    assert things >= 3


def test_marks_are_placed_on_a_photographs_water_and_nowhere_else(labels):
    scenery = Scenery(RandomGenerator(0), [labels])
    window = Window(256, 96, 800, 0, 10, 3)
    stage = scenery.stage(window, real_share=1, widths=1)
    props = [scenery.moor(window, *scenery.any_mark(6), scenery.rng.uniform(2, 80), 6) for _ in range(200)]
    feet = [box.waterlines(box.bounding(each.outline)) for each in stage.paint(props).sightings]
    columns, rows = np.array(feet).clip(0, (255, 95)).astype(int).T
    assert 100 < len(feet) < 200
    assert (stage.backdrop.segmentation[rows, columns] == Surface.WATER).mean() > 0.95


def test_a_photograph_with_unlisted_marks_teaches_only_the_segmenter(pictures, vca):
    (pictures / "review.yaml").write_text("unlisted_marks: [harbour]")
    vca("label", pictures, "--out", out := pictures.with_name("out"))
    scenery, window = Scenery(RandomGenerator(0), [out]), Window(256, 96, 800, 0, 10, 3)
    assert scenery.stage(window, real_share=1, widths=1).backdrop is None
    assert scenery.stage(window, real_share=1, widths=1, marks_matter=False).backdrop is not None


def test_mixed_crops_have_marks_and_the_segmenter_learns_from_mixed_views(tmp_path, labels):
    scenery = Scenery(RandomGenerator(1), [labels])
    crops = [render_crop(scenery) for _ in range(40)]
    assert sum((each.marks[:, LabelRow.SHOWN] >= CLEAR_SHARE).sum() for each in crops if len(each.marks)) > 60
    views = CropSet(rendered_chunks(tmp_path / "views", 16, 0, [labels], render_whole_view))
    images, _, _, shares = views.batch(np.random.default_rng(0), 2)
    assert images.shape[1:3] == tuple(STRIDE * extent for extent in shares.shape[1:3])
    losses = train_segmenter(Segmenter(), views, 14, tmp_path / "segmenter.pt")
    assert losses[-1] < 0.75 * losses[0]
