import pytest

from enuf import DataError, UsageError
from enuf.systems.tagger import Tagger

TEXT = """the/D can/N rusts/V
we/P can/M swim/V
the/D dog/N barks/V
they/P sing/V loudly/R
we/P swim/V badly/R
"""


@pytest.fixture
def tagger(file):
    return Tagger(file("train.txt", TEXT))


def test_neighbours_settle_an_ambiguous_word(tagger):
    sentences = [["the", "can", "barks"], [], ["they", "can", "sing"]]
    assert tagger.tag(sentences) == [["D", "N", "V"], [], ["P", "M", "V"]]
    assert tagger.tag([]) == []


def test_unknown_words_go_by_their_lower_case_and_their_suffix(tagger):
    assert tagger.apply(["THE dog sings sweetly"]) == ["THE/D dog/N sings/V sweetly/R"]


def test_it_is_measured_against_each_words_commonest_tag(tagger, file):
    result = tagger.evaluate(file("test.txt", "the/D can/N barks/V\nwe/P can/M sing/NEW\n"))
    assert (result.accuracy, result.baseline, result.cases) == (5 / 6, 4 / 6, 6)
    assert result.notices[0].endswith("such as 'NEW', count as wrong: 1")
    assert (result.m, result.L) == (15, 6 * 6 * 5)


def test_formats_mix_and_marks_are_stripped(file):
    columns = file("more.txt", "a D-TL x\ncat N x\n\nit -TL x\n")
    tagger = Tagger([file("train.txt", TEXT), columns], strip="-TL")
    assert tagger.tag([["a", "cat"], ["it"]]) == [["D", "N"], ["-TL"]]


def test_one_word_is_enough_to_train_on(file):
    assert Tagger(file("one.txt", "a/X")).tag([["b", "a"]]) == [["X", "X"]]


@pytest.mark.parametrize("sentences", [["not a list"], [[1]], [["a\0b"]]])
def test_a_sentence_is_a_list_of_words(tagger, sentences):
    with pytest.raises(DataError, match="list of words"):
        tagger.tag(sentences)


def test_thousands_of_tags_that_nothing_predicts_stay_cheap():
    words, tags = [f"w{n % 97}" for n in range(30_000)], [f"t{n % 2999}" for n in range(30_000)]
    (found,) = Tagger({"word": words, "tag": tags}).tag([["new", "w1"] * 50])
    assert len(found) == 100
    assert set(found) <= set(tags)


def test_refusals(file):
    with pytest.raises(DataError, match="not tagged text"):
        Tagger(file("plain.txt", "the dog\nit barks\n"))
    with pytest.raises(DataError, match="3,001 tags"):
        Tagger(file("many.txt", " ".join(f"a/{n}" for n in range(3001))))
    with pytest.raises(UsageError, match="regular expression"):
        Tagger(file("train.txt", TEXT), strip="(")
