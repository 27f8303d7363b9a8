"""Data as labelling tools leave it."""

import json

import pyarrow as pa
import pyarrow.parquet
import pytest

import enuf
from enuf import DataError, UsageError, read_table

SENTENCE = "Ada Lovelace left Paris."
TAGGED = {
    "word": ["Ada", "Lovelace", "left", "Paris", "."],
    "tag": ["B-PER", "I-PER", "O", "B-LOC", "O"],
}
SPANS = [{"start": 0, "end": 12, "label": "PER"}, {"start": 18, "end": 23, "label": "LOC"}]


@pytest.fixture
def read(tmp_path):
    def columns(content, name="t.jsonl", wanted=("label",)):
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        (tmp_path / name).write_text(text, "utf-8")
        return as_lists(read_table(tmp_path / name, wanted=wanted))

    return columns


def as_lists(table):
    return {name: cells.to_pylist() for name, cells in table.cells.items()}


def test_doccano_classes(read):
    rows = [{"id": 1, "text": "a", "label": ["x"], "Comments": []}]
    rows += [{"id": 2, "text": "b", "label": [], "Comments": ["x?"]}]
    assert read(rows) == {"text": ["a", "b"], "label": ["x", None]}
    csv = "id,text,label,Comments\n1,a,x#y,[]\n2,b,C#,[]\n3,c,,[]\n"
    assert read(csv, "all.csv") == {"text": ["a", "b", "c"], "label": [["x", "y"], ["C#"], None]}


def test_doccano_spans(read):
    assert read([{"text": SENTENCE, "label": [list(it.values()) for it in SPANS]}]) == TAGGED
    entities = [{"start_offset": 0, "end_offset": 2, "label": "LOC"}]
    assert read([{"text": "北京很大", "entities": entities}])["tag"] == ["B-LOC", "I-LOC", "O", "O"]


def test_a_row_s_own_label_is_kept_beside_spans(read):
    row = {"text": SENTENCE, "entities": SPANS, "topic": "travel"}
    assert read([row] * 2, wanted=["topic"])["topic"] == ["travel"] * 2


def test_the_longest_of_nested_spans_is_kept(tmp_path):
    spans = [[0, 3, "NAME"], [0, 12, "PER"], [18, 23, "LOC"]]
    (path := tmp_path / "t.jsonl").write_text(json.dumps({"text": SENTENCE, "label": spans}))
    assert as_lists(read_table(path)) == TAGGED
    assert read_table(path).notices[0].endswith("overlap a longer one were left out: 1")


def prodigy(text, answer, **fields):
    return {"text": text, "_input_hash": hash(text), "_task_hash": 1, "answer": answer, **fields}


def test_prodigy_choices(read):
    more = {"accept": ["x"], "options": [{"id": "x"}], "meta": {"score": 0.9, "site": "uk"}}
    rows = [prodigy(answer, answer, **more) for answer in ("accept", "reject", "ignore")]
    texts = ["accept", "reject", "ignore"]
    assert read(rows) == {"text": texts, "meta.site": ["uk"] * 3, "label": ["x", None, None]}


def test_prodigy_yes_or_no(read):
    rows = [prodigy(answer, answer, label="SPAM") for answer in ("accept", "reject", "ignore")]
    assert read(rows)["label"] == ["accept", "reject", None]
    asked = [("a", "reject", "x"), ("a", "accept", "y"), ("b", "reject", "x")]
    rows = [prodigy(text, answer, label=label) for text, answer, label in asked]
    assert read(rows) == {"text": ["a", "b"], "label": ["y", None]}


def test_prodigy_spans(read):
    assert read([prodigy(SENTENCE, it, spans=SPANS) for it in ("accept", "reject")]) == TAGGED
    with pytest.raises(DataError, match="each answer is about one span"):
        read([prodigy(SENTENCE, "accept", spans=SPANS[:1], _view_id="ner")])


def annotation(cancelled=False, **answers):
    results = [
        {"from_name": name, "to_name": "body", "type": "choices", "value": {"choices": [choice]}}
        for name, choice in answers.items()
    ]
    return {"result": results, "was_cancelled": cancelled, "lead_time": 3.5}


def test_label_studio_takes_the_commonest_answer(read):
    done = [[annotation(topic=it) for it in "xxy"], [annotation(True, topic="x")], []]
    tasks = [{"id": 1, "annotations": it, "data": {"body": "a b", "topic": "z"}} for it in done]
    for label in "label", "topic":
        found = read(json.dumps(tasks, indent=1), "t.json", [label])
        assert found == {"text": ["a b"] * 3, "label": ["x", None, None]}


