"""Weka's ARFF, dense or sparse. SciPy's reader refuses string attributes and sparse rows, and drops line numbers."""

import re

from patternmine.data.cells import Cells, Sheet, unique_names
from patternmine.runtime.errors import DataError

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.I)
_CELL = re.compile(rf"\s*+({_QUOTED}|[^,]*+)\s*+,")
_SPARSE_CELL = re.compile(rf"\s*+(\d++)\s++({_QUOTED}|[^,]*+)\s*+,")


def read_arff(name: str, data: bytes) -> Sheet:
    names: list[str] = []
    defaults: list[str] = []
    rows: list[list[str]] = []
    in_data = False
    for line, text in enumerate(map(str.strip, data.decode().split("\n")), 1):
        if not text or text.startswith("%"):
            continue
        if not in_data:
            in_data = text.lower().startswith("@data")
            if attribute := _ATTRIBUTE.match(text):
                names.append(_unquote(attribute[1]))
                defaults.append(_split(attribute[2].strip("{} \t"))[0] if attribute[2].startswith("{") else "0")
            continue
        rows.append(_sparse(text, defaults) if text.startswith("{") else _split(text.removesuffix(",")))
        if len(rows[-1]) != len(names):
            raise DataError(f"{name}, line {line:,}: the row does not fit the {len(names)} attributes declared.")
    if not in_data or not names:
        raise DataError(f"{name} looks like ARFF but has no @attribute or no @data line.")
    columns = {title: Cells.from_texts([row[at] for row in rows]) for at, title in enumerate(unique_names(names))}
    return Sheet(name, columns, len(rows))


def _unquote(text: str) -> str:
    text = text.strip()
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(_QUOTED, text) else text


def _split(text: str) -> list[str]:
    return [_unquote(cell) for cell in _CELL.findall(text + ",")]


def _sparse(text: str, defaults: list[str]) -> list[str]:
    given = {int(at): _unquote(cell) for at, cell in _SPARSE_CELL.findall(text.strip("{}") + ",")}
    return (
        [given.get(at, default) for at, default in enumerate(defaults)] if max(given, default=0) < len(defaults) else []
    )
