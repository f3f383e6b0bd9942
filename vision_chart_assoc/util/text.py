"""Text files as editors and spreadsheets save them."""

import codecs
import logging
from pathlib import Path

from bs4.dammit import UnicodeDammit

from vision_chart_assoc.util.errors import InputError

_log = logging.getLogger(__name__)
_LARGEST_BYTES = 256 * 2**20
_WINDOWS = "windows-1252"
_STRAY_ZEROS = 2
"""More than these near the start mean a binary file."""
_EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def read_text(path: Path) -> str:
    """In the encoding of its byte order mark, or else UTF-8 if it is valid as that, or else Windows-1252."""
    if path.stat().st_size > _LARGEST_BYTES:
        raise InputError(f"{path} is larger than the limit of {_LARGEST_BYTES // 2**20} MB for a text file.")
    data = path.read_bytes()
    if data in _EMPTY:  # The library takes no text for a failure.
        return ""
    decoded = UnicodeDammit(data, user_encodings=["utf-8", _WINDOWS])
    # A logger that loses its power leaves zeros at the end of its file.
    text = (decoded.unicode_markup or "").rstrip("\0")
    if decoded.contains_replacement_characters or text.count("\0", 0, 1024) > _STRAY_ZEROS:
        raise InputError(f"{path} is not text. Save it as UTF-8.")
    if decoded.original_encoding == _WINDOWS:
        _log.info("%s is not UTF-8, and is read as Windows-1252.", path)
    return text
