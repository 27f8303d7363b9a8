"""How programs and people write that a value is missing."""

from enuf.base.arrays import Array
from enuf.data.tables.arrow import Texts, pa, pc, to_numpy

EXCEL_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
WRITTEN_BY_PROGRAMS = ("NA", "NaN", "nan", "<NA>", "NULL", "null", "\\N", *EXCEL_ERRORS)
_WORDS = ("na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil", "missing", "unknown", "inf")
_GAPS = pa.array(
    [
        *WRITTEN_BY_PROGRAMS,
        *(spelt(word) for word in _WORDS for spelt in (str.lower, str.upper, str.title)),
        *("", "NaT", "-inf", "-Inf", "?", ".", "-", "--", "\u2013", "\u2014"),
    ]
)


def are_gaps(texts: Texts) -> Array:
    """Which texts stand for no value, in a column of numbers or dates."""
    return to_numpy(pc.is_in(texts, value_set=_GAPS.cast(texts.type)))
