"""An object that takes several calls to make can often be parsed from its own printed form, which a reader can see."""

from collections.abc import Iterable

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.operations import Operation
from palm.engines.search.outcome import Outcome, probe_path
from palm.engines.search.runtime import Runtime
from palm.engines.search.sequence import Call, Calls, Kind

_MOST_FORMS = 2


def is_parser(operation: Operation) -> bool:
    """Whether it makes an object from a text and nothing else."""
    kinds = [part.core.kind for part in operation.domain.parts]
    return operation.product is not None and kinds == [Kind.TEXT] and operation.parses


def printed_forms(catalog: Catalog, outcome: Outcome, slot: int) -> list[bytes]:
    """What each of its printers gave for the object in `slot`."""
    return [
        value
        for key, value in outcome.seen.items()
        if key.startswith(f"p{slot}.") and isinstance(value, bytes)
        if len(path := probe_path(key)[1]) == 1 and roles.prints(catalog.operations[path[0]].name)
    ]


class ParsedObjects:
    def __init__(self, catalog: Catalog, runtime: Runtime, usable: Iterable[int]) -> None:
        self._catalog = catalog
        self._runtime = runtime
        self._parsers = [index for index in sorted(usable) if is_parser(catalog.operations[index])]

    def makers(self, calls: Calls, slot: int, wanted: int) -> list[Call]:
        """Calls that may give an equal of the object in `slot`, as it is before the last call."""
        operations = self._catalog.operations
        parsers = [index for index in self._parsers if self._catalog.gives(operations[index], wanted)]
        if not parsers:
            return []
        printed = set(printed_forms(self._catalog, self._runtime.run(calls[:-1]), slot))
        return [
            Call(parser, (text,))
            for text in sorted(printed, key=lambda text: (len(text), text))[:_MOST_FORMS]
            for parser in parsers
            if len(text) <= operations[parser].domain.parts[0].core.high
        ]
