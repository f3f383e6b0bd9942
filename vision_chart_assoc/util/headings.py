"""What a column's heading says: the quantity, and its unit, hemisphere or reference."""

import itertools
import re
from dataclasses import dataclass
from functools import lru_cache

from anyascii import anyascii

_BRACKETED = re.compile(r"[(\[{]([^)\]}]*)[)\]}]?")
_SPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"[°º˚]", " deg "),
        (r"[µμ]", "u"),
        (r"(?i)(wgs|nad|etrs)[ _-]?(?:19)?(\d\d)", r" \1\2 "),
        (r"(?<=[a-z])(?=[A-Z])", " "),
    )
]
_MOST_WORDS = 8
_LONGEST_HEADING = 120


@dataclass(frozen=True)
class Field:
    """A quantity that a reader looks for."""

    pattern: str
    """For its name, in lower case and with nothing between the words."""
    understood: frozenset[str] = frozenset()
    """The qualifiers that the reader honours: words for a unit, a hemisphere or a reference."""


@lru_cache(maxsize=4096)
def field_key(heading: str) -> str:
    """'Buoy_Name (official)' and 'buoy name' have the same key. It is for text, which has no unit to lose."""
    return "".join(_words(_BRACKETED.sub(" ", heading)))


def qualifiers_of(heading: str, field: Field) -> frozenset[str] | None:
    """None if this is not a heading of the field.

    A word in brackets always qualifies the field, understood or not. One outside them must be understood, since
    `heading_error` is another quantity.
    """
    if len(heading) > _LONGEST_HEADING:
        return None
    outside = _name_qualifiers(_words(_BRACKETED.sub(" ", heading)), field)
    if outside is None:  # The name itself may be in the brackets, as in `Position (Latitude)`.
        return _name_qualifiers(_words(heading), field) if _BRACKETED.search(heading) else None
    return outside.union(*map(unit_words, _BRACKETED.findall(heading)))


def unit_words(text: str) -> frozenset[str]:
    """In '+E, -W' the signs are the words plus and minus. A hyphen between words is not a sign."""
    signed = re.sub(r"(?<!\w)-(?=\s*\w)|(?<=\w)-(?!\w)", " minus ", text.replace("+", " plus "))
    return frozenset(_words(signed))


def _words(text: str) -> list[str]:
    for pattern, spelling in _SPELLINGS:
        text = pattern.sub(spelling, text)
    return re.findall(r"[a-z0-9]+", anyascii(text).lower())


def _name_qualifiers(words: list[str], field: Field) -> frozenset[str] | None:
    name_pattern, qualifier_pattern = _patterns(field)
    if len(words) > _MOST_WORDS or not re.search(field.pattern, "".join(words)):
        return None
    for start, end in itertools.combinations(range(len(words) + 1), 2):
        others = frozenset(words[:start] + words[end:])
        found = name_pattern.fullmatch("".join(words[start:end]))
        if found and others <= field.understood:
            joined = qualifier_pattern.findall(f"{found['before']} {found['after']}")
            return others.union(joined)
    return None


@lru_cache(maxsize=256)
def _patterns(field: Field) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Of the name with qualifiers joined to it, as in `headingtrue`, and of one such qualifier."""
    # A single letter must stand apart, or `yes` would be y, east and south.
    longest_first = sorted((word for word in field.understood if len(word) > 1), key=lambda word: (-len(word), word))
    qualifier = "|".join(map(re.escape, longest_first)) or "(?!)"
    run = f"(?:{qualifier}){{0,3}}"
    return re.compile(f"(?P<before>{run})(?:{field.pattern})(?P<after>{run})"), re.compile(qualifier)
