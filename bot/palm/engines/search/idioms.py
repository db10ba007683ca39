"""Which of several ways to do one thing a library means its users to take."""

from collections.abc import Callable, Mapping, Sequence

from palm.domain.api import Body
from palm.engines.search.operations import Construction, Operation
from palm.engines.search.sequence import Domain

Distance = Callable[[Operation], int | None]


def find_operators(operations: Sequence[Operation], bodies: Mapping[str, Body]) -> dict[int, int]:
    """For each method that an `operator<<` only passes its operands on to, that operator."""
    methods = {(one.callable.id, _operands(one)): index for index, one in enumerate(operations) if one.callable}
    found = {}
    for index, operation in enumerate(operations):
        body = bodies.get(operation.callable.id) if operation.callable and operation.name == "operator<<" else None
        callees = [callee for callee in body.callees if callee in bodies] if body else []
        if len(callees) == 1 and (method := methods.get((callees[0], _operands(operation)))) is not None:
            found[method] = index
    return {method: index for method, index in found.items() if operations[method].name != "operator<<"}


def _operands(operation: Operation) -> tuple[Domain, ...]:
    return tuple(part.without_preferences() for part in operation.domain.parts)


def find_adapted(operations: Sequence[Operation], distance: Distance) -> list[Operation]:
    """The methods of a class that only wraps another object, whose own methods lead to the scope more directly."""
    distances = [(one, steps) for one in operations if (steps := distance(one)) is not None]
    constructors = [one for one in operations if isinstance(one, Construction) and not _copies(one)]

    def wraps_a_nearer_one(constructor: Operation, steps: int) -> bool:
        wrapped = constructor.domain.parts
        nearer = (one for one, own in distances if own < steps)
        return constructor.changes_first and any(one.domain.parts[:1] == wrapped for one in nearer)

    def is_adapted(method: Operation, steps: int) -> bool:
        owner = method.callable.owner if method.callable and method.callable.kind == "method" else None
        own = [one for one in constructors if one.made == owner]
        return bool(own) and all(wraps_a_nearer_one(one, steps) for one in own)

    return [one for one, steps in distances if steps and is_adapted(one, steps)]


def find_undeclared(operations: Sequence[Operation], distance: Distance) -> list[Operation]:
    """The callers of the scope that no header declares, where a header declares some other."""
    callers = [one for one in operations if one.callable and distance(one)]
    undeclared = [one for one in callers if one.callable and one.callable.header is None]
    return undeclared if len(undeclared) < len(callers) else []


def _copies(constructor: Construction) -> bool:
    targets = [member.shape.type.element for member in constructor.members.items]
    return [target and target.canonical for target in targets] == [constructor.made]
