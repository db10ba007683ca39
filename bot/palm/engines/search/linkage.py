"""Which functions a built library can run."""

from collections.abc import Set
from dataclasses import dataclass, field

from palm.domain.api import Callable
from palm.engines.search.operations import Operation
from palm.engines.search.setups import StubScript


@dataclass(frozen=True)
class Linkage:
    """What the built library defines, lacks and takes from the system, as mangled symbols."""

    defined: Set[str]
    undefined: Set[str]
    imported: Set[str] = field(default_factory=frozenset)
    variables: tuple[str, ...] = ()
    """The needs that define the variables among the undefined symbols."""

    def imports_any(self, *fragments: str) -> bool:
        return any(fragment in symbol for symbol in self.imported for fragment in fragments)

    def defines(self, callable: Callable) -> bool:
        return callable.inline or callable.virtual or callable.symbol in self.defined

    def can_run(self, operation: Operation) -> bool:
        return operation.callable is None or isinstance(operation, StubScript) or self.defines(operation.callable)
