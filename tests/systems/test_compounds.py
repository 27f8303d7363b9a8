import pytest

from enuf import DataError, UsageError
from enuf.systems.compounds import Compounds


def pairs(file, *compounds):
    lines = (" ".join(f"{noun}/NN" for noun in each.split()) for each in compounds)
    return file("text.txt", "\n".join(lines))


@pytest.mark.parametrize(
    ("model", "expected"), [("dependency", "LRLL"), ("adjacency", "LLRL"), ("both", "LRRL")]
)
def test_each_model_has_its_own_rival_pair(file, model, expected):
    text = pairs(file, *["soup dishes", "tin pot", "coffee cup"] * 3, "no pair here")
    new = file("new.txt", "soup dish rack\ntin tea pots\npaper coffee cup\nall new words\n")
    system = Compounds(text, model=model)
    assert "".join(system.apply(new)) == expected
    assert system.size() == (9, 6 * 6)


def test_categories_carry_over_to_nouns_never_seen(file, roget):
    fillers = [f"{a}{b} {b}{a}" for a in "abcdefghijklmnopqrstuvwxyz" for b in "abcdefghijklmnopqr"]
    words = ", ".join(" ".join(fillers).split())
    roget = file("roget.txt", f"{roget.read_text()}#1. Other. -- N. {words}.")
    text = pairs(file, "trout soup", "trout bread", "trout feast", *fillers)
    system = Compounds(text, roget=roget, words=False, model="dependency")
    assert system.apply(file("new.txt", "fish violin dish\nfish dish violin\n")) == ["R", "L"]


def test_refusals(file):
    system = Compounds(pairs(file, "soup dish"))
    with pytest.raises(DataError, match="row 1: a label is L or R, not 'up'"):
        system.evaluate(file("test.txt", "a b c up\n"))
    with pytest.raises(DataError, match="no two common nouns"):
        Compounds(pairs(file, "soup"))
    with pytest.raises(UsageError, match="needs --roget or --wordnet"):
        Compounds(pairs(file, "soup dish"), words=False)
