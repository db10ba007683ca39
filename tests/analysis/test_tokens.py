from hypothesis import given, settings
from hypothesis import strategies as st

from palm.analysis.examples import string_literals
from palm.analysis.tokens import edits, texts, tokenize

WORDS = st.lists(
    st.sampled_from(
        [b"if", b"x", b"(", b")", b"1'000", b"1e-3", b"+", b"++", b'"a // b"', b"'\"'", b'R"(/*\n)"', b";"]
    ),
    max_size=30,
)
GAPS = st.sampled_from([b" ", b"\n", b"\r\n", b"\t", b" /* it's\n x */ ", b" // gr\xc3\xb6\xc3\x9fe\n", b" \\\n "])


@settings(derandomize=True, max_examples=100, deadline=None)
@given(WORDS, st.data())
def test_comments_and_layout_leave_the_tokens_alone(words, data):
    source = b"\xef\xbb\xbf" + b"".join(word + data.draw(GAPS) for word in words)
    tokens = tokenize(source)
    assert texts(tokens) == tuple(words)
    assert all(source[: token.offset].count(b"\n") + 1 == token.line for token in tokens)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(WORDS, WORDS, st.data())
def test_different_tokens_always_give_an_edit(old, new, data):
    base, head = (tokenize(b"".join(word + data.draw(GAPS) for word in words) + b"\n}") for words in (old, new))
    assert old == new or edits(base, head)


def test_a_reformatted_line_beside_an_edited_one_is_no_edit():
    found = edits(tokenize(b"if(a)b();\nc=1;\n"), tokenize(b"if (a)\n  b();\nc = 2;\n"))
    assert [(edit.token.text, edit.token.line) for edit in found] == [(b"2", 3)]


def test_conditions_of_the_preprocessor_are_not_code():
    tokens = tokenize(b"a\n# if X && \\\n Y\nb\n#endif\n#define c\n")
    assert [token.text for token in tokens if token.is_code] == [b"a", b"b", b"#", b"define", b"c"]


def test_string_literals_are_joined_and_unescaped():
    source = b'#include "a.h"\nf("{\\"k\\":" "\\x31\\n", R"x(")x", L"wide", "\\xff", "\\u00e9"); // "no"'
    assert list(string_literals(source)) == ['{"k":1\n', '"', "é"]
