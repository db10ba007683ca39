"""C++ text as a tree of libclang's tokens, nested by brackets.

A reply is untrusted, often cut off, and full of types and macros that only the project's headers define. So it is
lexed and never preprocessed: no file is opened, and no error can hide a part of it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from clang import cindex  # type: ignore[import-untyped]

Kind = Literal["name", "keyword", "literal", "mark", "directive", "group"]

_OPENING = "#if 0\n"
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_DIRECTIVE = re.compile(r"(?:\\\n|[^\n])*")
_KINDS: dict[str, Kind] = {"IDENTIFIER": "name", "KEYWORD": "keyword", "LITERAL": "literal", "PUNCTUATION": "mark"}
DEEPEST = 100


@dataclass(frozen=True)
class Node:
    """A group's `text` is its opening bracket. Offsets count characters."""

    kind: Kind
    text: str
    start: int
    end: int
    children: tuple["Node", ...] = ()


Nodes = Sequence[Node]


@lru_cache(maxsize=4096)
def parse(text: str) -> tuple[Node, ...]:
    """Comments are left out, and so is everything from a bracket that is never closed, unless it opens a namespace."""
    openers: list[Node] = []
    levels: list[list[Node]] = [[]]
    for token in _tokens(text):
        if token.kind == "mark" and token.text in _CLOSERS:
            if len(openers) == DEEPEST:
                break
            openers.append(token)
            levels.append([])
        elif openers and token.text == _CLOSERS[openers[-1].text]:
            opener, children = openers.pop(), levels.pop()
            levels[-1].append(Node("group", opener.text, opener.start, token.end, tuple(children)))
        else:
            levels[-1].append(token)
    while openers:
        opener, children = openers.pop(), levels.pop()
        if opener.text == "{" and _ends_in_namespace(levels[-1]):
            levels[-1].append(Node("group", "{", opener.start, len(text), tuple(children)))
    return tuple(levels[0])


def _ends_in_namespace(nodes: Nodes) -> bool:
    return next((n.text for n in reversed(nodes) if n.kind != "name" and n.text != "::"), "") == "namespace"


def _tokens(text: str) -> Iterator[Node]:
    # With no way left to spell a directive, nothing can end the `#if 0`. One byte a character keeps the offsets.
    inert = re.sub(r"[^\t\n -~]", "_", text.replace("#", "?").replace("%:", "?:"))
    source = f"{_OPENING}{inert}\n#endif\n"
    unit = cindex.Index.create().parse("reply.cpp", ["-std=gnu++20"], [("reply.cpp", source)])
    skip_to = 0
    for token in unit.get_tokens(extent=unit.get_extent("reply.cpp", (len(_OPENING), len(_OPENING) + len(text)))):
        extent = token.extent
        start, end = extent.start.offset - len(_OPENING), extent.end.offset - len(_OPENING)
        kind = _KINDS.get(token.kind.name)
        if kind is None or not skip_to <= start < len(text):
            continue
        if text[start] == "#" and (directive := _DIRECTIVE.match(text, start)):
            skip_to = directive.end()
            yield Node("directive", directive.group(), start, skip_to)
        else:
            yield Node(kind, text[start:end], start, end)


def levels_of(nodes: Nodes) -> Iterator[Nodes]:
    """These siblings, and the children of every group below them."""
    yield nodes
    for node in nodes:
        if node.kind == "group":
            yield from levels_of(node.children)


def leaves(nodes: Nodes) -> Iterator[Node]:
    for node in nodes:
        if node.kind == "group":
            yield from leaves(node.children)
        else:
            yield node


def spelling(nodes: Nodes) -> str:
    """Equal for code that differs only in white space and comments."""
    return " ".join(
        f"{node.text} {spelling(node.children)} {_CLOSERS[node.text]}" if node.kind == "group" else node.text
        for node in nodes
    )


def text_at(nodes: Nodes, index: int) -> str:
    return nodes[index].text if 0 <= index < len(nodes) else ""


def split_at(nodes: Nodes, *separators: str) -> list[Nodes]:
    parts: list[list[Node]] = [[]]
    for node in nodes:
        if node.text in separators:
            parts.append([])
        else:
            parts[-1].append(node)
    return [part for part in parts if part]


def names_in(text: str) -> set[str]:
    found = set()
    for node in leaves(parse(text)):
        if node.kind == "name":
            found.add(node.text)
        elif node.kind == "directive":
            found.update(re.findall(r"[A-Za-z_]\w*", node.text))
    return found


def free_names(text: str) -> Iterator[tuple[str, ...]]:
    """Each name that is not a member access, with the names after its `::`. `a::b.c` gives `("a", "b")`."""
    for level in levels_of(parse(text)):
        for index, node in enumerate(level):
            before = text_at(level, index - 1)
            qualified = (
                before == "::" and index >= 2 and (level[index - 2].kind == "name" or level[index - 2].text == ">")
            )
            if node.kind == "name" and before not in (".", "->") and not qualified:
                last = index
                while text_at(level, last + 1) == "::" and text_at(level, last + 2).isidentifier():
                    last += 2
                yield tuple(part.text for part in level[index : last + 1 : 2])


def renamed(text: str, old: str, new: str) -> str:
    for node in reversed(list(leaves(parse(text)))):
        if node.kind in ("name", "directive"):
            text = text[: node.start] + re.sub(rf"\b{re.escape(old)}\b", new, node.text) + text[node.end :]
    return text
