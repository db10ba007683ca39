"""What the project's own tests and examples show about calling it."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, pairwise, zip_longest

from palm.analysis.locator import Locator
from palm.analysis.tokens import texts, tokenize
from palm.domain.api import Callable, ExampleCall

MAX_FILES = 30
MAX_STRINGS = 400
MAX_CALLS = 40
MAX_CALL_TOKENS = 200
MAX_STRING_BYTES = 512
MAX_FILE_BYTES = 400_000

_RAW = re.compile(rb'(?:u8)?R"([^(]*)\((.*)\)\1"', re.DOTALL)
_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|x([0-9a-fA-F]+)|(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|(.))", re.DOTALL)
_SIMPLE_ESCAPES = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))


def example_files(locator: Locator, nearest: Collection[str], others: Collection[str]) -> list[str]:
    """Test and example files, ordered by how many of the nearest names they mention, then of the others."""
    scores = {
        path: (locator.mentions(path, nearest), locator.mentions(path, others))
        for path in locator.code_files
        if locator.paths.is_auxiliary(path)
    }
    return sorted((path for path, score in scores.items() if any(score)), key=scores.__getitem__, reverse=True)[
        :MAX_FILES
    ]


def example_strings(locator: Locator, files: Sequence[str]) -> tuple[str, ...]:
    """Taken from the files in turn, so that one long file does not crowd out the rest."""
    per_file = [string_literals(locator.scanner.read(path)[:MAX_FILE_BYTES]) for path in files]
    return tuple(islice(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*per_file)))), MAX_STRINGS))


def example_calls(locator: Locator, callables: Iterable[Callable]) -> tuple[ExampleCall, ...]:
    """Of the variadic ones, from any of the project's files. Only a name tells whose call it is."""
    calls: list[ExampleCall] = []
    for callable in (one for one in callables if one.variadic and not one.overloaded):
        name = callable.name.rpartition("::")[2].encode()
        files = islice((path for path in locator.code_files if locator.mentions(path, [callable.name])), MAX_FILES)
        found = (one for path in files for one in argument_lists(locator.scanner.read(path)[:MAX_FILE_BYTES], name))
        calls += (ExampleCall(callable=callable.id, arguments=one) for one in islice(dict.fromkeys(found), MAX_CALLS))
    return tuple(calls)


def argument_lists(source: bytes, name: bytes) -> Iterator[tuple[str, ...]]:
    """What stands in brackets after each use of the name, apart from a declaration's."""
    tokens = texts(tokenize(source))
    for start in (index + 2 for index, pair in enumerate(pairwise(tokens)) if pair == (name, b"(")):
        arguments, depth = [b""], 0
        for token in islice(tokens, start, start + MAX_CALL_TOKENS):
            depth += (token in (b"(", b"[", b"{")) - (token in (b")", b"]", b"}"))
            if depth < 0:
                yield from [] if b"..." in arguments else [tuple(one.decode(errors="replace") for one in arguments)]
                break
            if token == b"," and depth == 0:
                arguments.append(b"")
            else:
                arguments[-1] += token


def string_literals(source: bytes) -> Iterator[str]:
    """Narrow literals that are UTF-8, with neighbours joined and escapes resolved."""
    previous = b""
    for is_string, run in groupby((token.text for token in tokenize(source)), key=_is_string):
        pieces = list(run)
        if is_string and previous not in (b"include", b"extern"):
            value = b"".join(map(_value, pieces))
            text = value.decode(errors="replace")
            if len(value) <= MAX_STRING_BYTES and text.encode() == value:
                yield text
        previous = pieces[-1]


def _is_string(token: bytes) -> bool:
    return len(token) > 1 and token.removeprefix(b"u8").startswith((b'"', b'R"'))


def _value(literal: bytes) -> bytes:
    if raw := _RAW.fullmatch(literal):
        return raw[2]
    return _ESCAPE.sub(_unescaped, literal.removeprefix(b"u8")[1:-1])


def _unescaped(escape: re.Match[bytes]) -> bytes:
    octal, hexadecimal, universal, other = escape.groups()
    if universal:
        return chr(min(int(universal[1:], 16), 0x10FFFF)).encode(errors="replace")
    if other:
        return b"" if other == b"\n" else bytes([_SIMPLE_ESCAPES.get(other[0], other[0])])
    return bytes([(int(octal, 8) if octal else int(hexadecimal, 16)) & 0xFF])
