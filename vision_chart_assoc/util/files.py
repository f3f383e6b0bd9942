"""Reading users' files with errors that name them, and writing so that a crash never leaves half a file."""

import codecs
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vision_chart_assoc.util.errors import InputError

_LARGEST_TEXT_BYTES = 256 * 2**20


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path with the same suffix, which takes the place of `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.stem}.{os.getpid()}{path.suffix}")
    try:
        yield scratch
        if scratch.exists():
            scratch.replace(path)
        else:  # The block had nothing to write, and an older file would pass for its result.
            path.unlink(missing_ok=True)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def read_text(path: Path) -> str:
    """UTF-8, UTF-16 or Windows-1252: the encodings that editors and spreadsheets save."""
    if path.stat().st_size > _LARGEST_TEXT_BYTES:
        raise InputError(f"{path} is larger than the limit of {_LARGEST_TEXT_BYTES // 2**20} MB for a text file.")
    # With the standard library alone, since `ros2 launch` reads the config in the system's Python.
    data = path.read_bytes()
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ["utf-16"] if is_utf16 else ["utf-8-sig", "cp1252"]:
        with suppress(UnicodeDecodeError):
            return data.decode(encoding)
    raise InputError(f"{path} is not text. Save it as UTF-8.")


def refuse_taken(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists. Give another name, or delete it.")


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A path for the block to make a folder at, which becomes `path` if the block ends well."""
    refuse_taken(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as scratch:
        made = Path(scratch) / path.absolute().name
        yield made
        if path.exists():
            path.rmdir()
        made.replace(path)


def refuse_to_overwrite(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """An existing file that is an input, or is inside an input folder, is never replaced."""
    sources = [each.resolve() for each in inputs]
    for output in outputs:
        if output.exists() and any(output.resolve().is_relative_to(source) for source in sources):
            raise InputError(f"{output} is one of the inputs. Give another place for the output.")