def test_label_studio_asks_which_question(read):
    tasks = [{"annotations": [annotation(topic="x", mood="sad")], "data": {"text": "a"}}] * 2
    assert read(tasks, wanted=["mood"]) == {"text": ["a"] * 2, "label": ["sad"] * 2}
    with pytest.raises(UsageError, match="name one of topic, mood with --label"):
        read(tasks)


def test_label_studio_spans_and_flat_exports(read):
    values = [{"start": it["start"], "end": it["end"], "labels": [it["label"]]} for it in SPANS]
    results = [{"from_name": "ner", "to_name": "t", "type": "labels", "value": it} for it in values]
    assert read([{"annotations": [{"result": results}], "data": {"text": SENTENCE}}]) == TAGGED
    assert read([{"text": SENTENCE, "ner": values, "annotation_id": 1, "lead_time": 2}]) == TAGGED
    csv = 'annotation_id,id,lead_time,text,topic\n1,1,2,a,x\n2,2,9,b,"{""choices"":[""x"",""y""]}"'
    assert read(csv, "t.csv") == {"text": ["a", "b"], "label": [["x"], ["x", "y"]]}


def test_a_broken_export_is_refused(read):
    with pytest.raises(DataError, match="row 2: the answer is not accept, reject or ignore"):
        read([prodigy("a", answer, accept=["x"]) for answer in ("accept", "Accept")])
    with pytest.raises(DataError, match=r"t\.jsonl: not as Prodigy writes it.*--format jsonl"):
        read([prodigy("a", "accept", spans=[{"start": 0}])])
    with pytest.raises(DataError, match="row 1: the span from 0 to 9 is not in the text"):
        read([{"text": "a", "label": [[0, 9, "X"]]}])


def test_fasttext(read):
    lines = "__label__x one, two\n\nthree __label__y\nfour\n"
    assert read(lines, "t.txt") == {
        "text": ["one, two", "three", "four"],
        "label": ["x", "y", None],
    }
    assert read("__label__x __label__y a\n__label__x b", "train")["label"] == [["x", "y"], ["x"]]


def test_arff(read):
    header = "% log\n@RELATION r\n@attribute 'a b' string\n@attribute n real\n@attribute c {p,q}\n"
    assert read(f"{header}@DATA\nx, 1.5, p\n% note\n?,2,q\n", "t.arff") == {
        "a b": ["x", None],
        "n": ["1.5", "2"],
        "c": ["p", "q"],
    }
    found = read(f"{header}@data\n'it\\'s, ok' ,?,q\n{{0 \"a,b\"}}\n", "t.txt")
    assert found == {"a b": ["it's, ok", "a,b"], "n": [None, "0"], "c": ["q", "p"]}
    with pytest.raises(DataError, match="line 7: not one value for each of the 3"):
        read(f"{header}@data\nx,1\n", "t.arff")


@pytest.mark.parametrize("split", ["", "train/"])
def test_a_folder_for_each_class(tmp_path, split):
    for name, text in {"neg/1.txt": "bad, bad\n", "pos/2020/2": "good", "README": "hi"}.items():
        (path := tmp_path / f"{split}{name}").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert as_lists(read_table(tmp_path)) == {"text": ["bad, bad", "good"], "label": ["neg", "pos"]}
    model = enuf.Classifier("text:words", label="label").fit(tmp_path)
    assert model.predict({"text": ["good"]}).tolist() == ["pos"]


def test_folders_of_tables_are_no_classes(tmp_path):
    for year in "2023", "2024":
        (tmp_path / year).mkdir()
        (tmp_path / year / "rows.txt").write_text("text,label\na,x\n")
    assert read_table(tmp_path, wanted=["label"]).texts("label") == ["x", "x"]


def test_lists_of_tokens_and_tags(read, tmp_path):
    rows = {"tokens": [["Ada", "left"], ["Hi"]], "ner_tags": [[1, 0], [0]]}
    features = {"info": {"features": {"ner_tags": {"feature": {"names": ["O", "B-PER"]}}}}}
    saved = pa.table(rows, metadata={"huggingface": json.dumps(features)})
    pyarrow.parquet.write_table(saved, tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet", wanted=["ner_tags"])
    assert as_lists(table) == {"word": ["Ada", "left", "Hi"], "ner_tags": ["B-PER", "O", "O"]}
    assert table.sentences.tolist() == [0, 2]
    assert read_table(rows | {"y": [1, 2]}, wanted=["y"]).rows == 2
    with pytest.raises(DataError, match="row 3: 'tags' and 'tokens' differ in length"):
        read([{"tokens": ["a"], "tags": ["O"] * count} for count in (1, 1, 2)])
