"""Reading users' files with errors that name them, and writing so that a crash never leaves half a file."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import charset_normalizer
from ruamel.yaml import YAML, YAMLError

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
    """In any of the encodings that editors and spreadsheets save."""
    if path.stat().st_size > _LARGEST_TEXT_BYTES:
        raise InputError(f"{path} is larger than the limit of {_LARGEST_TEXT_BYTES // 2**20} MB for a text file.")
    text = charset_normalizer.from_path(path, threshold=1.0, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise InputError(f"{path} is not text. Save it as UTF-8.")
    return str(text)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        # YAML 1.2, in which a heading of 045 is not octal, and a key that is given twice is an error.
        content = YAML(typ="safe", pure=True).load(read_text(path))
    except (YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {_problem(error)}.") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold 'name: value' lines.")
    return content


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


def _problem(error: Exception) -> str:
    mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
    return f"line {mark.line + 1}: {problem}" if mark else " ".join(str(error).split())
