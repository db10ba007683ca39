"""Give a parameter the flags that its namesakes are known to take."""

from collections.abc import Hashable, Sequence

from palm.domain.api import Callable, Parameter


def with_shared_flags(callables: Sequence[Callable]) -> list[Callable]:
    """A setter's `options` are those of the same type's init function, though its own code may not show that."""
    known = {_place(one, own): own for one in callables for own in one.parameters if own.is_flag_set and own.constants}

    def completed(callable: Callable, parameter: Parameter) -> Parameter:
        model = known.get(_place(callable, parameter))
        if model is None or not _subject(callable) or not {*parameter.constants} <= {*model.constants}:
            return parameter
        return parameter.model_copy(update={"constants": model.constants, "is_flag_set": True})

    return [
        one.model_copy(update={"parameters": tuple(completed(one, parameter) for parameter in one.parameters)})
        for one in callables
    ]


def _place(callable: Callable, parameter: Parameter) -> Hashable:
    return _subject(callable), parameter.name, parameter.type.canonical


def _subject(callable: Callable) -> str:
    """The type that it works on."""
    first = callable.parameters[0].type.element if callable.parameters else None
    return callable.owner or (first.canonical if first and first.kind == "record" else "")
