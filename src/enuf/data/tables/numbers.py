"""Numbers as people type them: decimal commas, thousands separators and percentages."""

import math
import re
import unicodedata
from collections.abc import Sequence

_NO_NUMBER = ("nan", "na", "n/a", "#n/a", "null")  # as NumPy, R, Excel and SQL write a gap
_SPACES = "[ '\u2019_]"
_FORMS = {
    mark: re.compile(
        rf"(?P<whole>[-+]?(?:\d*|[1-9]\d{{0,2}}(?:(?:[{other}]|{_SPACES})\d{{2,3}})*"
        rf"(?:[{other}]|{_SPACES})\d{{3}}))(?:[{mark}](?P<part>\d*))?"
        r"(?P<power>e[-+]?\d{1,3})?\s*(?P<percent>%)?",
        re.IGNORECASE,
    )
    for mark, other in (".,", ",.")
}


class UnreadableError(ValueError):
    def __init__(self, place: int, message: str) -> None:
        super().__init__(message)
        self.place = place


def parse_numbers(texts: Sequence[str], whole: bool, usual: str | None) -> list[float]:
    """Read texts that share one decimal mark. `usual` settles it where nothing else does."""
    readings = {mark: [_parse(text, mark) for text in texts] for mark in ".,"}
    complete = {
        mark: [number for number in numbers if number is not None]
        for mark, numbers in readings.items()
        if None not in numbers
    }
    if not complete:
        place = max(numbers.index(None) for numbers in readings.values())
        alone = any(numbers[place] is not None for numbers in readings.values())
        cause = "has another decimal mark than the rows above" if alone else "is not a number"
        raise UnreadableError(place, f"{texts[place][:40]!r} {cause}")
    percent = [text.endswith("%") for text in texts]
    numbers = next(iter(complete.values()))
    for place, number in enumerate(numbers):
        if any(percent) and not percent[place] and abs(number) > 1:
            raise UnreadableError(place, f"{texts[place]!r} has no % sign, but other rows do")
    if len(complete) == 1 or complete["."] == complete[","]:
        return numbers
    if whole:  # the larger reading takes the mark for a thousands separator
        return max(complete.values(), key=_size)
    if any(percent):
        return min(complete.values(), key=_size)
    place = next(at for at, number in enumerate(complete[","]) if abs(number - numbers[at]) > 0)
    if usual and usual in texts[place]:
        return complete[usual]
    raise UnreadableError(
        place,
        f"{texts[place]!r} could be {numbers[place]:g} or {complete[','][place]:g}; "
        "write it without a thousands separator, or with another number of decimals",
    )


def _size(numbers: list[float]) -> float:
    return sum(abs(number) for number in numbers if not math.isnan(number))


def _parse(text: str, mark: str) -> float | None:
    if text.lower() in _NO_NUMBER:
        return math.nan
    found = _FORMS[mark].fullmatch(unicodedata.normalize("NFKC", text).replace("\u2212", "-"))
    if not found:
        return None
    whole = re.sub(r"[^-\d]", "", found["whole"])
    try:
        number = float(f"{whole}.{found['part'] or ''}{found['power'] or ''}")
    except ValueError:  # no digit at all
        return None
    if math.isinf(number):
        return None
    return number / 100 if found["percent"] else number
