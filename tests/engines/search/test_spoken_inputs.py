import random
from ctypes import c_float

import pytest

from palm.domain.api import Type
from palm.engines.search.literals import as_stored
from palm.engines.search.shapes.spoken_outputs import describe_notation, describe_reason
from palm.engines.search.shapes.spoken_pieces import describe_pieces
from palm.engines.search.shapes.spoken_samples import describe_sample
from palm.engines.search.shapes.spoken_texts import describe_amendment, describe_text
from palm.engines.search.shapes.spoken_yaml import describe_yaml
from palm.engines.search.vagueness import is_vague


@pytest.mark.parametrize(
    ("text", "pieces", "words"),
    [
        (b"a,b\n", [b"a", b"b"], "splits input at comma"),
        (b",\n", [b"", b""], "splits input at comma and keeps empty text"),
        (b"a;", [b"a"], "ends text at semicolon"),
        (b"a b\n", [b"a b"], "keeps space in text"),
        (b"\ta\n", [b"a"], "drops leading tab"),
        (b" a \n", [b"a"], "drops surrounding space"),
        (b'"a"\n', [b"a"], "strips enclosing quotes"),
        (b'"a,b"\n', [b"a,b"], "keeps comma inside quotes"),
        (b' "a" \n', [b"a"], "drops space around quotes"),
        (b'"a" \n', [b"a"], "drops space after closing quote"),
        (b'\t"a"\n', [b"a"], "drops tab before opening quote"),
        (b'"a";\n', [b"a"], "drops semicolon after closing quote"),
        (b'"a"b"\n', [b'a"b'], "keeps unescaped quote inside quotes"),
        (b'a ",', [b'a "'], "keeps space and quote in text"),
        (b'"a"""\n', [b'a"'], "turns doubled quote into one"),
        (b'"a""b"\n', [b'a"b'], "turns doubled quote into one"),
        (b"a,b;c\n", [b"a", b"b", b"c"], ""),
        (b"abc\n", [b"x"], ""),
        (b"abc", [b"abc"], ""),
    ],
)
def test_pieces(text, pieces, words):
    assert describe_pieces(text, pieces) == words


def test_any_pieces_of_any_text_get_words_or_none():
    chance = random.Random(1)
    for _ in range(5000):
        text, *pieces = (bytes(chance.choices(b'a", \n', k=chance.randrange(4))) for _ in range(chance.randint(2, 3)))
        assert describe_pieces(text, pieces).isascii()


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"a" * 13, "run of 13 equal bytes"),
        (b"aaaaabcd", "run of 5 followed by other bytes"),
        (b"baaaaacd", "run of 5 among other bytes"),
        (b"aaaaabaaaaaa", "several runs of equal bytes"),
        (b"abcdeabcdf", "repeated phrase"),
        (b"abcdefgh", "text without repeats"),
    ],
)
def test_an_encoders_input(data, words):
    assert describe_sample(data) == words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"a: b", "is block map"),
        (b"a:", "has key without value"),
        (b"- a\n- b", "is block sequence of several entries"),
        (b"&a [*a]", "has alias"),
        (b"%TAG a b", "has tag directive"),
        (b"a*b", ""),
    ],
)
def test_yaml(text, words):
    assert describe_yaml(text) == words


def test_brackets_of_two_kinds_are_mismatched_and_not_unclosed():
    assert describe_text(b"[a}") == describe_text(b"{a]") == "has mismatched brackets"


@pytest.mark.parametrize(
    ("text", "number", "words"),
    [
        (b"2.5", 2.5, "writes plain decimal"),
        (b"-2", -2.0, "keeps minus sign"),
        (b"4", 4.0, "omits decimal point"),
        (b"1e+20", 1e20, "uses exponent"),
        (b"16.0000000001", 16.0000000001, "keeps all 12 digits"),
        (b"2.5", 3.0, ""),
    ],
)
def test_notation(text, number, words):
    assert describe_notation(text, [number]) == words


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (b"<a>b</a>", b"<a>b </a>", "writes extra space"),
        (b"[{a: b}]", b"[{a: b}", "omits closing bracket"),
        (b'{"op":"add","path":"/-"}', b'{"op":"add","path":""}', "gives empty path"),
        (b"[2,3]", b"[2,5]", ""),
    ],
)
def test_how_a_printed_form_has_changed(before, after, words):
    assert describe_amendment(before, after) == words


def test_a_reason_leaves_out_the_place_and_the_tests_own_text():
    assert describe_reason(b"error at line 1, column 2: repeated TAG directive") == "repeated tag directive"
    assert describe_reason(b"cannot open abc") == ""


@pytest.mark.parametrize(
    ("outcome", "case", "vague"),
    [
        ("load accepts input", "", True),
        ("load accepts input", "input ends in colon", True),
        ("dump returns text", "node is brace comma a brace", True),
        ("writes dst", "src has 18 bytes", True),
        ("load accepts input", "input has alias", False),
        ("dump returns text", "input is tab", False),
        ("writes out", "count is 12", False),
        ("wraps src in quotes", "", False),
    ],
)
def test_vagueness(outcome, case, vague):
    assert is_vague(outcome, case) == vague


def test_a_float_is_written_as_the_number_that_it_holds():
    single = Type(kind="real", spelling="float", canonical="float", bits=32)
    assert as_stored(67108863.0, single) == 67108864.0
    assert as_stored(0.1, single) == 0.1
    chance = random.Random(2)
    for number in (chance.uniform(-1, 1) * 10 ** chance.randint(-30, 30) for _ in range(2000)):
        assert c_float(as_stored(number, single)).value == c_float(number).value
