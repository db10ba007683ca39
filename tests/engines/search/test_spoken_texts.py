import pytest

from palm.engines.search.literals import string_literal
from palm.engines.search.shapes.spoken_json import describe_difference
from palm.engines.search.shapes.spoken_outputs import describe_own_words
from palm.engines.search.shapes.spoken_samples import describe_sample
from palm.engines.search.shapes.spoken_texts import describe_amendment, describe_removal, describe_text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"", "is empty"),
        (b"T", "is capital T"),
        (b"TU", "is upper case"),
        (b"[2", "has unclosed bracket"),
        (b"[[]]", "has nested array"),
        (b'{"a":{}}', "has nested object"),
        (b"[{},{}]", "has empty objects in array"),
        (b'{"a":[2]}', "has array in object"),
        (b"[2, 3]", "is array of 2 numbers"),
        (b'[2, "a"]', "has 2 items"),
        (b"[2, x]", "has several items"),
        (b"{}", "is empty object"),
        (b'{"a":2,"a":3}', "has duplicate keys"),
        (b'{"a":{"":2}}', "has empty key"),
        (b'{"a":2,"A":3}', "has keys that differ in case"),
        (b'{"a":2,', "ends in comma"),
        (b"2 //a", "has line comment"),
        (b"/*a*/2", "has block comment"),
        (b"/*a", "has unfinished comment"),
        (b"a//b", "has slash"),
        (b"<a> ", "ends in white space inside element"),
        (b"<a>b", "ends inside text"),
        (b"<a>&#x41;</a>", "has hex character reference"),
        (b"<a>&amp</a>", "has unfinished entity"),
        (rb'"a"', "is quoted text"),
        (rb'"\"a"', "has escaped quote"),
        (rb'"\u002b"', "has ascii unicode escape"),
        (rb'"\ubcd\\"', "has malformed unicode escape"),
        (rb'"\udc00"', "has lone surrogate"),
        (b"<2", "has invalid tag name"),
        (b"<!c", "has unfinished directive"),
        (b"null", "is text null"),
        (b"\xef\xbb\xbf2", "starts with byte order mark"),
        (b'[{"mode":"append","to":"abc"}]', "has mode append"),
        (b'{"A":2}', "has upper case key"),
        (b"<a></b>", "has mismatched end tag"),
        (b"</b>", "has stray end tag"),
        (b"<a/>", "has self closing element"),
        (b"<a b='2'/>", "has attribute"),
        (b"<a>b</a>", "has element with text"),
        (b"<a><b/></a>", "has nested self closing element"),
        (b"<a b>", "has attribute without value"),
        (b"<a=>", "has malformed tag"),
        (b"<!--a", "has unfinished comment"),
        (b"a<?b?>", "has declaration after text"),
        (b"<?a?><?b?>", "has several declarations"),
    ],
)
def test_a_text_is_described_by_what_stands_out(text, words):
    assert describe_text(text) == words


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (b'{"a":2}', b'{"a":3}', "values differ"),
        (b'{"a":2}', b'{"b":2}', "keys differ"),
        (b'{"a":2}', b'{"A":2}', "keys differ in case"),
        (b'{"a":2}', b'{"a":2,"b":3}', "to has an extra key"),
        (b'{"a":2,"b":3}', b'{"b":3,"a":2}', "keys are in another order"),
        (b"[2,3]", b"[2]", "from has more items"),
        (b"[2]", b'{"a":2}', ""),
        (b"[2", b"[3]", ""),
    ],
)
def test_two_structures_are_described_by_how_they_differ(first, second, words):
    assert describe_difference({"from": first, "to": second}) == words


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (b" a b", b"ab", "whitespace"),
        (b"2//a\n3", b"23", "line comment"),
        (b"2//a\n345", b"2", "line comment and what follows"),
        (b"/*a*/3", b"3", "block comment"),
        (b"a /*b", b"a", "unfinished comment"),
        (b"/*/a", b"*", ""),
        (b"abc", b"ab", ""),
        (b"a", b"a ", ""),
    ],
)
def test_a_removal_is_named_by_what_went(before, after, words):
    assert describe_removal(before, after) == words


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (b"- abc\n- no", b"- abc\n- false", "writes false instead of no"),
        (b"[]", b"null", ""),
        (b"KEY: a", b"KEY: a\nVALUE:", "writes extra VALUE"),
    ],
)
def test_a_new_word_in_an_output_is_named(before, after, words):
    assert describe_amendment(before, after) == words


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (b"<a>keyname</a>", b"<a>key>name/>", "writes extra greater than"),
        (b"key;name=2;", b"keyname=3", "omits semicolon"),
        (b"key;2;3", b"key,2,3", ""),
    ],
)
def test_texts_that_differ_in_several_places_are_told_apart_by_the_first_mark(before, after, words):
    assert describe_amendment(before, after) == words


def test_a_sample_that_repeats_what_the_encoder_was_given_before_has_a_repeat():
    assert describe_sample(b"abcdefg", b"xxcdefyy") == "phrase seen before"
    assert describe_sample(b"abcdefg", b"xxcdeyy") == "text without repeats"


def test_an_input_that_is_too_long_for_the_output_is_said_to_be_omitted():
    assert describe_own_words(b"error 2", [("message", b"a" * 400)]) == "omits long message"
    assert describe_own_words(b"abc: error 2", [("message", b"abc")]) == "keeps input in front of error text"


def test_a_round_number_is_written_out():
    assert string_literal(b"4" + b"0" * 15) == '"4000000000000000"'
