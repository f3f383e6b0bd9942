"""Names for the last axis of the detector's arrays, as in `evidence[:, Evidence.REFINER]`.

They are plain numbers and slices, so they index NumPy arrays and torch tensors alike. The trained networks depend on
their order.
"""

from vision_chart_assoc.detection.appearance import TRAITS


class Proposal:
    """A row of the table of rough boxes that the proposer gives."""

    BOX = slice(0, 4)
    """A level box, as `Candidates.describe` defines it."""
    LOGIT = 4
    SURROUNDINGS = slice(5, 8)
    """As in `Evidence`."""
    COLUMNS = 8


class Refinement:
    """The refiner's output for one proposal."""

    BOX = slice(0, 4)
    """As `pyramid.to_patch` encodes it."""
    OFFSET = slice(0, 2)
    LOG_SIZE = slice(2, 4)
    IS_MARK = 4
    BOX_QUALITY = 5
    TRAITS = slice(6, 6 + len(TRAITS))
    COLUMNS = TRAITS.stop


class Evidence:
    """What the networks say about one candidate. Every column is a logit. A craft has only PROPOSER, and zeros."""

    PROPOSER = 0
    """That this is a mark (or a craft), by the proposer."""
    REFINER = 1
    """That this is a mark, by the refiner."""
    IS_MARK = slice(0, 2)
    """PROPOSER and REFINER."""
    BOX_QUALITY = 2
    """The refiner's estimate of the box's IoU with the true one."""
    SCORES = slice(0, 3)
    """The three above."""
    TRAITS = slice(3, 3 + len(TRAITS))
    """That it has each of `appearance.TRAITS`."""
    ON_WATER = TRAITS.stop
    """That there is water just below the box."""
    PART_OF_CRAFT = ON_WATER + 1
    WHOLE_CRAFT = ON_WATER + 2
    SURROUNDINGS = slice(ON_WATER, WHOLE_CRAFT + 1)
    """The three above."""
    COLUMNS = SURROUNDINGS.stop
