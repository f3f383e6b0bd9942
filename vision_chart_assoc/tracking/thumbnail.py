"""A frame, small and grey."""

import cv2
import numpy as np


def thumbnail(image: np.ndarray, columns: int) -> np.ndarray:
    height, width = image.shape[:2]
    size = columns, max(1, round(columns * height / width))
    # Sixteen pixels each are enough to average the noise away, and the cost is then the same for any camera.
    sampled = cv2.resize(image, (4 * size[0], 4 * size[1]), interpolation=cv2.INTER_NEAREST)
    grey = cv2.resize(cv2.cvtColor(sampled, cv2.COLOR_BGR2GRAY), size, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1.0)
