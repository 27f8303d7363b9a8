import pytest

from enuf import DataError, UsageError
from enuf.systems.readers.roget import read_roget
from enuf.systems.senses import senses

TEXT = ["The violin played loud tunes in the band.", "A trout swam up the river, like any fish."]
CASES = ["he plays <head>bass</head> in a band", "two <head>basses</head> swam up river"]


def senseval(*instances):
    parts = (
        f'<instance id="{n}"><answer senseid="{sense}"/><context>{text}</context></instance>'
        for n, (sense, text) in enumerate(instances)
    )
    return f'<corpus><lexelt item="bass-n">{"".join(parts)}</lexelt></corpus>'


@pytest.fixture
def text(file):
    return [file(f"{number}.txt", each) for number, each in enumerate(TEXT)]


def test_the_thesaurus_gives_single_words_without_its_asides(roget):
    table = read_roget(roget)
    assert " ".join(table.texts("word")) == (
        "food bread soup dish feast eat serve music tune bass violin fish bass trout"
    )
    assert set(zip(table.texts("category"), table.texts("name"), strict=True)) == {
        ("298", "Food"), ("415", "Music"), ("366a", "Animal"),
    }  # fmt: skip


def test_with_no_labels_a_sense_is_a_category(text, roget):
    system = senses(text, roget=roget)
    assert system.apply(CASES) == ["415 Music", "366a Animal"]
    assert system.size() == (8 * 7 + 9 * 8, 15 * 2)


def test_a_map_names_the_senses_so_that_they_can_be_measured(text, roget, file):
    names = file("map.csv", "word,sense,category\nbass,low,415\nbass,fish,366a\nbass,fish,298\n")
    system = senses(text, roget=roget, categories=names)
    result = system.evaluate(file("test.xml", senseval(("low", CASES[0]), ("fish", CASES[1]))))
    assert (result.accuracy, result.baseline) == (1, 0.5)


def test_with_labels_each_word_keeps_to_its_own_senses(file):
    rows = {
        "text": [*CASES, "the <head>hard</head> river band", "a <head>hard</head> sum"],
        "sense": ["low", "fish", "firm", "difficult"],
    }
    new = "river <head>Basses</head>\n\nthe band's <head>bass</head>\n<head>harder</head> sum\n"
    assert senses(rows).apply(file("new.txt", new)) == ["fish", "low", "difficult"]


def test_the_order_of_the_nearest_words_counts():
    cases = ["x <head>w</head> y", "y <head>w</head> x"]
    assert senses({"text": cases, "sense": ["a", "b"]}).apply(cases) == ["a", "b"]


def test_refusals(text, roget, file):
    system = senses(text, roget=roget)
    with pytest.raises(DataError, match=r"new\.txt, row 3: mark the ambiguous word"):
        system.apply(file("new.txt", f"{CASES[0]}\n\nno mark\n"))
    with pytest.raises(DataError, match="no senses are known for 'zebra'"):
        system.apply(["a <head>zebra</head>"])
    with pytest.raises(DataError, match="not well-formed"):
        system.apply(file("cut.xml", senseval(("low", CASES[0]))[:-5]))
    with pytest.raises(DataError, match="every test case has a label that senses never gives"):
        system.evaluate(file("test.xml", senseval(("low", CASES[0]))))
    with pytest.raises(UsageError, match="needs --test"):
        system.evaluate()
    with pytest.raises(DataError, match="row 2: the thesaurus has no category '9'"):
        senses(text, roget=roget, categories=file("map.csv", "word,sense,category\nbass,a,9\n"))
    with pytest.raises(DataError, match="eBook 22"):
        senses(text, roget=text[0])
