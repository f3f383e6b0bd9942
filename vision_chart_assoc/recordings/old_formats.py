"""Reading this package's messages in the formats that earlier releases recorded.

FORMAT_VERSION is a constant, so it is not in the bytes, and Humble's bags hold no definitions. A format is therefore
known by its length: each adds more bytes than CDR's padding can account for.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import get_types_from_msg
from rosbags.typesys.store import Typestore

from vision_chart_assoc.recordings.types import make, typestore
from vision_chart_assoc.results import PositionSource

UNDECODABLE = (SerdeError, ValueError, IndexError, AssertionError)
_STATUS = "vision_chart_assoc/msg/MarkStatusArray"
_STATUS_1 = "vision_chart_assoc/msg/MarkStatusArrayVersion1"


def deserialise(data: bytes, type_name: str) -> Any:
    """Always in the current format. Raises one of UNDECODABLE if the bytes fit none."""
    try:
        return typestore().deserialize_cdr(data, type_name)
    except UNDECODABLE:
        if type_name not in UPGRADES:
            raise
        return UPGRADES[type_name](data)


def _status_from_version_1(data: bytes) -> Any:
    """It did not say whether it was valid, so it means what its subscribers took it to: valid, and from the GNSS."""
    old: Any = _with_old_types().deserialize_cdr(data, _STATUS_1)
    return make(
        _STATUS,
        header=old.header,
        position_check=old.position_check,
        marks=old.marks,
        valid=True,
        reason="",
        position_source=int(PositionSource.GNSS),
    )


UPGRADES: dict[str, Callable[[bytes], Any]] = {_STATUS: _status_from_version_1}
"""By type: from the bytes of an older format to a current message."""


@cache
def _with_old_types() -> Typestore:
    store = typestore()
    store.register(get_types_from_msg("std_msgs/Header header\nuint8 position_check\nMarkStatus[] marks", _STATUS_1))
    return store
