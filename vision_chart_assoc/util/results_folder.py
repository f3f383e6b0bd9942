"""A folder that a command writes its results into, again and again, and that may hold the user's own files too."""

import hashlib
import json
import logging
import os
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import write_text

_log = logging.getLogger(__name__)
RECORD = ".vca-results.json"
"""The checksum of each file that was written, by its name."""
_MOST_SHOWN = 5


@contextmanager
def results_folder(
    folder: Path,
    names: Collection[str] = (),
    others: Collection[str] = (),
    recognise: Callable[[Path], Iterable[str]] = lambda _: (),
) -> Iterator[Path]:
    """A scratch folder, whose files move into `folder` if the block ends well.

    Only a file that was written in this way, and has not been changed since, is replaced. `names` are those that the
    block will write, for a quick refusal. `others` are results that it may leave out: an earlier one is then removed,
    since it would pass for new. In a folder without a record, `recognise` names the results by their contents.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder for the results.")
    record = _read_record(folder)
    if record is None:
        record = {name: _checksum(folder / name) for name in recognise(folder)}
    _refuse_strangers(folder, [name for name in names if _is_stranger(folder / name, record.get(name))])
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".vca-") as temporary:
        scratch = Path(temporary)
        yield scratch
        files = (file for file in scratch.rglob("*") if file.is_file())
        written = {file.relative_to(scratch).as_posix(): _checksum(file) for file in files}
        _refuse_strangers(
            folder, [name for name in written if _is_stranger(folder / name, record.get(name), written[name])]
        )
        for name in sorted({*names, *others} - written.keys()):
            if _is_stranger(folder / name, record.pop(name, None)):
                _log.warning("%s is not from this run, and is left as it is.", folder / name)
            else:
                (folder / name).unlink(missing_ok=True)
        for name in written:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).replace(folder / name)
        write_text(folder / RECORD, json.dumps({**record, **written}, indent=1) + "\n")


def json_keys(file: Path, first_line: bool = False) -> set[str]:
    """Of the object in a file, to recognise a result by. There are none if it is absent, large or not JSON."""
    try:
        with file.open("rb") as stream:
            content = json.loads(stream.readline(2**24) if first_line else stream.read(2**24))
    except (OSError, ValueError, RecursionError):
        return set()
    return set(content) if isinstance(content, dict) else set()


def _is_stranger(file: Path, *our_checksums: str | None) -> bool:
    if not os.path.lexists(file):
        return False
    return not (any(our_checksums) and file.is_file() and _checksum(file) in our_checksums)


def _refuse_strangers(folder: Path, names: Collection[str]) -> None:
    if names:
        shown = ", ".join(sorted(names)[:_MOST_SHOWN]) + (" and more" if len(names) > _MOST_SHOWN else "")
        raise InputError(
            f"{folder} holds {shown}, which vca has no record of writing, or which was changed since. "
            "Nothing is replaced. Move what is in the way, or give another folder."
        )


def _read_record(folder: Path) -> dict[str, str] | None:
    try:
        return dict(json.loads((folder / RECORD).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def _checksum(file: Path) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        while block := stream.read(2**20):
            digest.update(block)
    return digest.hexdigest()
