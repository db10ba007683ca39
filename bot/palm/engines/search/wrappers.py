"""Call a function through the macro that its users call, as `stream_init(s)` for `stream_init_(s, sizeof *(s))`."""

from collections.abc import Sequence

from palm.domain.api import Callable, Wrapper


def through_macros(function: Callable, wrappers: Sequence[Wrapper]) -> list[Callable]:
    """Each has the function's id, and the macro's name and parameters."""
    # Braces would not keep a struct's fields together as one argument of a macro.
    if function.overloaded or function.variadic or any(one.type.kind == "record" for one in function.parameters):
        return []
    # Under another name, a macro is one use of the function among many.
    own = [one for one in wrappers if one.function == function.name and _bare(one.name) in _bare(function.name)]
    return [
        function.model_copy(
            update={
                "name": wrapper.name,
                "header": wrapper.header,
                "parameters": tuple(function.parameters[place] for place in wrapper.places),
            }
        )
        for wrapper in own
        if max(wrapper.places, default=-1) < len(function.parameters)
    ]


def _bare(name: str) -> str:
    return name.replace("_", "").lower()
