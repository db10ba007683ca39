"""Make a sequence as plain as it can be while it still does what it was kept for.

Every accepted step lowers the cost in plainness.py, so shrinking ends, and in one order, so it repeats.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from palm.engines.search.catalog import Catalog
from palm.engines.search.joint_texts import with_other_texts
from palm.engines.search.operations import Operation
from palm.engines.search.parsed_objects import ParsedObjects
from palm.engines.search.plainness import Plainness, count_files, is_repeatable, own_cost
from palm.engines.search.sequence import Call, Calls, Datum, Domain, Kind, Position, walk, with_argument
from palm.engines.search.shapes.buffers import OutputBytes
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.simpler_values import plainest, simpler_values
from palm.engines.search.slots import fillers_of, inserted, rewired, without, without_unused

Oracle = Callable[[Sequence[Calls]], int | None]
"""The index of the first sequence that still does the job."""

_BATCH = 24
_MOST_ATTEMPTS = 1200
_MOST_HURRIED_ATTEMPTS = 60
_SHARES_FOR_VALUES = (0.5, 0.8, 1.0)
"""Of the attempts, by the end of each pass. A long text would use them all up before any call is exchanged."""
_MOST_SUBSTITUTES = 16


class Shrinker:
    def __init__(self, catalog: Catalog, plainness: Plainness, usable: Iterable[int], parsed: ParsedObjects) -> None:
        self._parsed = parsed
        self._catalog = catalog
        self._plainness = plainness
        self._usable = sorted(usable, key=lambda index: self._operation_cost(index))
        reaching = (index for index in self._usable if catalog.distance(catalog.operations[index]) is not None)
        self._ways_in = sorted(reaching, key=plainness.of_operation)
        self._substitutes: dict[int, list[int]] = {}

    def shrink(self, calls: Calls, oracle: Oracle, *, hurried: bool = False) -> Calls:
        attempt = _Attempt(self._plainness, calls, oracle, _MOST_HURRIED_ATTEMPTS if hurried else _MOST_ATTEMPTS)
        for share in _SHARES_FOR_VALUES:
            before = attempt.best
            while attempt.take_first(self._with_fewer_calls(attempt.best)):
                pass
            self._simplify_values(attempt, share)
            while attempt.take_first(self._with_other_operations(attempt.best)):
                pass
            if attempt.best == before and not attempt.has_spent(share):
                break
        if hurried or not attempt.has_spent(1.0):
            return attempt.best
        return self._with_rounder_numbers(attempt.best, oracle)

    def _with_rounder_numbers(self, calls: Calls, oracle: Oracle) -> Calls:
        """For where a long text has used up the attempts."""

        def options(calls: Calls) -> Iterator[Calls]:
            numbers = (node for node in self._catalog.values_in(calls) if node[2].kind == Kind.INTEGER)
            return (option for node in numbers for option in _with_simpler(calls, *node, []))

        attempt = _Attempt(self._plainness, calls, oracle, _MOST_HURRIED_ATTEMPTS)
        while attempt.take_first(options(attempt.best)):
            pass
        return attempt.best

    def bare_makers_like(self, index: int) -> list[int]:
        """Other operations with the same product that take no arguments, plainest first."""
        operations = self._catalog.operations
        return [other for other in self._substitutes_for(index) if not operations[other].domain.parts]

    def _operation_cost(self, index: int) -> tuple[int, int, int]:
        operation = self._catalog.operations[index]
        return operation.oddness, len(operation.members.items), len(operation.name)

    def _plainer_ways_in(self, calls: Calls) -> Iterator[Calls]:
        """A call that leads to the functions in scope gives way to one that does so more directly, or with no file."""
        for index, call in enumerate(calls):
            is_free = index == len(calls) - 1 or not self._catalog.operations[call.operation].product
            if not is_free or call.operation not in self._ways_in:
                continue
            plainer = self._ways_in[: self._ways_in.index(call.operation)]
            carried = ((other, self._carried_over(calls, index, other, whole=True)) for other in plainer)
            for other, arguments in islice(((other, own) for other, own in carried if own), _MOST_SUBSTITUTES):
                yield (*calls[:index], Call(other, arguments[0]), *calls[index + 1 :])

    def _as_one_call(self, calls: Calls) -> Iterator[Calls]:
        """Making a parser and driving it gives way to a function that takes the text and does both."""
        texts = [value for *_, value in self._catalog.values_in(calls) if isinstance(value, bytes) and value]
        if len(calls) < 2 or len(texts) != 1:
            return
        for index in self._ways_in:
            operation = self._catalog.operations[index]
            parts = [part.core for part in operation.domain.parts]
            if (
                operation.parses
                and len(parts) == 1
                and parts[0].kind in (Kind.TEXT, Kind.BYTES)
                and parts[0].holds(texts[0])
            ):
                yield (Call(index, (texts[0],)),)

    def _simplify_values(self, attempt: "_Attempt", share: float) -> None:
        visited = 0
        while not attempt.has_spent(share) and visited < len(nodes := self._catalog.values_in(attempt.best)):
            index, position, domain, value = nodes[visited]
            twins = [
                node
                for node in nodes
                if not domain.parts and (is_repeatable(domain, value) or value == b"")
                if node[2].kind == domain.kind and node[3] == value
            ]
            if not attempt.take_first(_with_simpler(attempt.best, index, position, domain, value, twins), share):
                visited += 1

    def _with_fewer_calls(self, calls: Calls) -> Iterator[Calls]:
        for index in reversed(range(len(calls))):
            if shorter := without(self._catalog, calls, index):
                yield shorter
            product = self._catalog.operations[calls[index].operation].product
            for other in range(index) if product else ():
                if shared := rewired(self._catalog, calls, index, other):
                    yield from (without(self._catalog, shared, index), shared)

    def _with_other_operations(self, calls: Calls) -> Iterator[Calls]:
        yield from with_other_texts(self._catalog, calls)
        yield from self._plainer_ways_in(calls)
        yield from self._as_one_call(calls)
        for setting in self._plainness.variables_left_open(calls):
            yield inserted(self._catalog, calls, 0, Call(setting, (None,)))
        yield from self._with_twins(calls)
        yield from self._with_parsed_objects(calls)
        yield from self._with_text_for_files(calls)
        for index, call in enumerate(calls):
            for position, domain, value in walk(self._catalog.operations[call.operation].domain, call.arguments):
                if domain.kind == Kind.OPTIONAL and value is None and domain.parts[0].kind == Kind.OBJECT:
                    yield from self._with_new_object(calls, index, position, domain.parts[0].low)
            for substitute in self._substitutes_for(call.operation):
                yield from self._with_blank_buffers(calls, index, substitute)
                if arguments := self._carried_over(calls, index, substitute):
                    changed = (*calls[:index], Call(substitute, arguments[0]), *calls[index + 1 :])
                    yield changed
                    # A factor that the old call had built in is mostly one.
                    if (
                        self._catalog.operations[call.operation].oddness
                        and len(arguments[0]) == len(call.arguments) + 1
                    ):
                        is_a_number = self._catalog.operations[substitute].domain.parts[-1].kind == Kind.INTEGER
                        yield from [with_argument(changed, index, (len(call.arguments),), 1)] if is_a_number else []
                    # A maker that takes its content may stand in for a bare one and the calls that filled it.
                    if len(arguments[0]) > len(call.arguments) and (fillers := fillers_of(self._catalog, calls, index)):
                        for filler in reversed(fillers):
                            changed = without(self._catalog, changed, filler)
                        yield without_unused(self._catalog, changed)

    def _with_blank_buffers(self, calls: Calls, index: int, substitute: int) -> Iterator[Calls]:
        """Where one function takes a buffer either filled or blank, only its size may matter."""
        own, other = (self._catalog.operations[one] for one in (calls[index].operation, substitute))
        if own.callable != other.callable or not len(other.members.items) == len(other.domain.parts) == len(
            own.domain.parts
        ):
            return
        arguments = []
        given = zip(other.members.items, own.domain.parts, other.domain.parts, calls[index].arguments, strict=True)
        for member, old, new, value in given:
            is_blanked = isinstance(without_null(member.shape), OutputBytes) and isinstance(value, bytes)
            if not (new.core.kind == Kind.INTEGER and new.core.holds(value) if is_blanked else old == new):
                return
            arguments.append(len(value) if is_blanked else value)
        yield (*calls[:index], Call(substitute, tuple(arguments)), *calls[index + 1 :])

    def _with_twins(self, calls: Calls) -> Iterator[Calls]:
        """An object that is got from others gives way to a second one made like an earlier one, which it may equal."""
        operations = self._catalog.operations
        for _, domain, slot in self._catalog.objects_in(calls, len(calls) - 1):
            for earlier in calls[:slot] if operations[calls[slot].operation].takes_objects else ():
                maker = operations[earlier.operation]
                if not maker.takes_objects and self._catalog.gives(maker, domain.low):
                    yield without_unused(self._catalog, (*calls[:slot], earlier, *calls[slot + 1 :]))

    def _with_parsed_objects(self, calls: Calls) -> Iterator[Calls]:
        for _, domain, slot in self._catalog.objects_in(calls, len(calls) - 1):
            fillers = fillers_of(self._catalog, calls, slot)
            if fillers or self._catalog.operations[calls[slot].operation].takes_objects:
                for maker in self._parsed.makers(calls, slot, domain.low):
                    changed = (*calls[:slot], maker, *calls[slot + 1 :])
                    for filler in reversed(fillers):
                        changed = without(self._catalog, changed, filler)
                    yield without_unused(self._catalog, changed)

    def _with_text_for_files(self, calls: Calls) -> Iterator[Calls]:
        """An object that is loaded from a file only to arrange the test is filled from a text instead."""
        operations = self._catalog.operations
        for index, call in enumerate(calls[:-1]):
            own = operations[call.operation]
            for other in self._usable if count_files(own) else ():
                reads_text = operations[other].parses and not count_files(operations[other])
                if not reads_text or operations[other].product != own.product:
                    continue
                if arguments := self._carried_over(calls, index, other, whole=True):
                    yield (*calls[:index], Call(other, arguments[0]), *calls[index + 1 :])

    def _with_new_object(self, calls: Calls, index: int, position: Position, wanted: int) -> Iterator[Calls]:
        operations = self._catalog.operations
        makers = (
            i for i in self._usable if self._catalog.gives(operations[i], wanted) and not operations[i].takes_objects
        )
        for maker in islice(makers, _MOST_SUBSTITUTES):
            longer = inserted(self._catalog, calls, 0, Call(maker, plainest(operations[maker].domain)))
            yield with_argument(longer, index + 1, position, 0)

    def _substitutes_for(self, index: int) -> list[int]:
        """The same function and its overloads, others with the same parameters, and others with the same product."""
        if index not in self._substitutes:
            operations = self._catalog.operations
            own = operations[index]
            same_function = [i for i in self._usable if own.callable and _name_of(operations[i]) == own.callable.name]
            same_product = [i for i in self._usable if own.product and operations[i].product == own.product]
            alike = [i for i in same_product if operations[i].domain.parts[:1] == own.domain.parts[:1]]
            makers = [i for i in same_product if not operations[i].takes_objects]
            # What replaces a deprecated function mostly takes the same, and perhaps more.
            parts = own.domain.parts
            successors = [i for i in self._usable if own.oddness and operations[i].domain.parts[: len(parts)] == parts]
            operator = [i for i in self._usable if i == self._catalog.operators.get(index)]
            chosen = dict.fromkeys(
                [*operator, *same_function, *alike[:4], *successors[:4], *makers[: 2 * _MOST_SUBSTITUTES]]
            )
            self._substitutes[index] = [i for i in chosen if i != index and operations[i].product == own.product]
        return self._substitutes[index]

    def _carried_over(
        self, calls: Calls, index: int, substitute: int, *, whole: bool = False
    ) -> tuple[tuple[Datum, ...]] | None:
        """Arguments for the substitute, keeping those of the call that fit. With `whole`, all text has to."""
        old = list(
            zip(self._catalog.operations[calls[index].operation].domain.parts, calls[index].arguments, strict=True)
        )
        # Where a call takes nothing but one byte, a text of that byte may do the same.
        if len(old) == 1 and old[0][0].kind == Kind.INTEGER and old[0][0].high < 256 and 0 < old[0][1] < 128:
            old.append((Domain(Kind.TEXT), bytes([old[0][1]])))
        arguments = []
        members = self._catalog.operations[substitute].members.items
        # A setting that an earlier call made may be a parameter of the substitute.
        settings = dict(self._catalog.named_arguments(calls[:index]))
        for variation, part in enumerate(self._catalog.operations[substitute].domain.parts):
            fitting = next((entry for entry in old if self._converted(calls, *entry, part) is not None), None)
            if fitting:
                old.remove(fitting)
            elif next(part.object_types(), None) is not None:
                return None
            fresh = plainest(part, index + variation if part.core.kind in (Kind.TEXT, Kind.BYTES) else 0)
            setting = settings.get(members[variation].name) if variation < len(members) else None
            if part.kind == Kind.INTEGER and isinstance(setting, int) and part.holds(setting):
                fresh = setting
            arguments.append(self._converted(calls, *fitting, part) if fitting else fresh)
        loses_text = any(isinstance(one, bytes) for domain, value in old for _, _, one in walk(domain, value))
        return None if whole and loses_text else (tuple(arguments),)

    def _converted(self, calls: Calls, old: Domain, value: Datum, new: Domain) -> Datum:
        """None if it does not fit. Bytes will also do as text, up to their first zero."""
        old, new = old.core, new.core
        if value is not None and old.kind == Kind.CHOICE and new.kind != Kind.CHOICE:
            old, value = old.parts[value[0]], value[1]
        if value is not None and old.kind == new.kind == Kind.OBJECT:
            return value if self._catalog.gives(self._catalog.operations[calls[value].operation], new.low) else None
        if value is None or not {old.kind, new.kind} <= {Kind.TEXT, Kind.BYTES}:
            return value if old.without_preferences() == new.without_preferences() else None
        text = value if old.kind == new.kind else value.partition(b"\0")[0]
        return text if new.holds(text) else None


def _name_of(operation: Operation) -> str:
    return operation.callable.name if operation.callable else ""


def _with_simpler(
    calls: Calls,
    index: int,
    position: Position,
    domain: Domain,
    value: Datum,
    twins: list[tuple[int, Position, Domain, Datum]],
) -> Iterator[Calls]:
    is_leaf = not domain.parts
    cost = own_cost(domain, value)
    for option in simpler_values(domain, value):
        if option == value or (is_leaf and len(twins) < 2 and own_cost(domain, option) >= cost):
            continue
        yield with_argument(calls, index, position, option)
        fits = all(twin.holds(option) for _, _, twin, _ in twins)
        if len(twins) > 1 and fits and own_cost(domain, option) < cost:
            together = calls
            for twin_index, twin_position, _, _ in twins:
                together = with_argument(together, twin_index, twin_position, option)
            yield together


class _Attempt:
    def __init__(self, plainness: Plainness, calls: Calls, oracle: Oracle, attempts: int) -> None:
        self.best = calls
        self._attempts = attempts
        self._plainness = plainness
        self._oracle = oracle
        self._cost = plainness.cost(calls)
        self._rejected: set[Calls] = set()

    def has_spent(self, share: float) -> bool:
        return len(self._rejected) >= self._attempts * share

    def take_first(self, options: Iterable[Calls], share: float = 1.0) -> bool:
        """Adopts the first option that is plainer and does the job."""
        fresh = (
            calls
            for calls in options
            if calls and calls not in self._rejected and self._plainness.cost(calls) < self._cost - 1e-9
        )
        size = 4
        while not self.has_spent(share) and (batch := list(islice(fresh, size))):
            found = self._oracle(batch)
            self._rejected.update(batch[:found])
            if found is not None:
                self.best, self._cost = batch[found], self._plainness.cost(batch[found])
                return True
            size = min(2 * size, _BATCH)
        return False
