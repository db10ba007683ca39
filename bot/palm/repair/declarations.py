"""The file-level parts of C++ text, and the names that each declares."""

import re
from collections.abc import Iterator

from palm.repair.syntax import Node, Nodes, parse, split_at, text_at

TEST_MACROS = frozenset({"TEST", "TEST_F", "TEST_CASE", "SCENARIO", "TEST_CASE_METHOD", "TEST_CASE_FIXTURE"})
_TYPE_KEYWORDS = ("class", "struct", "union", "enum")
_DEFINING_MACRO = re.compile(r"(MATCHER|ACTION)(_P\d*)?")


def is_test(nodes: Nodes) -> bool:
    return text_at(nodes, 0) in TEST_MACROS and text_at(nodes, 1) == "(" and text_at(nodes, 2) == "{"


def is_scope(part: Nodes) -> bool:
    """A namespace or a linkage block."""
    linkage = len(part) == 3 and part[0].text == "extern" and part[1].kind == "literal"
    return part[-1].text == "{" and (part[0].text == "namespace" or linkage)


def parts_of(nodes: Nodes) -> Iterator[Nodes]:
    """Whatever does not end as a declaration does, such as prose, is left out."""
    part: list[Node] = []
    for index, node in enumerate(nodes):
        if node.kind == "directive" or is_test(nodes[index : index + 3]):
            part = []
        part.append(node)
        ends_body = node.text == "{" and text_at(nodes, index + 1) not in ("{", ",") and _has_body(part)
        if node.kind == "directive" or node.text == ";" or ends_body:
            if part[0].text != ";":
                yield part
            part = []


def _has_body(part: Nodes) -> bool:
    outer = [node.text for node in _outside_angles(part)]
    if is_scope(part) or "operator" in outer:
        return True
    return "(" in outer and "=" not in outer and "alignas" not in outer and "__attribute__" not in outer[1:2]


def _outside_angles(part: Nodes) -> list[Node]:
    outer: list[Node] = []
    depth = 0
    for node in part:
        in_signature = not any(seen.text in ("=", "operator") for seen in outer)
        if node.text == "<" and in_signature:
            depth += 1
        elif depth and node.text in (">", ">>"):
            depth = max(0, depth - len(node.text))
        elif not depth:
            outer.append(node)
    return outer


def declared_by(part: Nodes) -> set[str]:
    """A member that is defined outside its class counts as that class."""
    if part[0].kind == "directive":
        macro = re.match(r"#\s*define\s+(\w+)", part[0].text)
        return {macro[1]} if macro else set()
    if is_scope(part):
        inner = {name for each in parts_of(part[-1].children) for name in declared_by(each)}
        return inner | {node.text for node in part if node.kind == "name"}
    if _DEFINING_MACRO.fullmatch(part[0].text) and text_at(part, 1) == "(":
        return {node.text for node in part[1].children[:1]}
    outer = _outside_angles(part)
    texts = [node.text for node in outer]
    if texts[:2] == ["using", "namespace"] or "operator" in texts:
        return set()
    if texts[:1] == ["using"] and "=" not in texts:
        return {piece[-1].text for piece in split_at(outer, ",", ";")}
    if "{" in texts and any(keyword in texts[: texts.index("{")] for keyword in _TYPE_KEYWORDS) and texts[-1] == ";":
        return _type_names(outer, texts.index("{"))
    return {name for piece in split_at(outer, ",") if (name := _declarator(piece))}


def _type_names(outer: Nodes, body: int) -> set[str]:
    head = [node.text for node in outer[:body] if node.kind == "name"]
    names = {*head[:1], *(node.text for node in outer[body:] if node.kind == "name")}
    if any(node.text == "=" for node in outer[:body]):
        return {_declarator(outer)}
    if any(node.text == "enum" for node in outer[:body]):
        names |= {enumerator[0].text for enumerator in split_at(outer[body].children, ",")}
    return names


def _declarator(piece: Nodes) -> str:
    for index, node in enumerate(piece):
        if node.text == "(" and text_at(node.children, 0) in ("*", "&"):
            return _declarator(node.children)
        if node.kind == "name" and text_at(piece, index + 1) in ("(", "[", "{", "=", ";", ""):
            owner = index - 3 if text_at(piece, index - 1) == "~" else index - 2
            if node.text != "__attribute__":
                return text_at(piece, owner) if text_at(piece, owner + 1) == "::" else node.text
    return ""


def defined_in(helper: str) -> set[str]:
    """The names that a helper defines, and so those on which two helpers can clash."""
    names: set[str] = set()
    for part in parts_of(parse(helper)):
        if is_scope(part):
            names |= defined_in(helper[part[-1].start + 1 : part[-1].end - 1])
            continue
        texts = [node.text for node in part]
        prototype = texts[-1] == ";" and "(" in texts and not {"=", "{", "static", "const", "typedef"} & set(texts)
        refers = texts[0] in ("using", "extern", *_TYPE_KEYWORDS) and not {"=", "{"} & set(texts)
        if not prototype and not refers:
            names |= declared_by(part)
    return names
