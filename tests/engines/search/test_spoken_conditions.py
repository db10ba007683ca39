import pytest

from palm.engines.search.spoken_conditions import as_code, as_words


@pytest.mark.parametrize(
    ("text", "holds", "words"),
    [
        ("item == NULL", True, "item is null"),
        ("(list->head == nullptr)", False, "head is not null"),
        ("left.level() < right.level()", True, "left is below right"),
        ("0 > count", True, "count is negative"),
        ("size >= MAX_SIZE", False, "size is below max size"),
        ("(size_t)width > height", True, "width is above height"),
        ("strlen(name) <= 8", True, "name length is at most 8"),
        ("!node_is_leaf(parent)", True, "parent is not leaf"),
        ("items.empty()", True, "items is empty"),
        ("mark == '\\n'", True, "mark is newline"),
        ("a + b < limit", True, ""),
        ("text[i] == ';'", True, "input has semicolon"),
        ("*(p + 1) != 'x'", True, ""),
        ("!is_name_char((unsigned char) *p)", True, "character is not name char"),
        ("flags & 4", True, ""),
        ("count > std::numeric_limits<std::uint32_t>::max()", True, "count is above uint 32 max"),
    ],
)
def test_words(text, holds, words):
    assert " ".join(as_words(text, holds).split()) == words


@pytest.mark.parametrize(
    ("text", "opposite"),
    [
        ("(a->size < 3)", "a->size >= 3"),
        ("!(ready)", "ready"),
        ("done()", "!done()"),
        ("x >> 2", "!(x >> 2)"),
        ("fits(a < b)", "!fits(a < b)"),
    ],
)
def test_the_opposite_as_code(text, opposite):
    assert as_code(text, holds=False) == opposite
