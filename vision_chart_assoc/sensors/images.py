"""Image and CompressedImage messages to BGR bytes."""

import io
import re
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image

from vision_chart_assoc.diagnostics.findings import invalid
from vision_chart_assoc.sensors.roles import Role

LARGEST_PX = 8192
SMALLEST_PX = 16
_ROW_ALIGNMENTS = (2, 4, 8, 16, 32, 64, 128)
"""Hardware pads a buffer's height to a multiple of one of these."""
_PAGE_BYTES = 4096
_OUTLIER_PERCENT = 0.5
_SAMPLED_ROWS = 64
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


class Frame(NamedTuple):
    image: np.ndarray
    samples: np.ndarray
    """As the sensor gave them, at their full depth."""


def decode_image(message: Any) -> np.ndarray:
    """May share its memory with the message."""
    return decode_frame(message).image


def decode_frame(message: Any) -> Frame:
    data = np.frombuffer(message.data, np.uint8)
    return _decompress(data, message.format) if hasattr(message, "format") else _unpack(data, message)


def _check_size(width: int, height: int) -> None:
    if not (min(width, height) >= SMALLEST_PX and max(width, height) <= LARGEST_PX):
        raise invalid(
            Role.IMAGE, f"a frame is {width}x{height}, and each side must be from {SMALLEST_PX} to {LARGEST_PX}"
        )


def _decompress(data: np.ndarray, format_: str) -> Frame:
    try:
        # Only the header is read here, so that an oversized picture is refused before it is unpacked.
        _check_size(*Image.open(io.BytesIO(data.data)).size)
        samples = cv2.imdecode(data, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION)
    except (OSError, ValueError, cv2.error, Image.DecompressionBombError):
        samples = None
    if samples is None:
        raise invalid(Role.IMAGE, f"a compressed frame of format {format_!r} is damaged, or is not JPEG, PNG or TIFF")
    if samples.dtype not in (np.uint8, np.uint16):
        raise invalid(Role.IMAGE, f"a compressed frame holds {samples.dtype} values, and must have 8 or 16 bits")
    pattern = re.match(r"bayer_(rggb|bggr|gbrg|grbg)", format_)
    image = _to_8_bits(samples, is_grey=samples.ndim == 2 and not pattern)
    if pattern:
        image = cv2.cvtColor(cv2.extractChannel(image, 0), _BAYER[pattern[1]])
    elif image.ndim == 2:
        image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
    elif format_.endswith(("compressed rgb8", "compressed rgb16")):
        image = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return Frame(image, samples)


def _unpack(data: np.ndarray, message: Any) -> Frame:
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
    samples = _rows(data, message, width * channels * sample_bytes, planar)
    if sample_bytes == 2:
        samples = np.ascontiguousarray(samples).view(">u2" if message.is_bigendian else "<u2")
    pixels = _to_8_bits(samples, is_grey=layout == "mono").reshape(-1, width, channels)
    return Frame(pixels if conversion is None else cv2.cvtColor(pixels, conversion), samples)


def _rows(data: np.ndarray, message: Any, row_bytes: int, planar: bool) -> np.ndarray:
    """The rows of bytes, without their padding. A planar frame has half as many again, for its chroma."""
    height = message.height
    step = message.step or row_bytes
    if planar and len(data) == step * height:  # Some drivers count the chroma plane into the step.
        step = step * 2 // 3
    planes = 1.5 if planar else 1
    frame = f"a {message.width}x{height} {message.encoding} frame with a step of {step}"
    needed = int(step * height * planes)
    if step < row_bytes or len(data) < needed:
        raise invalid(Role.IMAGE, f"{frame} has only {len(data)} bytes")
    padded_heights = (-(-height // each) * each for each in _ROW_ALIGNMENTS)
    buffer_height = next((each for each in padded_heights if step * each * planes == len(data)), height)
    surplus = len(data) - int(step * buffer_height * planes)
    fills_a_page = len(data) % _PAGE_BYTES == 0 and surplus < min(_PAGE_BYTES, needed / 100)
    # With a byte to spare for every row, the rows may be longer than the step says, and would be read sheared.
    if surplus >= height and not fills_a_page:
        raise invalid(
            Role.IMAGE,
            f"{frame} has {len(data)} bytes, not {needed}: its rows seem to be padded, and the step must count that",
        )
    buffer = data[: len(data) // step * step].reshape(-1, step)[:, :row_bytes]
    if planar:
        return np.vstack([buffer[:height], buffer[buffer_height : buffer_height + height // 2]])
    return buffer[:height]


def _to_8_bits(deep: np.ndarray, is_grey: bool) -> np.ndarray:
    """Ten- and twelve-bit cameras leave the top bits empty. A thermal camera's values all lie far above zero."""
    if deep.itemsize == 1:
        return deep
    spare_bits = max(0, int(deep.max()).bit_length() - 8)
    if is_grey:
        sample = deep[:: max(1, len(deep) // _SAMPLED_ROWS)]
        low, high = np.percentile(sample, (_OUTLIER_PERCENT, 100 - _OUTLIER_PERCENT)).tolist()
        if spare_bits and low > high / 2:
            # One count is never more than one grey level, so that the noise of a covered lens stays faint.
            gain = 255 / max(high - low, 255)
            unused_levels = 255 - (high - low) * gain
            darkest = unused_levels * low / 2**spare_bits / 255
            counts = deep.astype(np.uint16, copy=False)  # In this machine's byte order.
            return cv2.addWeighted(counts, gain, counts, 0, darkest - low * gain, dtype=cv2.CV_8U)
    return (deep >> spare_bits).astype(np.uint8)
