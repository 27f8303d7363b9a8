import re

from hypothesis import given
from hypothesis import strategies as st

from enuf.data.text.characters import find_tokens


@given(st.lists(st.sampled_from([b" ", b"\n", b"\xff", b"a" * 70]) | st.binary(max_size=20)))
def test_white_space_cuts_any_bytes_as_a_regular_expression_does(pieces):
    text = b"".join(pieces)
    _, begin, end = find_tokens(text, "whitespace")
    expected = re.finditer(rb"[\n\xfe\xff]|[^\s\0\xfe\xff]+", text)
    assert list(zip(begin, end, strict=True)) == [found.span() for found in expected]
