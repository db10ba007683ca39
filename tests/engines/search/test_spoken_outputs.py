import pytest

from palm.engines.search.shapes.spoken_outputs import describe_message, describe_output


@pytest.mark.parametrize(
    ("given", "output", "words"),
    [
        (b"abc", b"abc", "writes text as it is"),
        (b"abc", b'"abc"', "wraps text in quotes"),
        (b"abc", b"[abc]", "wraps text in brackets"),
        (b" \xc5\xa0", b'" \xc5\xa0"', "keeps two byte character in quotes"),
        (b'"', b'""""', "doubles quote"),
        (b"a%b", b"a%%b", "doubles percent"),
        (b"a\nb", b'"a\\nb"', "escapes newline"),
        (b"abc", b"# abc", "prefixes text with hash"),
        (b"abc", b"abc\n", "appends newline to text"),
        (b"abc", b'"abd"', ""),
        (b"abc", b"xabc", ""),
        (b"", b'""', "writes empty text as quotes"),
    ],
)
def test_an_output_is_described_by_what_became_of_the_input(given, output, words):
    assert describe_output(output, [("text", given)]) == words


def test_two_inputs_are_described_by_what_stands_between_them():
    inputs = [("key", b"abc"), ("value", b"key")]
    assert describe_output(b"abc: key", inputs) == "separates texts with colon"
    assert describe_output(b"abc\n---\nkey", inputs) == "separates texts with 3 minus signs"
    assert describe_output(b"key: abc", inputs) == ""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"Invalid status code.", "invalid status code"),
        (b"error parsing data while strict checking is on", "error parsing data"),
        (b"hello abc", ""),
        (b'{"a": 2}', ""),
    ],
)
def test_a_message_goes_by_its_opening_words(text, words):
    assert describe_message(text) == words
