import pytest

import enuf
from enuf.scale import job, spilling


@pytest.mark.parametrize("order", [1, 3, 8])
def test_counts_in_parts_are_those_in_memory(tmp_path, monkeypatch, order):
    text, files = (
        ["a b a c", "b a d", "a a b e", "c"] * 2,
        [tmp_path / f"{n}.counts" for n in "abcd"],
    )
    expected = enuf.counts(text, order=order, output=files[0])
    doubled = enuf.counts(text, text, order=order, output=files[1])
    monkeypatch.setattr(job.Job, "fits", lambda *_: False)
    monkeypatch.setattr(spilling, "task_room", lambda *_: 600)
    assert enuf.counts(text, order=order, output=files[2]) == expected
    assert enuf.counts(files[0], files[2], order=order, output=files[3]) == doubled
    assert [file.read_text() for file in files[2:]] == [file.read_text() for file in files[:2]]
