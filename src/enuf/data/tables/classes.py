"""Which spellings of a label are one class, and which are no label at all."""

import numpy as np

from enuf.base.arrays import Array, Integers
from enuf.data.tables.arrow import Texts, matches, pa, pc, places_in, to_numpy
from enuf.data.tables.gaps import WRITTEN_BY_PROGRAMS

_TRUTHS = dict.fromkeys(("yes", "y", "true", "t", "1"), "1")
_TRUTHS |= dict.fromkeys(("no", "n", "false", "f", "0"), "0")
_INITIALS = [{"y", "n"}, {"t", "f"}, {"m", "f"}]
_REGIONS = r"(?i)^(EU|EUR|EMEA|APAC|APJ|LATAM|LAC|SA|AF|AS|OC|Europe|Asia)$"
_MANY_CODES = 8


def class_names(texts: Texts, counts: Integers) -> Texts:
    """For each distinct label, the commonest spelling of its class, or "" if it is a gap."""
    texts = pc.if_else(_are_gaps(texts), "", texts)
    keys = to_numpy(pc.dictionary_encode(_keys(texts)).indices)
    order = np.lexsort((-counts, keys))
    return texts.take(order[np.searchsorted(keys[order], keys)])


def doubtful(texts: Texts, names: Texts) -> list[str]:
    """Spellings of one class that may as well be two, as Co and CO, or Aa and AA, often are."""
    codes = matches(texts, r"^\pL\pL$") & ~matches(texts, "(?i)^(no|ok|ja|s[ií]|up)$")
    merged = names.filter(codes & to_numpy(pc.not_equal(texts, names)) & matches(names, "."))
    return sorted(texts.filter(pc.is_in(names, value_set=merged)).to_pylist(), key=str.lower)


def class_places(known: Texts, texts: Texts) -> Integers:
    """The place of each label among the known classes, however it is spelt, or MISSING."""
    places = places_in(known, texts)
    if (places >= 0).all():
        return places
    keys = _keys(pa.concat_arrays([known, texts.cast(known.type)]))
    return np.where(places >= 0, places, places_in(keys[: len(known)], keys[len(known) :]))


def _are_gaps(texts: Texts) -> Array:
    """NA is a class beside other regions or many codes, and ? is one beside other marks."""
    gaps = set(WRITTEN_BY_PROGRAMS)
    codes = np.count_nonzero(matches(texts, "^[A-Z]{2}$"))
    if matches(texts, _REGIONS).any() or codes >= _MANY_CODES:
        gaps.remove("NA")
    if np.count_nonzero(matches(texts, r"^[.,!?]$")) == 1:
        gaps.add("?")
    return to_numpy(pc.is_in(texts, value_set=pa.array(list(gaps), texts.type)))


def _keys(texts: Texts) -> Texts:
    """Texts that are equal for the spellings of one class. A lone letter keeps its case."""
    texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFD"), r"[\s\pZ]+", " ")
    texts = pc.replace_substring_regex(texts, r"^\+?(-?\d+)(\.0+|,00?)?$", r"\1")
    keys, letters = pc.utf8_lower(texts), matches(texts, r"^\pL\pM*$")
    found = set(pc.unique(keys)[: len(_TRUTHS) + 2].to_pylist()) - {""}
    if found <= _TRUTHS.keys() and ({"yes", "no"} <= found or {"true", "false"} <= found):
        return pa.array([_TRUTHS.get(key, "") for key in keys.to_pylist()], keys.type)
    return keys if found in _INITIALS else pc.if_else(letters, texts, keys)
