"""The faults that each kind of site can hold."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from palm.mutants.sites import Place


@dataclass(frozen=True)
class Fault:
    """`shown` is what a person would have written. `code` does the same, with exactly the type of the original."""

    operator: str
    shown: str
    code: str


_BOUNDARY = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_NEGATION = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_LOGIC = {"&&": "||", "||": "&&", "and": "or", "or": "and"}
_ARITHMETIC = {"+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "<<": ">>", ">>": "<<", "&": "|", "|": "&", "^": "|"}
_BINDS_LOOSER = {"*", "&", "^", "&&", "and"}
_NEUTRAL_OPERAND = {"+": "0", "-": "0", "<<": "0", ">>": "0", "/": "1"}
_NUMBER = re.compile(r"(?P<digits>-?(?:0|[1-9]\d*)|0[xX][0-9a-fA-F]+)(?P<suffix>[uUlL]*)")
_STRING_PIECE = re.compile(r'\\(?:[xuU][0-9a-fA-F]+|[0-7]+|.)|%[^A-Za-z%"]*[hlLjzt]*[A-Za-z%]|\{[^}"]*\}|.', re.DOTALL)
_EMPTY_VALUE = re.compile(r'""|(?:std::)?nullopt|std::[\w:<>, ]+(?:\(\)|\{\})')
_NEEDS_NO_PARENTHESES = re.compile(r"\w(?:[\w.:]|->|\([^()]*\)|\[[^\[\]]*\])*|\([^()]*\)")


def faults_at(place: Place) -> list[Fault]:
    return list(_OPERATORS[place.site.kind](place))


def _comparison(place: Place) -> Iterator[Fault]:
    """A class or a template parameter may have only the operator that is written, so only that one is used."""
    left, sign, right = place.parts
    if sign in _BOUNDARY and not place.has("picks_operand"):
        shown = place.with_part(1, _BOUNDARY[sign])
        yield Fault("boundary", shown, f"!(({right}) {sign} ({left}))" if place.has("generic") else shown)
    if sign in _NEGATION:
        yield Fault("negated comparison", place.with_part(1, _NEGATION[sign]), f"!({place.text})")
    # Without this, the numbers on either side of a constant would catch every fault, and no test would hit it.
    if sign in ("==", "!=") and right not in ("0", "NULL", "nullptr"):
        never, always = f"(({place.text}) && 0)", f"(({place.text}) || 1)"
        yield Fault("never equal", "0" if sign == "==" else "1", never if sign == "==" else always)


def _logic(place: Place) -> Iterator[Fault]:
    left, sign, right = place.parts
    yield Fault("dropped operand", left, f"!!({left})")
    yield Fault("dropped operand", right, f"!!({right})")
    if sign in _LOGIC:
        yield _swapped("logic", place, _LOGIC[sign])


def _arithmetic(place: Place) -> Iterator[Fault]:
    _, sign, right = place.parts
    plain = sign.removesuffix("=")
    if plain in _ARITHMETIC and _NEUTRAL_OPERAND.get(plain) != right:
        yield _swapped("arithmetic", place, sign.replace(plain, _ARITHMETIC[plain]))


def _swapped(operator: str, place: Place, sign: str) -> Fault:
    shown = place.with_part(1, sign)
    regrouped = place.has("operand") and place.parts[1] in _BINDS_LOOSER
    return Fault(operator, f"({shown})" if regrouped else shown, place.with_part(1, f" {sign} "))


def _concatenation(place: Place) -> Iterator[Fault]:
    left, _, right = place.parts
    if left != right:
        yield Fault("swapped operands", f"{right} + {_grouped(left)}", f"({right}) + ({left})")


def _step(place: Place) -> Iterator[Fault]:
    shown = place.with_part(0, "--" if place.parts[0] == "++" else "++")
    yield Fault("step", shown, shown)


def _sign(place: Place) -> Iterator[Fault]:
    yield Fault("dropped sign", place.parts[0], f"+({place.parts[0]})")


def _not(place: Place) -> Iterator[Fault]:
    yield Fault("dropped negation", place.parts[0], f"!({place.text})")


def _condition(place: Place) -> Iterator[Fault]:
    yield Fault("negated condition", f"!{_grouped(place.text)}", f"!({place.text})")


def _integer(place: Place) -> Iterator[Fault]:
    for direction, step in (("up", 1), ("down", -1)):
        if place.has(direction):
            yield _moved(place, step, _literal_like(place.text, int(place.site.value) + step))


def _real(place: Place) -> Iterator[Fault]:
    yield _moved(place, 1)
    yield _moved(place, -1)


def _moved(place: Place, step: int, literal: str | None = None) -> Fault:
    change = "+ 1" if step > 0 else "- 1"
    spelt_out = f"({place.text} {change})" if place.has("operand") else f"{place.text} {change}"
    return Fault("constant", literal or spelt_out, f"(__typeof__({place.text}))(({place.text}) {change})")


def _literal_like(original: str, value: int) -> str | None:
    if original.startswith("'") and 32 <= value < 127 and chr(value) not in "'\\":
        return f"'{chr(value)}'"
    if number := _NUMBER.fullmatch(original):
        hexadecimal = number["digits"].lower().startswith("0x") and value >= 0
        return (f"0x{value:X}" if hexadecimal else str(value)) + number["suffix"]
    return None


def _boolean(place: Place) -> Iterator[Fault]:
    word = "true" if place.site.value == "0" else "false"
    shown = {"true": word, "false": word, "TRUE": word.upper(), "FALSE": word.upper()}.get(place.text, f"!{place.text}")
    yield Fault("constant", shown, f"(__typeof__({place.text}))!({place.text})")


def _string(place: Place) -> Iterator[Fault]:
    """One character changes, so that the array keeps its type, and none that a format gives a meaning to."""
    text = place.text
    if text == '""' and place.has("decays"):
        yield Fault("string", '"X"', '"X"')
    if not text.startswith('"'):
        return
    for piece in _STRING_PIECE.finditer(text, 1):
        if piece[0] == '"':
            return
        if len(piece[0]) == 1 and piece[0].isascii() and piece[0] not in "%{}":
            changed = text[: piece.start()] + ("Y" if piece[0] in "xX" else "X") + text[piece.end() :]
            yield Fault("string", changed, changed)
            return


def _other_name(operator: str) -> Callable[[Place], Iterator[Fault]]:
    def faults(place: Place) -> Iterator[Fault]:
        shown = place.with_part(0, place.site.value)
        yield Fault(operator, shown, shown)

    return faults


def _conversion_call(place: Place) -> Iterator[Fault]:
    yield Fault("dropped call", _grouped(place.parts[0]), place.parts[0])


def _statement(_place: Place) -> Iterator[Fault]:
    yield Fault("dropped statement", "", "(void)0")


def _jump(_place: Place) -> Iterator[Fault]:
    yield Fault("dropped statement", "", "")


def _loop_exit(place: Place) -> Iterator[Fault]:
    yield Fault("loop exit", place.site.value, place.site.value)


def _return(place: Place) -> Iterator[Fault]:
    value = place.parts[0]
    results = {
        "bool": [f"!{_grouped(value)}"],
        "truth": ["false", "true"],
        "bit": ["0", "1"],
        "number": [f"{_grouped(value)} + 1", "0"],
        "pointer": ["nullptr" if place.has("c++11") else "0"],
        "container": [] if _EMPTY_VALUE.fullmatch(value) else ["{}"],
    }
    for result in results[place.site.value]:
        yield Fault("returned value", f"return {result}", f"return {result}")


def _grouped(text: str) -> str:
    return text if _NEEDS_NO_PARENTHESES.fullmatch(text) else f"({text})"


_OPERATORS: dict[str, Callable[[Place], Iterator[Fault]]] = {
    "comparison": _comparison,
    "logic": _logic,
    "arithmetic": _arithmetic,
    "concatenation": _concatenation,
    "step": _step,
    "sign": _sign,
    "not": _not,
    "condition": _condition,
    "integer": _integer,
    "real": _real,
    "boolean": _boolean,
    "string": _string,
    "enumerator": _other_name("constant"),
    "opposite_call": _other_name("opposite call"),
    "conversion_call": _conversion_call,
    "statement": _statement,
    "jump": _jump,
    "loop_exit": _loop_exit,
    "return": _return,
}
