"""Image and CompressedImage messages to BGR bytes."""

import io
import re
from typing import Any

import cv2
import numpy as np
from PIL import Image

from vision_chart_assoc.diagnostics.findings import invalid
from vision_chart_assoc.sensors.roles import Role

LARGEST_PX = 8192
_SMALLEST_PX = 16
# ROS names a Bayer pattern by its first two rows, and OpenCV by the two after its first row and column.
_BAYER = {
    "rggb": cv2.COLOR_BayerBG2BGR,
    "bggr": cv2.COLOR_BayerRG2BGR,
    "gbrg": cv2.COLOR_BayerGR2BGR,
    "grbg": cv2.COLOR_BayerGB2BGR,
}
_LAYOUTS: dict[str, tuple[int, int | None]] = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
    "uyvy": (2, cv2.COLOR_YUV2BGR_UYVY),
    "yuyv": (2, cv2.COLOR_YUV2BGR_YUYV),
    "nv12": (1, cv2.COLOR_YUV2BGR_NV12),
    "nv21": (1, cv2.COLOR_YUV2BGR_NV21),
    **{f"bayer_{pattern}": (1, code) for pattern, code in _BAYER.items()},
}
"""By encoding, less its bit depth: the channels, and the conversion."""
_OTHER_NAMES = {
    "yuv422": "uyvy",
    "yuv422_yuy2": "yuyv",
    "8uc1": "mono8",
    "8uc3": "bgr8",
    "8uc4": "bgra8",
    "16uc1": "mono16",
}


def decode_image(message: Any) -> np.ndarray:
    """May share its memory with the message."""
    data = np.frombuffer(message.data, np.uint8)
    return _decompress(data, message.format) if hasattr(message, "format") else _unpack(data, message)


def _check_size(width: int, height: int) -> None:
    if not (min(width, height) >= _SMALLEST_PX and max(width, height) <= LARGEST_PX):
        raise invalid(
            Role.IMAGE, f"a frame is {width}x{height}, and each side must be from {_SMALLEST_PX} to {LARGEST_PX}"
        )


def _decompress(data: np.ndarray, format_: str) -> np.ndarray:
    try:
        # Only the header is read here, so that an oversized picture is refused before it is unpacked.
        _check_size(*Image.open(io.BytesIO(data.data)).size)
        image = cv2.imdecode(data, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    except (OSError, ValueError, cv2.error, Image.DecompressionBombError):
        image = None
    if image is None:
        raise invalid(Role.IMAGE, f"a compressed frame of format {format_!r} is damaged, or is not JPEG, PNG or TIFF")
    if pattern := re.match(r"bayer_(rggb|bggr|gbrg|grbg)", format_):
        return cv2.cvtColor(cv2.extractChannel(image, 0), _BAYER[pattern[1]])
    return cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if format_.endswith("compressed rgb8") else image


def _unpack(data: np.ndarray, message: Any) -> np.ndarray:
    width, height = message.width, message.height
    encoding = message.encoding.lower()
    encoding = _OTHER_NAMES.get(encoding, encoding)
    layout = encoding.removesuffix("16").removesuffix("8")
    if layout not in _LAYOUTS:
        raise invalid(Role.IMAGE, f"the encoding {message.encoding!r} is not one of {', '.join(_LAYOUTS)}")
    _check_size(width, height)
    channels, conversion = _LAYOUTS[layout]
    sample_bytes = 2 if encoding.endswith("16") else 1
    planar = layout in ("nv12", "nv21")
    # In YUV, pixels share their chroma in pairs, or in the planar layouts in squares of four.
    is_yuv = planar or layout in ("uyvy", "yuyv")
    if (is_yuv and width % 2) or (planar and height % 2):
        raise invalid(Role.IMAGE, f"a {encoding} frame is {width}x{height}, and must be of an even size")
    rows = height * 3 // 2 if planar else height
    row_bytes = width * channels * sample_bytes
    step = message.step or row_bytes
    if planar and len(data) == step * height:  # Some drivers count the chroma plane into the step.
        step = step * 2 // 3
    if step < row_bytes or len(data) < step * rows:
        raise invalid(
            Role.IMAGE, f"a {width}x{height} {encoding} frame with a step of {step} has only {len(data)} bytes"
        )
    pixels = data[: step * rows].reshape(rows, step)[:, :row_bytes]
    if sample_bytes == 2:
        deep = np.ascontiguousarray(pixels).view(">u2" if message.is_bigendian else "<u2")
        # Ten- and twelve-bit cameras leave the top bits empty.
        spare_bits = max(0, int(deep.max()).bit_length() - 8)
        pixels = (deep >> spare_bits).astype(np.uint8)
    pixels = pixels.reshape(rows, width, channels)
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
