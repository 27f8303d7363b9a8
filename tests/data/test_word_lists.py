"""Vocabularies and class maps, as people have them."""

import pytest

import enuf

TEXT = ["the cat sat", "the dog ran"]
LISTS = {
    "plain.txt": "the\ncat\nsat\n",
    "wrapped.txt": "the cat\nsat\n",
    "counted.txt": "the 2\ncat 2\nsat 1\n",
    "titled.tsv": "word\tcount\nthe\t2\ncat\t2\nsat\t1\n",
    "uniq.txt": "     12 the\n      2 cat\n      1 sat\n",
    "scores.vocab": "<unk>\t0\nthe\t-3.2\ncat\t-1e-05\nsat\t-9\n",
    "commas.txt": "word,count\nthe,2\ncat,2\nsat,1\n",
    "vocab.csv": "word,count\nthe,2\ncat,2\nsat,1\n",
    "bare.csv": "the,2\ncat,2\nsat,1\n",
    "column.csv": "word\nthe\ncat\nsat\n",
    "pandas.csv": ",Token,tag\n0,the,DET\n1,cat,N\n2,sat,V\n",
    "excel.csv": "\ufeffWort;Anzahl\r\nthe;2\r\ncat;2\r\nsat;1\r\n",
    "report.csv": "Word counts,\n,\nword,count\nthe,2\ncat,2\nsat,1\n",
    "r.txt": '"x"\n"1" "the"\n"2" "cat"\n"3" "sat"\n',
    "phrases.txt": "the 9\n" * 9 + "cat sat 1\n",
    "vocab.json": '{"the": 0, "cat": 1, "sat": 2}',
    "list.json": '["the", "cat", "sat"]',
    "lexicon.txt": "the DH AH\nthe DH IY\ncat K AE T\nsat S AE T\n",
    "lexiconp.txt": "the 1.0 dh ax\ncat 1.0 k ae t\nsat 0.5 s ae t\n",
    "cmu.dict": ";;; version 0.7\nthe  DH AH0\nthe(2)  DH IY0\ncat  K AE1 T\nsat  S AE1 T\n",
    "ipa.tsv": "the\tð ə\ncat\tk æ t\nsat\ts æ t\n",
    "words.txt": "<eps> 0\n<UNK> 1\nthe 2\ncat 3\nsat 4\n#0 5\n<s> 6\n</s> 7\n",
}


@pytest.mark.parametrize("name", LISTS)
def test_only_the_words_are_taken(tmp_path, name):
    (path := tmp_path / name).write_bytes(LISTS[name].encode())
    assert sorted(enuf.train(TEXT, vocab=path).vocabulary[3:]) == ["cat", "sat", "the"]


@pytest.mark.parametrize(
    "words", [["the", "#1", ",", '"', "1,000"], ["the", "null", "NA", "12"], ["the", "a", "I"]]
)
def test_odd_words_stay(tmp_path, words):
    (path := tmp_path / "v.txt").write_text("\n".join(words))
    assert set(enuf.train(TEXT, vocab=path).vocabulary[3:]) == set(words)


def test_a_table_may_list_words_that_look_like_empty_cells(tmp_path):
    (path := tmp_path / "v.csv").write_text("word,n\nthe,9\nnull,3\nNA,2\n1.0,2\n1,1\n")
    assert set(enuf.train(TEXT, vocab=path).vocabulary[3:]) == {"the", "null", "NA", "1.0", "1"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("upper.txt", "THE\nCAT\n", "none of its words is in the --vocab"),
        ("two.csv", "the,le\ncat,chat\n", "title the right one 'word'"),
        ("nested.json", '{"model": {"the": 1}}', "a list of words"),
    ],
)
@pytest.mark.parametrize("verb", [enuf.train, enuf.compare, enuf.counts])
def test_a_vocabulary_of_no_use_is_refused(tmp_path, verb, name, content, cause):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(enuf.DataError, match=cause):
        verb(TEXT, vocab=path)


def test_a_class_map_may_be_in_quotation_marks(tmp_path):
    (path := tmp_path / "classes.tsv").write_text('"cat"\t"N"\n"dog"\t"N"\n')
    expected = enuf.train(TEXT, classes={"cat": "N", "dog": "N"}).score("the cat ran")
    assert enuf.train(TEXT, classes=path).score("the cat ran") == expected


def test_a_class_map_the_wrong_way_round_is_refused(tmp_path):
    (path := tmp_path / "classes.csv").write_text("warm,red\ncool,blue\n")
    rows = {"colour": ["red", "blue"] * 5, "y": ["a", "b"] * 5}
    with pytest.raises(enuf.DataError, match="the word comes first"):
        enuf.train(rows, label="y", classes={"t": path}, bins=["colour:t"])
    with pytest.raises(enuf.DataError, match="the word comes first"):
        enuf.train(["red blue"], classes=path)
