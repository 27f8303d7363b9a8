import pytest

from enuf import DataError
from enuf.systems.attachment import Attachment
from enuf.systems.class_attachment import ClassAttachment
from enuf.systems.readers.phrases import WORDS, find_phrases
from enuf.systems.readers.tagged import read_tagged
from enuf.systems.readers.wordnet import WordNet

PENN = """They/PRP moved/VBD it/PRP into/IN the/DT yard/NN
The/DT steel/NN prices/NNS of/IN 1990/CD fell/VBD
We/PRP move/VBP old/JJ prices/NNS to/TO Rome/NNP to/TO rest/VB
"""
BROWN = """They/ppss moved/vbd it/ppo into/in the/at yard/nn
The/at steel/nn-tl prices/nns of/in 1990/cd fell/vbd
We/ppss move/vb old/jj prices/nns to/in Rome/np to/to rest/vb
"""
CASES = "moving price into shed\nmoving price of tin\n"
MEALS = """eat rice with fork V
eat rice with spoon V
eat rice with beef N
eat rice with pork N
eat rice with Zzyzx N
"""


@pytest.mark.parametrize("text", [PENN, BROWN])
def test_sure_and_ambiguous_phrases_are_found_in_either_tagset(file, text):
    found = find_phrases(read_tagged(file("text.txt", text), None, "utf-8"))
    cells = [[*found[it].values.to_pylist(), "-"] for it in (*WORDS, "label")]
    ids = zip(*(found[it].ids for it in (*WORDS, "label")), strict=True)
    assert [" ".join(map(list.__getitem__, cells, row)) for row in ids] == [
        "mov - into yard V",
        "- price of 0 N",
        "fel - - - V",
        "mov price to rome -",
        "rest - - - V",
    ]


def test_it_learns_from_text_with_no_attachments_marked(file):
    assert Attachment(file("text.txt", PENN)).apply(file("new.txt", CASES)) == ["V", "N"]


def test_cases_that_the_text_holds_are_left_out(file):
    test = file("test.txt", "1 moved prices to Rome V\n2 move price of tin N\n")
    result = Attachment(file("text.txt", PENN)).evaluate(test)
    assert (result.cases, result.accuracy, result.m) == (1, 1, 3)
    assert result.notices == ("test cases left out, as the training text holds them: 1",)


def test_it_learns_from_labelled_phrases(file):
    rows = "Verb,Noun,Prep,Object,Attachment\nmove,box,into,van,verb\nsee,price,of,tea,n\n"
    assert Attachment(file("rows.csv", rows)).apply(file("new.txt", CASES)) == ["V", "N"]


def test_classes_carry_over_to_objects_never_seen(file, wordnet):
    system = ClassAttachment(file("meals.txt", MEALS), wordnet=wordnet)
    new = file("new.txt", "eat rice with forks\neat rice with chopsticks\neat rice with veal\n")
    assert system.apply(new) == ["V", "V", "N"]
    system._confidence = 1 - 1e-12  # no t-test passes, so the words decide
    assert system.apply(new) == ["N", "N", "N"]


def test_refusals(file, tmp_path):
    with pytest.raises(DataError, match="row 2: a label is N or V, not 'X'"):
        Attachment(file("rows.txt", "a b c d N\na b c d X\n"))
    with pytest.raises(DataError, match="no preposition follows"):
        Attachment(file("text.txt", "le/X chat/Y\n"))
    with pytest.raises(DataError, match=r"it has no data\.noun"):
        WordNet(tmp_path)
