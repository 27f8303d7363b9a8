import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from enuf.data.text.spans import Spans
from enuf.data.text.vocabulary import Vocabulary

texts = st.lists(st.text("ab\0é", max_size=20) | st.text(max_size=5), max_size=80)


@given(texts, texts, texts)
def test_it_numbers_words_as_a_dict_does(first, second, asked):
    vocabulary, plain = Vocabulary.of(), {"<unk>": 0, "<s>": 1, "</s>": 2}
    for words in (first, second):
        ids = vocabulary.add(Spans.of(map(str.encode, words)))
        assert ids.tolist() == [plain.setdefault(word, len(plain)) for word in words]
    assert list(vocabulary) == vocabulary[:] == list(plain)
    assert vocabulary.ids(asked).tolist() == [plain.get(word, 0) for word in asked]
    assert [word in vocabulary for word in asked] == [word in plain for word in asked]


@given(texts)
def test_scattering_renames_and_keeps_the_marks_first(words):
    vocabulary = Vocabulary.of(words)
    scattered, new_ids = vocabulary.scattered()
    assert [scattered[new] for new in new_ids.tolist()] == list(vocabulary)
    assert scattered[:3] == ["<unk>", "<s>", "</s>"]


def test_it_is_a_sequence_that_pickles():
    vocabulary = pickle.loads(pickle.dumps(Vocabulary.of(["a", "b"])))
    assert (vocabulary.index("b"), vocabulary[-1], len(vocabulary)) == (4, "b", 5)
    with pytest.raises(ValueError, match="not in the vocabulary"):
        vocabulary.index("c")
