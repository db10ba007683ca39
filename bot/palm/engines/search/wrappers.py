"""Call a function through the macro that its users call, as `stream_init(s)` for `stream_init_(s, sizeof *(s))`."""

from collections.abc import Sequence

from palm.domain.api import Callable, Wrapper


def through_macros(function: Callable, wrappers: Sequence[Wrapper]) -> list[Callable]:
    """Each has the function's id, and the macro's name and parameters."""
    own = [one for one in wrappers if one.function == function.name and not function.overloaded]
    return [
        function.model_copy(
            update={
                "name": wrapper.name,
                "header": wrapper.header,
                "parameters": tuple(function.parameters[place] for place in wrapper.places),
            }
        )
        for wrapper in own
        if not function.variadic and max(wrapper.places, default=-1) < len(function.parameters)
    ]
