"""As much of a C++ file's structure as adding to it needs. A person may have edited or reformatted it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

_COMMENT = r"//[^\n]*|/\*.*?\*/"
_LITERAL = r"""R"(?P<delimiter>\w*)\(.*?\)(?P=delimiter)"|"(?:\\.|[^"\\\n])*"|(?<![0-9])'(?:\\.|[^'\\\n])+\'"""
_NOT_CODE = re.compile(rf"(?P<comment>{_COMMENT})|{_LITERAL}", re.DOTALL)
_WORD = re.compile(rf"{_COMMENT}|{_LITERAL}|(?P<word>[A-Za-z_]\w*)", re.DOTALL)
_TEST = re.compile(r"(?m)^[ \t]*(TEST(?:_F|_P|_CASE(?:_METHOD|_FIXTURE)?)?)\s*\(")
_OPEN_SCOPE = re.compile(r"\s*(namespace[\s\w:]*|extern\s*)")
_NAMED_BY_KEYWORD = re.compile(r"\s*(?:class|struct|union|enum(?:\s+class)?|using)\s+(\w+)\s*(?:final\b|[:=]|$)")
_LOCAL = re.compile(r"\b(static|inline|template|constexpr|typedef)\b")
_NAMED_BY_POSITION = re.compile(r"([\w:]+)\s*(?:[(=\[]|$)")


@dataclass(frozen=True)
class WrittenTest:
    title: str
    is_fixture: bool
    body: str
    first_line: int
    last_line: int


def essence(text: str) -> str:
    """The same for two texts that differ only in layout and comments."""
    pieces, position = [], 0
    for match in _NOT_CODE.finditer(text):
        pieces += ["".join(text[position : match.start()].split()), "" if match["comment"] else match[0]]
        position = match.end()
    return "".join([*pieces, *text[position:].split()])


def words_of(text: str) -> set[str]:
    return {match["word"] for match in _WORD.finditer(text) if match["word"]}


def renamed(text: str, names: Mapping[str, str]) -> str:
    return _WORD.sub(lambda match: names.get(match["word"], match[0]), text)


def tests_in(text: str) -> Iterator[WrittenTest]:
    code = _blanked(text)
    for match in _TEST.finditer(code):
        opening = code.find("{", match.end())
        closing = _closing_brace(code, opening)
        arguments = text[match.end() : opening]
        # A formatter may split a long title into adjacent strings.
        quoted = re.search(r'(?:"(?:\\.|[^"\\])*"\s*)+', arguments)
        title = re.sub(r'"\s*"', "", quoted[0].strip())[1:-1] if quoted else ".".join(re.findall(r"\w+", arguments)[:2])
        yield WrittenTest(
            title=title,
            is_fixture=match[1] not in {"TEST", "TEST_CASE"},
            body=text[opening + 1 : closing],
            first_line=text.count("\n", 0, match.start()) + 1,
            last_line=text.count("\n", 0, closing) + 1,
        )


def declared_names(text: str) -> set[str]:
    """The functions, types, variables and macros that the text declares at file level."""
    code = _blanked(text)
    names = set(re.findall(r"(?m)^\s*#\s*define\s+(\w+)", code))
    for statement in _file_level_statements(_without_directives(code)):
        head = re.sub(r"^\s*template\s*<[^>]*>|\[\[.*?\]\]|__attribute__\s*\(\(.*?\)\)", "", statement).rstrip()
        while (simpler := re.sub(r"<[^<>]*>", " ", head)) != head:
            head = simpler
        match = _NAMED_BY_KEYWORD.match(head) or _NAMED_BY_POSITION.search(head)
        if match and not match[1].startswith("TEST") and not re.search(r"\boperator\b|^\s*using\s[^=]*$", head):
            names.add(match[1])
    return names - {"struct", "class", "union", "enum", "static_assert"}


def is_found_by_name(text: str) -> bool:
    """Whether the text declares a function that another file may define or call, so that its name must stay."""
    if essence(text).startswith("namespace{"):
        return False
    heads = _file_level_statements(_without_directives(_blanked(text)))
    return any(re.match(r"[^=]*\(", head) and not _LOCAL.search(head) for head in heads)


def start_of_includes(text: str) -> int:
    """The number of the last line of the comments that open a file."""
    code = _blanked(text).replace("\ufeff", " ")
    return code.count("\n", 0, len(code) - len(code.lstrip()))


def end_of_includes(text: str) -> int:
    """The number of the line after which another include may go."""
    code = _blanked(text)
    block = re.match(
        r"(\s*(#\s*(include|define[ \t]+\w+[ \t\r]*(?=\n))[^\n]*|extern\s*\{(\s*#\s*include[^\n]*)*\s*\}))*",
        code.replace("\ufeff", " "),
    )
    return code.count("\n", 0, block.end()) + 1 if block and block.end() else 0


def _blanked(text: str) -> str:
    """With spaces in place of comments and literals, so that positions hold."""
    return _NOT_CODE.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)


def _without_directives(code: str) -> str:
    return re.sub(r"(?m)^\s*#(.*\\\n)*.*", "", code)


def _closing_brace(code: str, opening: int) -> int:
    depth = 0
    for match in re.compile(r"[{}]").finditer(code, max(opening, 0)):
        depth += 1 if match[0] == "{" else -1
        if depth == 0:
            return match.start()
    return len(code)


def _file_level_statements(code: str) -> Iterator[str]:
    """Each without its braces. Those in a namespace or an `extern "C"` block count."""
    position = 0
    while match := re.compile(r"[{};]").search(code, position):
        head, position = code[position : match.start()], match.end()
        if not _OPEN_SCOPE.fullmatch(head):
            yield head
            if match[0] == "{":
                position = _closing_brace(code, match.start()) + 1
