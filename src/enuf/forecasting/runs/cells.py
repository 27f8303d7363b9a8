"""Numbers as results are written down: 2k, 10 h, **0.85**, 61.2 ± 0.4, or a list of folds."""

import re
from itertools import zip_longest

import numpy as np

from enuf.base.arrays import Floats
from enuf.base.errors import DataError
from enuf.data.tables.arrow import pa, to_cells
from enuf.data.tables.table import Table

_DIGITS = r"[-+−]?[.,]?\d[\d\s.,'’_]*+(?:[eE][-+]?\d+)?\s*+%?"
_SIZE = re.compile(
    rf"[~≈]?({_DIGITS})(?:([kKMBGT]|thousand|million|billion)\b)?[\s-]*+([^\W\d_]*)"
    r"\s*(?:\(.*\))?|[^\W\d_]+ \((.*)\)"
)
_SCORE = re.compile(rf"(?:tensor\(|np\.float\d+\()?({_DIGITS})\s*(?:(?:±|\+/?-|\(|, \w+=).*|\))?")
_GAP = re.compile(r"[-–—?]*|n/?a|#n/a|nan|null|none|tbd|todo|pending|running|failed|oom", re.I)
_MARKS = " \t*`▲▼↑↓†"
MULTIPLES = {"k": 1e3, "m": 1e6, "b": 1e9, "g": 1e9, "t": 1e12}
MULTIPLES |= {"thousand": 1e3, "million": 1e6, "billion": 1e9}


def written(table: Table, name: str) -> list[str]:
    """Each cell without emphasis, and "" for a gap."""
    texts = (text.strip(_MARKS) for text in table.texts(name))
    return ["" if _GAP.fullmatch(text) else text for text in texts]


def looks_like_size(text: str) -> bool:
    return bool(_SIZE.fullmatch(text))


def mostly_numbers(table: Table, name: str) -> bool:
    """Whether a column is meant to hold numbers, though a cell or two may be mistyped."""
    if not table.is_flat(name):
        return _lists(table, name) is not None
    if _is_typed(table, name):
        return not np.isnan(table.numbers(name)).all()
    texts = [text for text in written(table, name) if text]
    numbers = [
        text
        for text in texts
        if (_SCORE.fullmatch(text) or _SIZE.fullmatch(text))
        and not re.search(r"\d\.\d\d?\.\d", text)  # a version or a date
    ]
    return 2 * len(numbers) > len(texts)


def has_percent_signs(table: Table, name: str) -> bool:
    is_text = table.is_flat(name) and not _is_typed(table, name)
    return is_text and any(re.match(r"[^(]*%", it) for it in table.texts(name))


def read_sizes(table: Table, name: str) -> tuple[Floats, str]:
    """The numbers, and the unit that follows them, if any."""
    if _is_typed(table, name):
        return table.numbers(name), ""
    digits, multiples, unit = [], [], ""
    for row, text in enumerate(written(table, name)):
        found = _SIZE.fullmatch(text)
        if found and found[4]:  # all (12,500)
            found = _SIZE.fullmatch(found[4])
        number, multiple, own = found.group(1, 2, 3) if found and found[1] else (text, "", "")
        if own and unit and own.rstrip("s") != unit.rstrip("s"):
            raise DataError(
                f"{table.place(row)}, column {name!r}: {text!r} is not in {unit}, like the rest"
            )
        unit = max(unit, own, key=len)
        digits.append(number)
        multiples.append(MULTIPLES[multiple.lower()] if multiple else 1)
    # Beside 1.5k, 1,000 is still a thousand, so each kind of cell is read apart.
    plain = np.array(multiples) == 1
    whole = _numbers(table, name, np.where(plain, digits, "").tolist(), whole=True)
    scaled = _numbers(table, name, np.where(plain, "", digits).tolist()).clip(-1e18, 1e18)
    return np.where(plain, whole, (scaled * multiples).round()), unit


def read_scores(table: Table, name: str) -> Floats:
    """A row for each run, and a column for each repeat that its cell holds."""
    if not table.is_flat(name):
        if (lists := _lists(table, name)) is None:
            raise DataError(f"{table.name}: column {name!r} does not hold numbers")
        return lists
    if _is_typed(table, name):
        return table.numbers(name)[:, None]
    texts = [found[1] if (found := _SCORE.fullmatch(it)) else it for it in written(table, name)]
    infinite = [it.lower().lstrip("+-") in ("inf", "infinity") for it in texts]
    return np.where(infinite, np.inf, _numbers(table, name, texts))[:, None]


def _is_typed(table: Table, name: str) -> bool:
    kind = table.cells[name].type
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def _numbers(table: Table, name: str, texts: list[str], *, whole: bool = False) -> Floats:
    if not any(texts):
        return np.full(table.rows, np.nan)
    return table.with_column(name, to_cells(texts)).numbers(name, whole=whole)


def _lists(table: Table, name: str) -> Floats | None:
    try:
        lists = [cell or [] for cell in table.cells[name].to_pylist()]
        folds = np.array(list(zip_longest(*lists)), float).T
    except (TypeError, ValueError):
        return None
    return folds if folds.ndim == 2 else None
