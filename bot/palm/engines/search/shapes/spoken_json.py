"""Put a JSON object or array into a few words, or the way in which two of them differ."""

import json
import re
from collections.abc import Iterator

KEY = re.compile(rb'"(\w+)":')
_NUMBER = re.compile(rb"-?\d[\d.eE+-]*")
Pairs = tuple[tuple[str, object], ...]
"""An object, with its keys in their order and their number. An array is a list."""


def _parsed(text: bytes) -> Pairs | list[object] | None:
    try:
        value = json.loads(text, object_pairs_hook=tuple)
    except ValueError:
        return None
    return value if isinstance(value, tuple | list) else None


def _children(value: object) -> list[object]:
    return [child for _, child in value] if isinstance(value, tuple) else value if isinstance(value, list) else []


def _key_lists(value: object) -> Iterator[list[str]]:
    if isinstance(value, tuple):
        yield [key for key, _ in value]
    for child in _children(value):
        yield from _key_lists(child)


def _kind(value: object) -> str:
    return "object" if isinstance(value, tuple) else "array"


def without_each_item(text: bytes) -> Iterator[bytes]:
    """For an array of several."""
    if isinstance(_parsed(text), list) and len(items := json.loads(text)) > 1:
        for place in range(len(items)):
            yield json.dumps(items[:place] + items[place + 1 :], separators=(",", ":")).encode()


def count_duplicate_keys(text: bytes) -> int:
    """Within each pair of braces, whether or not the text is whole."""
    open_objects: list[set[bytes]] = [set()]
    count = 0
    for mark in re.finditer(KEY.pattern + rb"|[{}]", text):
        if mark[0] == b"{":
            open_objects.append(set())
        elif mark[0] == b"}":
            open_objects = open_objects[:-1] or open_objects
        else:
            count += mark[1] in open_objects[-1]
            open_objects[-1].add(mark[1])
    return count


def describe_json(text: bytes) -> str:
    """Empty for any other text."""
    if (value := _parsed(text)) is None:
        return ""
    if not value:
        return f"is empty {_kind(value)}"
    for keys in _key_lists(value):
        if len(set(keys)) < len(keys):
            return "has duplicate keys"
        if len({key.lower() for key in keys}) < len(keys):
            return "has keys that differ in case"
        if "" in keys:
            return "has empty key"
    if any(key.isupper() for keys in _key_lists(value) for key in keys):
        return "has upper case key"
    if inner := [child for child in _children(value) if isinstance(child, tuple | list)]:
        if _kind(inner[0]) == _kind(value):
            return f"has nested {_kind(value)}"
        kind = f"{'' if any(inner) else 'empty '}{_kind(inner[0])}{'s' if inner[1:] else ''}"
        return f"has {kind} in {_kind(value)}"
    # Shrinking leaves a literal only where a number will not do.
    if len(literals := {child for child in _children(value) if child is None or isinstance(child, bool)}) == 1:
        return f"has {json.dumps(literals.pop())} in {_kind(value)}"
    if all(type(child) in (int, float) for child in value):
        return "is array of one number" if len(value) == 1 else f"is array of {len(value)} numbers"
    noun = "key" if isinstance(value, tuple) else "item"
    return f"has one {noun}" if len(value) == 1 else f"has {len(value)} {noun}s"


def _compare_numbers(first: bytes, second: bytes) -> str:
    try:
        return "numbers differ" if float(first) != float(second) else "numbers are equal"
    except ValueError:
        return ""


def describe_difference(texts: dict[str, bytes]) -> str:
    """Of two texts by name. Empty unless both are numbers, objects or arrays."""
    if all(map(_NUMBER.fullmatch, texts.values())):
        return _compare_numbers(*texts.values())
    (first_name, first), (second_name, second) = ((name, _parsed(text)) for name, text in texts.items())
    if first is None or second is None or type(first) is not type(second):
        return ""
    if isinstance(first, list):
        longer = first_name if len(first) > len(second) else second_name
        return "items differ" if len(first) == len(second) else f"{longer} has more items"
    ours, theirs = (next(_key_lists(value)) for value in (first, second))
    if set(ours) == set(theirs):
        is_reordered = sorted(map(repr, first)) == sorted(map(repr, second))
        return "keys are in another order" if is_reordered else "values differ"
    if {key.lower() for key in ours} == {key.lower() for key in theirs}:
        return "keys differ in case"
    if set(ours) < set(theirs) or set(theirs) < set(ours):
        extra = "an extra key" if len(set(ours) ^ set(theirs)) == 1 else "extra keys"
        return f"{first_name if set(theirs) < set(ours) else second_name} has {extra}"
    return "keys differ"
