"""Numbers as people write them: decimal commas, thousands separators, currencies and units."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from enuf.base.arrays import Array, Floats
from enuf.data.tables.arrow import SAMPLE, Texts, matches, pa, pc, to_numpy, to_texts
from enuf.data.tables.gaps import are_gaps

_MANY = 20
"""With no more distinct values than this, a column loses little by being taken for categories."""
_STRAY_WORDS = 3
_STRAY_SHARE = 0.2
_OTHER_MARK = {".": ",", ",": "."}
_FACTORS = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9}
_DIGITS = r"[-+]?(?:\B[.,])?\d(?:[\d.,'’_ ]*[\d.,])?(?:[eE][-+]?\d{1,3})?"
_PARTS = (
    r"^(?P<bracket>\()?(?:[<>≤≥~≈]=? ?)?(?P<sign>[-+])?"
    r"(?P<currency>[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|Rs\.?|kr\.?)? ?"
    r"0(?P<factor>[kKMB]\b)?\+? ?"
    r"(?P<unit>[%°\p{Sc}\p{L}][\p{L}\p{M}\p{Sc}/. ]{0,11}[23]?)?\)?$"
)
_FORMS = {
    mark: rf"^[-+]?((\d+|[1-9]\d{{0,2}}([{other} '’_]\d{{2,3}})*[{other} '’_]\d{{3}})"
    rf"([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d{{1,3}})?$"
    for mark, other in _OTHER_MARK.items()
}
_PADDED = r"^0\d+$"
_CODE = r"^\pL\S*\d"
_NO_UNIT = r"(?i)^([a-f]|st|nd|rd|th|[ap]\.?m\.?)$"  # seats, ranks and hours


class UnreadableError(ValueError):
    def __init__(self, place: int, message: str) -> None:
        super().__init__(message)
        self.place = place


def plain_numbers(cells: Any) -> Floats | None:
    """The quick way, for text in which every cell is a gap or a number as programs write it."""
    try:
        for some in cells[:SAMPLE], cells:  # a cast that fails is slow
            numbers = to_numpy(pc.if_else(are_gaps(some), None, some).cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    settled = matches(cells[:SAMPLE], r"\.(\d\d?|\d{4,})$|^-?0\.").any()
    if not settled and pc.any(pc.match_substring(cells, ".")).as_py():
        return None
    padded = matches(cells.filter(pc.starts_with(cells, "0")), _PADDED).any()
    return None if padded or np.isinf(numbers).any() or np.isnan(numbers).all() else numbers


@dataclass(frozen=True)
class Numerals:
    """The distinct texts of a column, each taken apart."""

    texts: Texts
    digits: Texts
    """With their separators. Null where the text has not the shape of a number."""
    factors: Floats
    units: Texts

    @classmethod
    def of(cls, texts: Texts) -> Self:
        if not matches(texts, r"[^-\d.,]").any():
            return cls(texts, texts, np.ones(len(texts)), pa.repeat("", len(texts)))
        plain = _in_ascii(texts)
        # What stands around the digits is the same in most cells, so it is taken apart once.
        shapes = pc.dictionary_encode(
            pc.replace_substring_regex(plain, _DIGITS, "0", max_replacements=1)
        )
        bracket, sign, currency, factor, unit = pc.extract_regex(
            shapes.dictionary, _PARTS
        ).flatten()
        place = pc.index_in(factor, value_set=pa.array(list(_FACTORS))).fill_null(-1)
        factors = np.array([*_FACTORS.values(), 1])[to_numpy(place)]
        factors[matches(sign, "-") | matches(bracket, ".")] *= -1  # accountants write (12)
        units = pc.if_else(pc.equal(unit, ""), currency, unit).fill_null("")
        units = pc.replace_substring_regex(units, r"(\pL\pL)s$", r"\1")
        shape = to_numpy(shapes.indices)
        fitting = pc.if_else(unit.is_valid().take(shape), plain, None)
        [digits] = pc.extract_regex(fitting, f"(?P<digits>{_DIGITS})").flatten()
        return cls(texts, digits, factors[shape], units.take(shape))

    def are_numbers(self) -> bool:
        """Whether these are meant as numbers, and not as names, codes or a few categories."""
        count, units = np.count_nonzero(self._numeric), self._units
        if not count or matches(self.texts, _PADDED).any():
            return False
        if len(units) > 1 and (count <= _MANY or len(units) > 4 or matches(units, _NO_UNIT).any()):
            return False
        strays = self.texts.filter(self._strays)
        few = count > _MANY and len(strays) <= _STRAY_SHARE * count
        return not len(strays) or bool(few and not matches(strays, _CODE).any())

    def mark(self, usual: str | None, known: str | None = None, whole: bool = False) -> str:
        """The decimal mark: the one that the texts show, or else `known`, or else the likely one.

        `usual` is that of the table. Only a text such as 1,234 can be read with either mark.
        """
        points, commas = (np.count_nonzero(self._fits[mark]) for mark in ".,")
        if points != commas:
            return "." if points > commas else ","
        either = self._fits["."] & self._fits[","]
        marked = either & matches(self.digits, "[.,]")
        if known or not marked.any():
            return known or usual or "."
        text = self.texts[int(marked.argmax())].as_py()
        seen = "," if "," in text else "."
        # Decimals of fixed width would not stand beside 250, 731 and 980.
        hundreds = np.count_nonzero(matches(self.digits, r"^-?\d{3}$"))
        if whole or hundreds >= 3:
            return _OTHER_MARK[seen]
        if seen == usual or self._percent.any():
            return seen
        if matches(self._units, r"\p{Sc}").any() or (usual and marked.sum() > _MANY):
            return _OTHER_MARK[seen]
        point, comma = (self.read(mark)[marked.argmax()] for mark in ".,")
        raise UnreadableError(
            int(marked.argmax()),
            f"{text!r} could be {point:g} or {comma:g}; "
            "write it without a thousands separator, or with another number of decimals",
        )

    def read(self, mark: str) -> Floats:
        """Each text's number, or NaN. Where `mark` makes no sense of a text, the other may."""
        other, numbers = _OTHER_MARK[mark], np.full(len(self.texts), np.nan)
        for each, fits in (mark, self._fits[mark]), (other, self._fits[other] & ~self._fits[mark]):
            digits = self.digits.filter(fits)
            for separator in f"{_OTHER_MARK[each]} '’_":
                digits = pc.replace_substring(digits, separator, "")
            numbers[fits] = to_numpy(pc.replace_substring(digits, ",", ".").cast(pa.float64()))
        with np.errstate(over="ignore"):
            return np.asarray(numbers * self.factors / np.where(self._percent, 100, 1))

    def checked(self, mark: str) -> Floats:
        """Each text's number, or NaN for a gap. Anything else is refused."""
        numbers, percent = self.read(mark), self._percent
        first = self._units[0].as_py() if len(self._units) else ""
        unlike = ~to_numpy(pc.is_in(pc.utf8_lower(self.units), value_set=pa.array(["", first])))
        for wrong, cause in [
            (self._strays | np.isinf(numbers), "is not a number"),
            (self._numeric & ~self._fits[mark], "has another decimal mark than other rows"),
            (self._numeric & unlike, f"is not in {first}, but other rows are"),
            (percent.any() & ~percent & (abs(numbers) > 1), "has no % sign, but other rows do"),
        ]:
            if wrong.any():
                place = int(wrong.argmax())
                raise UnreadableError(place, f"{self.texts[place].as_py()[:40]!r} {cause}")
        return numbers

    @cached_property
    def _fits(self) -> dict[str, Array]:
        return {mark: matches(self.digits, form) for mark, form in _FORMS.items()}

    @cached_property
    def _numeric(self) -> Array:
        return np.logical_or(*self._fits.values())

    @cached_property
    def _percent(self) -> Array:
        return to_numpy(pc.equal(self.units, "%"))

    @cached_property
    def _units(self) -> Texts:
        units = pc.unique(pc.utf8_lower(self.units.filter(self._numeric)))
        return units.filter(pc.not_equal(units, ""))

    @cached_property
    def _strays(self) -> Array:
        """Neither numbers nor gaps. Among many numbers, a word such as "refused" is a gap."""
        strays = ~self._numeric
        strays[strays] = ~are_gaps(self.texts.filter(strays))
        words = strays & ~matches(self.texts, r"\d") if strays.any() else strays
        few = np.count_nonzero(words) <= _STRAY_WORDS and np.count_nonzero(self._numeric) > _MANY
        letter = self._numeric & matches(self.units, "^[A-Za-z]$")  # on a few, a slip of the hand
        return np.asarray(strays & ~(words & few) | letter & (2 * letter.sum() < len(letter)))


def _in_ascii(texts: Texts) -> Texts:
    """With plain digits, spaces and minus signs."""
    if pc.all(pc.string_is_ascii(texts)).as_py():
        return texts
    if matches(texts, r"[^\P{Nd}0-9]").any():
        plain = [re.sub(r"\d", lambda digit: str(int(digit[0])), it) for it in texts.to_pylist()]
        texts = to_texts(pa.array(plain))
    return pc.replace_substring(pc.utf8_normalize(texts, "NFKD"), "\u2212", "-")
