"""Writing so that a crash never leaves half a file, and no input is lost."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from vision_chart_assoc.util.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path with the same suffix, which takes the place of `path` if the block ends well and wrote it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.stem}.{os.getpid()}{path.suffix}")
    try:
        yield scratch
        if scratch.exists():
            scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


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
