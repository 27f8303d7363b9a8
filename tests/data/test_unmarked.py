import pytest

import enuf

RECORDS = '{"id": 1, "meta": {"text": "a b"}, "x.y": "c", "x": {"y": "d"}}\n'


def test_records_under_another_name_are_not_taken_for_text(tmp_path):
    (path := tmp_path / "crawl").write_text(RECORDS)
    with pytest.raises(enuf.DataError, match="--format jsonl"):
        enuf.train(path)
    assert '{"id":' in enuf.train(path, format="text").vocabulary


@pytest.mark.parametrize(("field", "words"), [("meta.text", "ab"), ("x.y", "c")])
def test_dots_reach_a_nested_field(tmp_path, field, words):
    (path := tmp_path / "crawl.jsonl").write_text(RECORDS)
    assert set(enuf.train(path, field=field).vocabulary) & set("abcd") == set(words)
