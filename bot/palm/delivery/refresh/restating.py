"""Make a test expect the value that its failed assertion saw."""

import re
from collections.abc import Iterable, Mapping

from palm.domain.api import Api, Constant
from palm.repair.assertions import assertions_in
from palm.repair.syntax import Nodes, leaves

# A fatal assertion guards the lines after it, which would make no sense with another value.
_OPPOSITES = {"EXPECT_TRUE": "EXPECT_FALSE", "CHECK": "CHECK_FALSE"}
_OPPOSITES |= {false: true for true, false in _OPPOSITES.items()}
_COMPARING = re.compile(r"EXPECT_(EQ|STREQ|NEAR)|CHECK")
_NUMBER = re.compile(r"(-?\d+(?:\.\d*)?(?:e[-+]?\d+)?)([fulFUL]*)(?: \(0x\w+\))?")
_TEXT = re.compile(r'"(?:[ !#-\[\]-~]|\\[ -~])*"')
_CHARACTER = re.compile(r"('(?:[ -~]|\\\w+|\\[ -~])')(?: \((-?\d+).*\))?")
_BYTES = re.compile(r"\d-byte object <([\dA-F -]+)>")
_CONDITIONS = re.compile(r"When|After|With|For|If| when | after | with | for | if |$")

Family = tuple[Constant, ...]


def families_of(apis: Iterable[Api]) -> list[Family]:
    """Constants that may stand in for each other: an enumeration's, or those that one function returns."""
    return [
        family
        for api in apis
        for family in (*(one.constants for one in api.enumerations), *(one.returned_constants for one in api.bodies))
    ]


def restated(test: str, seen: Mapping[int, str], families: list[Family], file: str = "") -> str | None:
    """`seen` has each failure's value by its line, from 0. None unless each of those expects one plain value."""
    outcomes = []
    for line, actual in seen.items():
        if (edit := _edit(test, line, actual, families)) is None:
            return None
        test, old, new = edit
        outcomes.append((old, new))
    renamed = (_renamed(test, old, new, file) for old, new in outcomes)
    return next((text for text in renamed if text != test), test)


def _edit(test: str, line: int, actual: str, families: list[Family]) -> tuple[str, str, str] | None:
    """The new text, the old value and the new value."""
    for assertion in assertions_in(test):
        if not assertion.arguments or not assertion.operands:
            continue
        first, last = assertion.arguments[0][0].start, assertion.arguments[-1][-1].end
        start = test.rfind(assertion.macro, 0, first)
        if not test.count("\n", 0, start) <= line <= test.count("\n", 0, last):
            continue
        if assertion.macro in _OPPOSITES and (assertion.macro != "CHECK" or len(assertion.operands) == 1):
            flipped = test[:start] + _OPPOSITES[assertion.macro] + test[start + len(assertion.macro) :]
            was_false = assertion.macro.endswith("FALSE")
            return flipped, str(not was_false), str(was_false)
        if len(assertion.operands) == 2 and _COMPARING.fullmatch(assertion.macro) and _is_value(assertion.operands[1]):
            begin, end = assertion.operands[1][0].start, assertion.operands[1][-1].end
            old = test[begin:end]
            if new := _literal(old, actual.strip(), families):
                # The lines after it must keep their numbers.
                return test[:begin] + new + "\n" * old.count("\n") + test[end:], old, new
    return None


def _is_value(nodes: Nodes) -> bool:
    return all(node.kind != "group" for node in nodes) and not {".", "->"} & {node.text for node in leaves(nodes)}


def _literal(old: str, actual: str, families: list[Family]) -> str | None:
    """What a framework printed, in the form of the value that it replaces."""
    if old.startswith('"'):
        # doctest prints a text without its quotes.
        return next(filter(_TEXT.fullmatch, (actual, f'"{actual}"' if actual != "NULL" else "")), None)
    if character := _CHARACTER.fullmatch(actual):
        if old.startswith("'"):
            return character[1]
        actual = character[2] or "0"
    if dumped := _BYTES.fullmatch(actual):
        actual = str(int.from_bytes(bytes.fromhex(dumped[1].replace("-", "")), "little", signed=True))
    if actual in ("true", "false"):
        return actual if old in ("true", "false") else None
    if not (number := _NUMBER.fullmatch(actual)):
        return None
    if written := _NUMBER.fullmatch(old):
        is_real = bool(re.search("[.e]", written[1]))
        return number[1] + ".0" * (is_real and not re.search("[.e]", number[1])) + written[2]
    if hexadecimal := re.fullmatch(r"0x[\da-fA-F]+([ulUL]*)", old):
        return f"{int(number[1]):#x}{hexadecimal[1]}" if number[1].isdigit() else None
    kin = [constant for family in families if any(one.name == old for one in family) for constant in family]
    named = next((constant.name for constant in kin if str(constant.value) == number[1]), None)
    return named or (number[1] if old.isupper() else None)


def _renamed(test: str, old: str, new: str, file: str) -> str:
    """A name that states the old outcome states the new one, unless its file has that name already."""
    opening = re.search(r'(?m)^\s*TEST\w*\s*\((?:\s*\w+\s*,)?\s*"?([^")]*)', test)
    old_words, new_words = _words(old), _words(new)
    if opening is None or not old_words or not new_words:
        return test
    name = opening[1]
    outcome = _CONDITIONS.split(name)[0]
    is_title = " " in name

    def spelled(words: list[str]) -> str:
        return " ".join(words) if is_title else "".join(map(str.capitalize, words))

    # A name leaves out the prefix that the constants share.
    while not outcome.endswith(spelled(old_words)):
        if len(old_words) == 1 or old_words[0] != new_words[0] or len(new_words) == 1:
            return test
        old_words, new_words = old_words[1:], new_words[1:]
    renamed = outcome.removesuffix(spelled(old_words)) + spelled(new_words) + name[len(outcome) :]
    if re.search(rf"\b{re.escape(renamed)}\b", file):
        return test
    return test[: opening.start(1)] + renamed + test[opening.end(1) :]


def _words(value: str) -> list[str]:
    plain = re.sub(r"(?<=\d)[fulFUL]+$", "", value.rpartition("::")[2])
    spoken = re.sub(r"^-", "minus ", re.sub(r"(?<=\d)\.(?=\d)", " point ", re.sub(r"\.0$|^k(?=[A-Z])", "", plain)))
    return ["zero" if word == "0" else word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", spoken)]
