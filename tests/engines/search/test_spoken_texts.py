import pytest

from palm.engines.search.shapes.spoken_texts import describe_text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"", "is empty"),
        (b"T", "is upper case"),
        (b"[2", "has unclosed bracket"),
        (b"[[]]", "has nested brackets"),
        (b'{"a":{}}', "has nested braces"),
        (b"[2, 3]", "has several items"),
        (b'{"a":2,', "ends in comma"),
        (b"<a> ", "has unclosed element"),
        (b"<a>b", "ends inside text"),
        (b"<2", "has invalid tag name"),
        (b"<!c", "has unfinished directive"),
        (b"null", "is text null"),
        (b"\xef\xbb\xbf2", "starts with byte order mark"),
        (b'[{"mode":"append","to":"abc"}]', "has mode append"),
        (b'{"A":2}', "has upper case text"),
        (b"<a></b>", "has mismatched end tag"),
        (b"</b>", "has stray end tag"),
        (b"<a/>", "has self closing element"),
        (b"<a b='2'/>", "has attribute"),
        (b"<a>b</a>", "has element with text"),
        (b"<a><b/></a>", "has nested self closing element"),
        (b"<a b>", "has malformed tag"),
        (b"<!--a", "has unfinished comment"),
        (b"a<?b?>", "has declaration after text"),
        (b"<?a?><?b?>", "has several declarations"),
    ],
)
def test_a_text_is_described_by_what_stands_out(text, words):
    assert describe_text(text) == words
