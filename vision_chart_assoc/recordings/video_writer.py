"""Writing an MPEG-4 video."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import replacing

WIDEST_PX = 1920


@contextmanager
def writing_video(path: Path, rate_hz: float) -> Iterator[Callable[[np.ndarray], None]]:
    """Gives a function that takes BGR frames. All are scaled to the size of the first. No frames make no file."""
    writer: cv2.VideoWriter | None = None
    size = (0, 0)

    def write(image: np.ndarray) -> None:
        nonlocal writer, size
        if writer is None:
            height, width = image.shape[:2]
            scale = min(1.0, WIDEST_PX / width)
            size = (round(width * scale / 2) * 2, round(height * scale / 2) * 2)  # The encoder needs even sides.
            writer = cv2.VideoWriter(str(scratch), cv2.VideoWriter.fourcc(*"mp4v"), round(rate_hz, 2), size)
            if not writer.isOpened():
                raise InputError(f"{path} cannot be written: this build of OpenCV has no MPEG-4 encoder.")
        writer.write(image if image.shape[1::-1] == size else cv2.resize(image, size, interpolation=cv2.INTER_AREA))

    with replacing(path) as scratch:
        try:
            yield write
        finally:
            if writer is not None:
                writer.release()
