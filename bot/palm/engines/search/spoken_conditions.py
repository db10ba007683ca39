"""Put a condition of the source into a few words, where it is simple enough for that."""

import re

from palm.engines.search.shapes.scalars import spoken_character
from palm.engines.search.words import words_of

_NAME = r"[A-Za-z_]\w*"
_PATH = re.compile(rf"\*?(?:{_NAME}(?:\(\))?(?:->|\.|::))*(?P<name>{_NAME})(?:\(\))?")
_CALL = re.compile(rf"(?:{_NAME}(?:->|\.|::))*(?P<name>{_NAME})\((?P<arguments>[^()]*)\)")
_CAST = re.compile(r"(?<!sizeof)\((?:const |unsigned |struct )*\w+ ?\**\) ?(?=[\w(])|\((?:unsigned )?char\) ?")
_TYPES_LIMIT = re.compile(r"(?:std::)?numeric_limits<(?:\w+::)*(\w+?)(?:_t)?>::(\w+)(?:\(\))?")
_COMPARISON = re.compile(r"(?P<left>.+?) ?(?<![-<>])(?P<sign>==|!=|<=|>=|<|>)(?![<>]) ?(?P<right>.+)")
_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_RELATION = {"==": "is", "!=": "is not", "<": "is below", "<=": "is at most", ">": "is above", ">=": "is at least"}
_SIGN = {"<": "is negative", ">": "is positive", "<=": "is not positive", ">=": "is not negative"}
_CONSTANT = re.compile(r"-?\d+|'\\?.'|NULL|nullptr|[A-Z][A-Z\d_]+")
_ESCAPES = {"0": "\0", "n": "\n", "r": "\r", "t": "\t", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
_LINK = re.compile(rf"({_NAME})->_?(next|prev|parent|child)_?")
_ELEMENT = re.compile(r"\*\(?[\w +]+\)?|\w+\[[\w +]+\]")
_READ = re.compile(rf"\w*(?:read|load|peek)\w*\(({_NAME})\)(?: & \w+)?", re.IGNORECASE)
_AMOUNTS = ("size", "len", "length", "count")
_PREDICATE = re.compile(r"(is|has|can)(.+)")


def as_code(text: str, holds: bool) -> str:
    """The condition, or its opposite."""
    text = _without_parentheses(text)
    if holds:
        return text
    if (comparison := _comparison(text)) is not None:
        return f"{comparison['left']} {_OPPOSITE[comparison['sign']]} {comparison['right']}"
    if text.startswith("!"):
        return _without_parentheses(text[1:].strip())
    return f"!{text}" if _PATH.fullmatch(text) or _CALL.fullmatch(text) else f"!({text})"


def as_words(text: str, holds: bool) -> str:
    """Empty where words would say less than the inputs do."""
    text = _without_parentheses(_CAST.sub("", _TYPES_LIMIT.sub(r"\1_\2", text)))
    if text.startswith("!"):
        return as_words(text[1:], not holds)
    if (comparison := _comparison(text)) is None:
        return _truth(text, holds)
    left, sign, right = (_without_parentheses(part) for part in comparison.groups())
    if _CONSTANT.fullmatch(left):
        left, sign, right = right, _MIRRORED[sign], left
    sign = sign if holds else _OPPOSITE[sign]
    if (link := _LINK.fullmatch(left)) and right in ("0", "NULL", "nullptr") and (owner := _operand(link[1])):
        return f"{owner} has {'no' if sign == '==' else 'a'} {link[2]}"
    subject, other = _operand(left), _operand(right)
    if not subject and sign == "==" and right.startswith("'") and _ELEMENT.fullmatch(left):
        return f"input has {other}" if other and right != r"'\0'" else ""
    if not subject and other and sign in ("==", "!=") and right.isupper() and (read := _READ.fullmatch(left)):
        return f"{source} {'has' if sign == '==' else 'lacks'} {other}" if (source := _operand(read[1])) else ""
    if not subject or not other:
        return ""
    if subject == other:
        if sign in ("==", "!=") and "->" in left and "->" in right:
            return f"{subject.removesuffix('s')}s {'are equal' if sign == '==' else 'differ'}"
        subject, other = (" ".join(words_of(part)[:1]) for part in (left, right))
    if subject == other:
        return ""
    return f"{subject} {_SIGN[sign]}" if right == "0" and sign in _SIGN else f"{subject} {_RELATION[sign]} {other}"


def _comparison(text: str) -> re.Match[str] | None:
    found = _COMPARISON.fullmatch(text)
    return found if found and _is_balanced(found["left"]) and not re.search(r"&&|\|\||\?", text) else None


def _truth(text: str, holds: bool) -> str:
    negation = "" if holds else "not"
    call, path = _CALL.fullmatch(text), _PATH.fullmatch(text)
    words = words_of((call or path or {"name": ""})["name"])
    verb = next((index for index, word in enumerate(words) if word in ("is", "has", "can")), None)
    if call:
        receiver = re.split(r"->|\.", text[: call.start("name")])[-2:-1]
        argument = call["arguments"].partition(",")[0].strip()
        subject = _operand(receiver[0] if receiver else argument)
        if not subject and _ELEMENT.fullmatch(argument) and words[-1] == "char":
            subject = "character"
        if words == ["empty"] and subject:
            return f"{subject} is {negation} empty"
        if predicate := _PREDICATE.fullmatch(" ".join(words[verb or 0 :])):
            negation = "no" if negation and predicate[1] == "has" else negation
            return f"{subject} {predicate[1]} {negation} {predicate[2]}" if subject else ""
        return ""
    if not path or not (subject := _operand(text)):
        return ""
    if words[-1:] and words[-1] in _AMOUNTS and verb is None:
        return f"{subject} is {'not ' * holds}zero"
    return f"{negation} {' '.join(words[verb + 1 :])}" if verb == 0 else f"{subject} is {negation} set"


def _operand(text: str) -> str:
    text = text.strip()
    if text in ("NULL", "nullptr"):
        return "null"
    if character := re.fullmatch(r"'(\\?)(.)'", text):
        return spoken_character(ord(_ESCAPES.get(character[2], character[2]) if character[1] else character[2]) % 256)
    if number := re.fullmatch(r"(-?)(\d{1,6})[uUlL]*", text):
        return "zero" if number[2] == "0" else f"{'minus' * len(number[1])} {number[2]}"
    if (call := _CALL.fullmatch(text)) and call["name"] == "strlen":
        return f"{inner} length" if (inner := _operand(call["arguments"])) else ""
    if call and call["name"] == "sizeof":
        measured = call["arguments"].rpartition(" ")[2].removesuffix("_t")
        return f"size of {inner}" if (inner := _operand(measured)) else ""
    path = _PATH.fullmatch(text)
    if not path or text.startswith("*") or len(path["name"].strip("_")) < 2:
        return ""
    return " ".join(word for word in words_of(path["name"]) if word not in ("m", "k", "p"))


def _is_balanced(text: str) -> bool:
    depth = 0
    for character in re.sub(r"'\\?.'", "", text):
        depth += (character in "([") - (character in ")]")
        if depth < 0:
            return False
    return depth == 0


def _without_parentheses(text: str) -> str:
    text = text.strip()
    while text.startswith("(") and text.endswith(")") and _is_balanced(text[1:-1]):
        text = text[1:-1].strip()
    return text
