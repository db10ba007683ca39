"""Give a parameter whose name says nothing the name that its type or its function suggests."""

from collections import Counter

from palm.domain.api import Callable, Parameter
from palm.engines.search.words import unqualified, vocabulary, words_of

_ENDS_OF_A_TRANSFER = vocabulary("in input out output source src dest dst file handle")


def telling_parameters(callable: Callable) -> tuple[Parameter, ...]:
    """`set_delim(struct parser *p, char c)` has `parser` and `delim`."""
    wanted = [_suggestion(callable, one) if len(one.name) == 1 else one.name for one in callable.parameters]
    # It is the right-hand side of nothing, unless it is another object of the class.
    if wanted == ["rhs"] and not (callable.owner and callable.owner in callable.parameters[0].type.canonical):
        wanted = ["value"]
    # As in the standard library's views, it counts the characters before it.
    if wanted[1:] == ["count"] and callable.kind == "constructor" and "view" in words_of(unqualified(callable.owner)):
        wanted[1] = "size"
    # In `load_fd(int input, size_t flags)`, the function's name says what the number is.
    numbers = [at for at, one in enumerate(callable.parameters) if one.type.spelling == "int"]
    if callable.name.lower().endswith("fd") and numbers and wanted[numbers[0]] in _ENDS_OF_A_TRANSFER:
        wanted[numbers[0]] = "fd"
    takers = Counter(wanted)
    return tuple(
        parameter.model_copy(update={"name": name}) if name and takers[name] == 1 else parameter
        for parameter, name in zip(callable.parameters, wanted, strict=True)
    )


def property_of(function: str, verb: str) -> str:
    """`parser_get_quote` gives `quote` for the verb `get`."""
    words = words_of(unqualified(function))
    return "_".join(words[words.index(verb) + 1 :]) if verb in words else ""


def _suggestion(callable: Callable, parameter: Parameter) -> str:
    target = parameter.type.element or parameter.type
    if target.kind == "record" and not target.template:
        return "".join([word for word in words_of(unqualified(target.canonical)) if len(word) > 2][-1:])
    # After a row of values, a number is its length.
    others = [one.type.element or one.type for one in callable.parameters if one is not parameter]
    is_the_value = parameter is callable.parameters[-1] and all(one.kind == "record" for one in others)
    is_the_value &= len(others) < 2 and not (others and parameter.name == "n")
    return property_of(callable.name, "set") if is_the_value else ""
