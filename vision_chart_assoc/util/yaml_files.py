"""The one YAML parser.

It is PyYAML, the only one that `ros2 launch` is sure to have, with three rules of YAML 1.2 in place of those of 1.1: a
bearing of 045 is not octal, `no` and `on` are text, and a key that is given twice is an error.
"""

import codecs
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import write_text

_TAG = "tag:yaml.org,2002:"
_DIGITS = "[0-9][0-9_]*"
_SCALARS = {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": f"[-+]?{_DIGITS}|0o[0-7]+|0x[0-9a-fA-F]+",
    "float": rf"[-+]?({_DIGITS}\.?[0-9_]*|\.{_DIGITS})([eE][-+]?[0-9]+)?|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)",
    "timestamp": "[0-9]{4}-[0-9]{2}-[0-9]{2}",
    "merge": "<<",
}
"""The type of an unquoted value is the first whose pattern it matches, or else text."""
_AS_WINDOWS_1252 = "windows-1252"
_LARGEST_BYTES = 2**20


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {}  # noqa: RUF012

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f'found duplicate key "{key.value}"'
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return node

    def construct_integer(self, node: yaml.ScalarNode) -> int:
        text = node.value.replace("_", "")
        return int(text, 0) if text.startswith(("0o", "0x")) else int(text)


class _Dumper(yaml.SafeDumper):
    """Quotes any text that either version of YAML would read as another type."""


def _as_windows_1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_AS_WINDOWS_1252, _as_windows_1252)
_Loader.add_constructor(f"{_TAG}int", _Loader.construct_integer)
for _name, _pattern in _SCALARS.items():
    for _class in (_Loader, _Dumper):
        _class.add_implicit_resolver(_TAG + _name, re.compile(rf"(?:{_pattern})\Z"), None)


def read_yaml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > _LARGEST_BYTES:
        raise InputError(f"{path} is larger than the limit of {_LARGEST_BYTES // 2**20} MB for a YAML file.")
    # util.text needs a library that launch may lack.
    data = path.read_bytes()
    text = data.decode(json.detect_encoding(data), errors=_AS_WINDOWS_1252)
    if re.search("[\0-\x08\ufffd]", text):
        raise InputError(f"{path} is not text. Save it as UTF-8.")
    text = text.replace(":\xa0", ": ")  # As pasted from a web page.
    # YAML allows tabs anywhere but in the indentation, and PyYAML does not.
    text = re.sub(r"(?<=\S)[ \t]+", lambda gap: gap[0].replace("\t", " "), text)
    try:
        content = yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {_problem(error)}.") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold 'name: value' lines.")
    return content


def write_yaml(path: Path, content: Mapping[str, Any]) -> None:
    write_text(path, yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True))


def _problem(error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"line {error.problem_mark.line + 1}: {error.problem}"
    return " ".join(str(error).split())
