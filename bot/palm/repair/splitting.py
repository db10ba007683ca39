"""Take a model's reply apart into tests, each with the fixtures, mocks and helpers that it uses."""

import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from palm.domain.candidate import Candidate, Include
from palm.repair.declarations import declared_by, is_scope, is_test, parts_of
from palm.repair.syntax import Nodes, leaves, names_in, parse, spelling, split_at

LONGEST_REPLY = 200_000
_FENCE = re.compile(r"^[ \t]*(`{3,})[ \t]*([\w+#]*)[^\n`]*\n(.*?)(?:^[ \t]*\1`*[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
_CODE_LINE = re.compile(
    r"^[ \t]*(#\s*(include|define)|//|TEST\w*\s*\(|(using|namespace|class|struct|static|template|extern)\b|.*[;{]\s*$)",
    re.MULTILINE,
)
_LANGUAGES = ("", "cpp", "c++", "cxx", "cc", "c", "h", "hpp")
_INCLUDE = re.compile(r'#\s*include\s*([<"])([^>"\n]+)[>"]')
_RAW_STRING = re.compile(r'(\w*)R"([^(]*)\((.*)\)\2"', re.DOTALL)
_KEYWORDS_OF_ACCESS = {"private", "protected", "class"}


@dataclass(frozen=True)
class _Helper:
    text: str
    names: frozenset[str]
    """Empty for what applies without being named, such as an operator or a using-directive."""


@dataclass
class _Block:
    includes: list[Include] = field(default_factory=list)
    helpers: list[_Helper] = field(default_factory=list)
    tests: list[Candidate] = field(default_factory=list)


def without_reasoning(reply: str) -> str:
    """Some servers leave a reasoning model's thoughts, and the drafts in them, in the reply."""
    reply = reply[:LONGEST_REPLY].removeprefix("\ufeff").replace("\r\n", "\n")
    return reply.partition("</think>")[2] if reply.lstrip().startswith("<think>") else reply


def split_reply(reply: str, function: str) -> list[Candidate]:
    """A test that is cut off is left out, and so are `main` and whatever no test uses."""
    reply = without_reasoning(reply)
    if fenced := _FENCE.findall(reply):
        return _split([code for _, language, code in fenced if language.lower() in _LANGUAGES], function)
    start = _CODE_LINE.search(reply)
    return _split([reply[start.start() :]], function) if start else []


def split_file(text: str, function: str) -> list[Candidate]:
    return _split([text[:LONGEST_REPLY].replace("\r\n", "\n")], function)


def identifier(text: str) -> str:
    """Without underscores, which GoogleTest reserves in names."""
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", text))[:80]


def _split(codes: list[str], function: str) -> list[Candidate]:
    blocks = [_Block() for _ in codes]
    for code, block in zip(codes, blocks, strict=True):
        code = _without_raw_lines(textwrap.dedent(code))
        _read(code, parse(code), function, block)
    includes = tuple(dict.fromkeys(include for block in blocks for include in block.includes))
    tests: dict[str, Candidate] = {}
    for block in blocks:
        offered = _offered_to(block, blocks)
        for test in block.tests:
            helpers = _used(offered, names_in(test.body) | ({test.suite} if test.fixture else set()))
            same_code = spelling(parse("\n".join((*helpers, test.body))))
            tests.setdefault(same_code, test.model_copy(update={"includes": includes, "helpers": helpers}))
    return list(tests.values())


def _read(code: str, nodes: Nodes, function: str, block: _Block, wrapper: str = "") -> None:
    for part in parts_of(nodes):
        text = code[part[0].start : part[-1].end]
        if is_test(part):
            block.tests.append(_test(code, part, function))
        elif include := _INCLUDE.match(text):
            block.includes.append(Include(spelling=include[2], system=include[1] == "<", extern_c='"C"' in wrapper))
        elif is_scope(part):
            opening = " ".join(code[part[0].start : part[-1].start].split())
            named = part[0].text == "namespace" and len(part) > 2
            if named and _holds_tests(part):
                # Tests are delivered at file level, and must still see what they saw inside.
                block.helpers.append(_Helper(f"using {opening};", frozenset()))
                _read(code, part[-1].children, function, block)
            elif named:
                block.helpers.append(_Helper(text, frozenset(declared_by(part))))
            else:
                _read(code, part[-1].children, function, block, opening)
        elif (names := frozenset(declared_by(part)) - _KEYWORDS_OF_ACCESS) or _applies_unnamed(part):
            wrapped = wrapper and part[0].kind != "directive" and part[0].text != "using"
            block.helpers.append(_Helper(f"{wrapper} {{\n{text}\n}}" if wrapped else text, names))


def _holds_tests(scope: Nodes) -> bool:
    return any(is_test(part) or (is_scope(part) and _holds_tests(part)) for part in parts_of(scope[-1].children))


def _applies_unnamed(part: Nodes) -> bool:
    texts = [node.text for node in part]
    return texts[:2] == ["using", "namespace"] or "operator" in texts


def _test(code: str, part: Nodes, function: str) -> Candidate:
    macro = part[0].text
    arguments = ["".join(node.text for node in argument) for argument in split_at(part[1].children, ",")] + ["", ""]
    has_suite = macro not in ("TEST_CASE", "SCENARIO")
    suite, name = arguments[:2] if has_suite else ("", arguments[0])
    first, _, rest = code[part[2].start + 1 : part[2].end - 1].partition("\n")
    return Candidate(
        function=function,
        suite=suite,
        name=identifier(name.removeprefix("DISABLED_")) or "Works",
        body=f"{first.strip()}\n{textwrap.dedent(rest)}".strip(),
        engine="model",
        fixture=has_suite and macro != "TEST",
    )


def _offered_to(own: _Block, blocks: list[_Block]) -> list[_Helper]:
    """Where blocks define one name twice, a test gets its own block's, or else the nearest earlier one."""
    position = next(index for index, block in enumerate(blocks) if block is own)
    taken: set[str] = set()
    chosen: dict[int, list[_Helper]] = {}
    for index in (*range(position, -1, -1), *range(position + 1, len(blocks))):
        chosen[index] = [helper for helper in blocks[index].helpers if not helper.names & taken]
        taken.update(name for helper in chosen[index] for name in helper.names)
    return [helper for index in sorted(chosen) for helper in chosen[index]]


def _used(helpers: list[_Helper], wanted: set[str]) -> tuple[str, ...]:
    def needed() -> Iterator[str]:
        return (helper.text for helper in helpers if not helper.names or helper.names & wanted)

    while more := {name for text in needed() for name in names_in(text)} - wanted:
        wanted |= more
    return tuple(dict.fromkeys(needed()))


def _without_raw_lines(code: str) -> str:
    """Indenting a test would change a raw string that spans lines, so each line becomes a plain literal."""
    for node in reversed(list(leaves(parse(code)))):
        if node.kind == "literal" and "\n" in node.text and (raw := _RAW_STRING.fullmatch(node.text)):
            lines = [raw[1] + json.dumps(line, ensure_ascii=False) for line in re.findall(r".*\n|.+", raw[3])]
            code = code[: node.start] + "\n      ".join(lines) + code[node.end :]
    return code
