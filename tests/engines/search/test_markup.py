import random

import pytest

from palm.engines.search.shapes.markup import Markup


@pytest.mark.parametrize(
    "text",
    [
        b"abc",
        b"<x:a xml:b='c'><my-tag/></x:a>",
        b"<a>b&lt;</a>",
        b"<?a?><!DOCTYPE a><a b='&#65;'/> ",
        b"\xef\xbb\xbf<a/>",
    ],
)
def test_a_sound_text_has_no_flaw_and_needs_no_mending(text):
    assert (Markup(text).flaws, list(Markup(text).mended())) == (0, [])


@pytest.mark.parametrize("text", [b"a <b/>", b"<a>&#</a>", b"<a><!b></a>", b"<a><b>c", b"c</a>", b"<![CDATA[a]]>"])
def test_a_flawed_text_can_be_mended(text):
    assert Markup(text).flaws
    assert any(not Markup(other).flaws for other in Markup(text).mended())


def test_what_breaks_the_structure_is_named_before_a_reference():
    assert Markup(b"&#<a").describe() == "has unfinished tag"


def test_any_text_with_a_tag_opening_gets_words():
    chance = random.Random(1)
    pieces = [b"<a>", b"</a>", b"<", b">", b"<!", b"<?", b"?>", b"&", b";", b" ", b"b", b"/", b"\xef\xbb\xbf"]
    for _ in range(2000):
        text = b"".join(chance.choices(pieces, k=chance.randrange(5))) + chance.choice(pieces[:2])
        assert Markup(text).describe(), text


@pytest.mark.parametrize("junk", [b"<:", b"< a", b"<\x8d"])
def test_a_junk_name_is_no_way_around_a_flaw(junk):
    assert Markup(junk).flaws >= Markup(b"<a").flaws > 0


def test_a_tag_that_is_wrong_and_cut_short_is_closed():
    assert b"<a b>" in Markup(b"<a b").mended()
    assert Markup(b"<a b>").flaws < Markup(b"<a b").flaws


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"<a></a >", "has space in end tag"),
        (b"<a />", "has space in tag"),
        (b"&#65;", "is character reference"),
        (b"&#xg;", "is malformed hex character reference"),
    ],
)
def test_what_shrinking_had_to_leave_is_named(text, words):
    assert Markup(text).describe() == words
