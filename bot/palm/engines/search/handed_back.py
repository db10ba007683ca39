"""Recognise the bytes that a call hands back, and the out-parameter that counts them."""

from collections.abc import Sequence

from palm.domain.api import Parameter, Type
from palm.engines.search import roles
from palm.engines.search.words import has_word


def holds_bytes(type: Type) -> bool:
    """A pointer to bytes that need not end in a zero."""
    target = type.element if type.kind == "pointer" else None
    return (
        target is not None
        and roles.is_byte(target)
        and target.kind not in ("void", "enum")
        and target.canonical != "char"
    )


def count_out(parameters: Sequence[Parameter], first: int) -> str:
    """Thunk code that reads a last parameter which measures no buffer of the caller's. `first` is where they start."""
    if not parameters or (len(parameters) > 1 and holds_bytes(parameters[-2].type)):
        return ""
    last, argument = parameters[-1], f"a{first + len(parameters) - 1}"
    target = last.type.element
    if not target or target.kind != "integer" or target.const or not has_word(last.name, roles.SIZE):
        return ""
    return f"({argument} ? *{argument} : 0)" if last.type.kind == "pointer" else argument
