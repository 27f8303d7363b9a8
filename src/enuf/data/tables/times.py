"""Dates and times as people write them."""

from contextlib import suppress

import numpy as np

from enuf.base.arrays import Floats
from enuf.data.tables.arrow import Texts, matches, pa, pc, to_numpy

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ZONES = {"bst": 1, "cet": 1, "cest": 2, "jst": 9, "est": -5, "edt": -4, "cst": -6, "cdt": -5}
_ZONES |= {"mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_CLOCK = (
    r"(?:t|:|,? +(?:at )?)(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:\.\d+)?))?"
    rf"(?: ?(?P<half>[ap])\.?m\.?)?(?: ?(?P<zone>z|utc|gmt|{'|'.join(_ZONES)}))?"
    r"(?: ?(?P<ahead>[-+]\d\d):?(?P<minutes>\d\d)?)?"
)
_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* "
_NAME = rf"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_MONTH, _DAY, _YEAR = r"(?P<month>\d\d?)", r"(?P<day>\d\d?)", r"(?P<year>\d{4}|\d\d)"
_NTH = rf"{_DAY}(?:st|nd|rd|th|\.)?"

_UNMISTAKABLE = [
    rf"(?P<year>\d{{4}})[-/.年] ?{_MONTH}[-/.月] ?{_DAY}日?",
    r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)(?P<day>)",
    rf"{_DAY}\. ?{_MONTH}\. ?(?P<year>\d{{4}})",
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
    rf"{_NAME}[ -]{_NTH},?[ -]{_YEAR}",
    rf"{_NTH}[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
    rf"{_NAME}[ -](?P<year>\d{{4}})(?P<day>)",
]
_ORDERS = [
    rf"{_DAY}[-/]{_MONTH}[-/]{_YEAR}",
    rf"{_MONTH}[-/]{_DAY}[-/]{_YEAR}",
    rf"(?P<year>\d\d)-{_MONTH}-(?P<day>\d\d)",
]


def parse_times(texts: Texts) -> list[Floats]:
    """Seconds since 1970, once for each order of day and month that makes every text a date."""
    if not len(texts) or not matches(texts, r"\d\D+\d|\pL\D*\d{4}").all():
        return []
    for zone in None, "UTC":
        with suppress(pa.ArrowInvalid):
            return [to_numpy(texts.cast(pa.timestamp("us", zone)).cast(pa.int64())) / 1e6]
    texts = pc.utf8_lower(pc.utf8_normalize(texts, "NFKD"))
    dates = pc.replace_substring_regex(texts, f"{_WEEKDAY}|{_CLOCK}", "")
    dates = pc.dictionary_encode(pc.replace_substring_regex(dates, " +", " "))
    sure = np.fmax.reduce([_midnights(dates.dictionary, form) for form in _UNMISTAKABLE])
    readings = [np.fmax(sure, _midnights(dates.dictionary, form)) for form in _ORDERS]
    whole = {each.tobytes(): each for each in readings if not np.isnan(each).any()}
    return [each[to_numpy(dates.indices)] + _since_midnight(texts) for each in whole.values()]


def _midnights(dates: Texts, form: str) -> Floats:
    """NaN where a date has another form, or is not in the calendar."""
    parts = pc.extract_regex(dates, f"^{form}$")
    year, month, day = (pc.struct_field(parts, name) for name in ("year", "month", "day"))
    named = pc.index_in(month, value_set=pa.array(_MONTHS, month.type))
    years, days = _numbers(year), _numbers(day, 1)
    months = to_numpy(named.fill_null(0)) + _numbers(pc.if_else(named.is_null(), month, "1")) - 1
    years = years + np.select([years < 69, years < 100], [2000, 1900])  # as POSIX has it
    first = ((years - 1970) * 12 + months).astype(np.int64).astype("datetime64[M]")
    date = first + (days - 1).astype(np.int64).astype("timedelta64[D]")
    real = (months >= 0) & (months < 12) & (date.astype("datetime64[M]") == first)
    return np.where(real, date.astype("datetime64[s]").astype(np.float64), np.nan)


def _since_midnight(texts: Texts) -> Floats:
    hour, minute, second, half, zone, ahead, minutes = pc.extract_regex(texts, _CLOCK).flatten()
    hours = _numbers(hour)
    hours = np.where(matches(half, "."), hours % 12 + 12 * matches(half, "p"), hours)
    place = pc.index_in(zone, value_set=pa.array(list(_ZONES), zone.type)).fill_null(-1)
    hours -= np.array([*_ZONES.values(), 0])[to_numpy(place)]
    hours -= _numbers(ahead) + np.copysign(_numbers(minutes) / 60, _numbers(ahead))
    return 3600 * hours + 60 * _numbers(minute) + _numbers(second)


def _numbers(texts: Texts, default: int = 0) -> Floats:
    filled = pc.if_else(pc.equal(texts, ""), None, texts)
    return to_numpy(filled.cast(pa.float64()).fill_null(default))
