"""Finding damage inside a JPEG. Most bags have no checksums, and a decoder draws what it can without a word."""

import re

_START = b"\xff\xd8"
_START_OF_SCAN = 0xDA
_END = b"\xff\xd9"
_STRAY_MARKER = re.compile(rb"\xff[^\x00\xff\xd0-\xd7\xc4\xda\xdb\xdd]")
"""In coded data, 0xFF is followed only by zero, a restart, or the tables and the start of a further scan."""
_RUN_BYTES = 256
_STANDARD_TABLE = bytes((0x10, 0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 0x7D))
"""The head of T.81's Huffman table for luminance. With it, no picture is coded as a run of zeros."""


def is_damaged_jpeg(data: bytes) -> bool:
    """False for anything that is not a JPEG, and for a header that the decoder will refuse anyway."""
    if not data.startswith(_START):
        return False
    start = len(_START)
    while data[start : start + 1] == b"\xff" and data[start + 1 : start + 2] != bytes([_START_OF_SCAN]):
        start += 2 + int.from_bytes(data[start + 2 : start + 4], "big")
    if data[start : start + 1] != b"\xff":
        return False
    marker = _STRAY_MARKER.search(data, start)
    if marker and marker.group() != _END:
        return True
    # Some cameras leave out the end marker, and pad the frame.
    coded = data[start : marker.start()].rstrip(b"\xff") if marker else data[start:].rstrip(b"\0\xff")
    return b"\xff" * _RUN_BYTES in coded or (_STANDARD_TABLE in data[:start] and bytes(_RUN_BYTES) in coded)
