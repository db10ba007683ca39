"""Tell whether a sequence shows a crash or a difference from the base, and whether to believe it.

One false alarm costs more trust than a missed bug, so whatever may be the search's own misuse is left out.
"""

from dataclasses import dataclass
from typing import Literal

from palm.engines.search.laboratory import Laboratory
from palm.engines.search.lengths import may_overstate_a_length
from palm.engines.search.outcome import Fault, Outcome, differs, probe_path
from palm.engines.search.ranking import rank
from palm.engines.search.runtime import BASE, HEAD
from palm.engines.search.sequence import Call, Calls, Datum, Domain, Kind, with_argument
from palm.engines.search.setups import PayloadLiteral, Setup
from palm.engines.search.shapes.indirect import Null
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS
from palm.engines.search.shapes.texts import LONGEST_INPUT
from palm.engines.search.stale_storage import with_zeroed_storage, without_stale_values

CRASHES = {
    Fault.BAD_READ: "reads outside its memory",
    Fault.BAD_WRITE: "writes outside its memory",
    Fault.USE_AFTER_FREE: "uses memory after freeing it",
    Fault.BAD_FREE: "frees memory twice, or memory that it does not own",
    Fault.NULL_ACCESS: "dereferences a null pointer",
    Fault.WILD_ACCESS: "accesses an invalid address",
    Fault.DIVISION_BY_ZERO: "divides by zero",
    Fault.ABORT: "aborts",
    Fault.HANG: "does not return",
}
MEMORY_ERRORS = {Fault.BAD_READ, Fault.BAD_WRITE, Fault.USE_AFTER_FREE, Fault.BAD_FREE, Fault.WILD_ACCESS}
LEAK = "leak"
"""The key of an incident in which only the head leaves memory behind."""
_PATIENCE = 100
_REPEATS = 8


@dataclass(frozen=True)
class Incident:
    """`base` is None where the base cannot run the sequence, and `key` names the observation that differs."""

    kind: Literal["crash", "fixed_crash", "behaviour_change"]
    calls: Calls
    head: Outcome
    base: Outcome | None
    key: str = ""
    varies: bool = False
    """Whether the head gives another value for it in each epoch."""

    @property
    def is_of_a_value(self) -> bool:
        return self.kind == "behaviour_change" and self.key != LEAK

    @property
    def fault(self) -> Fault:
        return self.base.fault if self.kind == "fixed_crash" and self.base else self.head.fault

    @property
    def base_fails(self) -> bool:
        return self.base is not None and self.base.fault != Fault.NONE

    @property
    def base_is_clean(self) -> bool:
        return self.base is not None and self.base.is_clean

    @property
    def edges(self) -> list[int]:
        """Those of the last call, or of all where it only shows what an earlier one did. A leak adds the teardown's."""
        in_teardown = list(self.head.teardown_edges) if self.key == LEAK or self.head.fault_in_teardown else []
        return [*in_teardown, *(self.head.edges[-1] or (edge for edges in self.head.edges for edge in edges))]


def classify(lab: Laboratory, calls: Calls) -> Incident | None:
    """The incident of the shortest prefix that has one, since the first difference explains all that follow it."""
    incident = _classify_last_call(lab, calls)
    if incident and _is_read_through_scope(lab, incident.key):
        calls = _with_probe_as_calls(calls, incident.key)
        incident = _classify_last_call(lab, calls)
    if incident is None or not lab.has_base:
        return incident
    prefixes = (_classify_last_call(lab, calls[:length]) for length in range(1, len(calls)))
    return next((one for one in prefixes if one and not _is_read_through_scope(lab, one.key)), incident)


def _is_read_through_scope(lab: Laboratory, key: str) -> bool:
    """The getter may then be what differs, and not the state that it reads."""
    observers = probe_path(key)[1] if key.startswith("p") else []
    return any(lab.catalog.distance(lab.catalog.operations[index]) is not None for index in observers)


def _with_probe_as_calls(calls: Calls, key: str) -> Calls:
    slot, observers = probe_path(key)
    for observer in observers:
        calls, slot = (*calls, Call(observer, (slot,))), len(calls)
    return calls


def _classify_last_call(lab: Laboratory, calls: Calls) -> Incident | None:
    head = lab.runtime.run(calls)
    if head.calls < len(calls) or not head.edges:
        return None
    base = lab.runtime.run(calls, BASE) if lab.has_base else None
    base = base if base and _reaches_last_call(base, calls) else None
    # The head may be what breaks the objects, so a base that runs cleanly says whether this is misuse.
    is_vouched_for = base is not None and base.is_clean and not base.suspicious
    if (head.suspicious or head.fault_in_teardown) and not is_vouched_for:
        return None
    if head.fault in CRASHES and not head.fault_in_teardown:
        return Incident("crash", calls, head, base)
    if base is None or base.suspicious or (head.fault != Fault.NONE and not head.fault_in_teardown):
        return None
    if base.fault != Fault.NONE:
        return Incident("fixed_crash", calls, head, base) if base.fault in CRASHES else None
    # A later call that is given the same number would only show what follows from the leak.
    if head.leaked_descriptor and is_vouched_for and not head.suspicious:
        return Incident("behaviour_change", calls, head, base, LEAK)
    keys = [key for key, value in head.seen.items() if key in base.seen and differs(key, value, base.seen[key])]
    # A value that differs from run to run, such as an address, would hide the difference that matters.
    again = lab.runtime.run(calls, epoch=1).seen if keys else {}
    wavering = [key for key in keys if key in again and differs(key, head.seen[key], again[key])]
    keys = [key for key in keys if key in again and key not in wavering]
    if not keys and head.fault in CRASHES:
        return Incident("crash", calls, head, base)
    if varies := not keys and bool(wavering):
        steady = lab.steady(calls, base, BASE)
        keys = [key for key in wavering if key in steady]
    if not keys:
        is_leak = head.leaked and is_vouched_for and not head.suspicious
        return Incident("behaviour_change", calls, head, base, LEAK) if is_leak else None
    keys = [key for key in keys if not key.startswith("c") or key.startswith(f"c{len(calls) - 1}.")] or keys
    keys = [key for key in keys if not _is_read_through_scope(lab, key)] or keys
    key = min(keys, key=lambda key: rank(lab, calls, key, head.seen[key] or base.seen[key]))
    return Incident("behaviour_change", calls, head, base, key, varies)


def _reaches_last_call(outcome: Outcome, calls: Calls) -> bool:
    return outcome.calls == len(calls) and not outcome.fault_in_teardown


def is_credible(lab: Laboratory, incident: Incident) -> bool:
    calls = incident.calls
    if incident.kind == "behaviour_change":
        assert incident.base is not None
        if incident.key == LEAK:
            is_plain = not lab.plainness.oddness(calls) and not lab.plainness.misfits(calls)
            return is_plain and lab.runtime.run(calls, epoch=1).leaked
        if incident.key not in without_stale_values(lab, calls, incident.base.seen, BASE):
            return False
        if incident.varies:
            return _varies_with_the_epoch_alone(lab, incident)
        sides = ((incident.head, HEAD), (incident.base, BASE))
        return all(incident.key in lab.steady(calls, outcome, side) for outcome, side in sides)

    side, other = (HEAD, incident.base) if incident.kind == "crash" else (BASE, incident.head)
    operations = [lab.catalog.operations[call.operation] for call in calls]
    is_vouched_for = side == HEAD and other is not None and other.is_clean and not other.suspicious
    # A buffer of a wrongly guessed size does not lead to a null.
    guesses_matter = not (is_vouched_for and incident.fault == Fault.NULL_ACCESS)
    guesses_matter |= any(one.callable and one.callable.variadic for one in operations)
    guesses_size = incident.fault in (Fault.BAD_READ, Fault.BAD_WRITE)
    if guesses_size and any(isinstance(one, PayloadLiteral) for one in operations):
        return False
    # An internal function may come to ask more of its callers, but hardly by looping for ever on what it took before.
    oddness_matters = not (is_vouched_for and incident.fault == Fault.HANG and len(calls) == 1)
    is_odd = any(one.oddness > one.discouragement * is_vouched_for for one in operations)
    if (is_odd and oddness_matters) or (guesses_matter and any(one.uncertain for one in operations)):
        return False
    if lab.plainness.misfits(calls):
        return False
    if incident.head.misfit or (side == BASE and lab.plainness.is_long(calls)):
        return False
    # A getter that hangs is a sign of misuse, unless the base shows that the change is what makes it hang.
    before = lab.runtime.run(calls[:-1], side, observe=not is_vouched_for) if len(calls) > 1 else None
    if before and (not before.is_clean or before.suspicious):
        return False
    # An endless loop that allocates runs out of memory before it runs out of patience.
    alike = (Fault.HANG, Fault.REFUSED) if incident.fault == Fault.HANG and is_vouched_for else (incident.fault,)
    if lab.runtime.run(calls, side, epoch=1, patience=_PATIENCE).fault not in alike:
        return False
    if other is None or other.fault != Fault.NONE:
        return calls == with_zeroed_storage(lab.catalog, calls) and _is_beyond_doubt(lab, incident)
    # On a stretched text, slower code and deeper recursion look like an endless loop.
    if incident.fault == Fault.HANG and _has_a_stretched_text(calls):
        return False
    if incident.fault in (Fault.HANG, Fault.ABORT) and side == HEAD:
        return not _looks_deliberate(lab, incident)
    return _always_survives(lab, calls, BASE if side == HEAD else HEAD)


def _varies_with_the_epoch_alone(lab: Laboratory, incident: Incident) -> bool:
    """A value that follows addresses may be steady on the base by luck. Those move with every run, and not by epoch."""
    assert incident.base is not None
    runs = [(HEAD, 0, incident.head), *((BASE, epoch, incident.base) for epoch in range(3))]
    return all(
        incident.key in (seen := lab.runtime.run(incident.calls, side, epoch=epoch).seen)
        and not differs(incident.key, seen[incident.key], first.seen[incident.key])
        for side, epoch, first in runs * _REPEATS
    )


def _has_a_stretched_text(calls: Calls) -> bool:
    return any(isinstance(value, bytes) and len(value) > LONGEST_INPUT for call in calls for value in call.arguments)


def _always_survives(lab: Laboratory, calls: Calls, side: int) -> bool:
    """A stray access goes unnoticed where it happens to land in another block, and each run moves the blocks."""
    return all(lab.runtime.run(calls, side, observe=False).fault == Fault.NONE for _ in range(_REPEATS))


def _looks_deliberate(lab: Laboratory, incident: Incident) -> bool:
    """Code stops on purpose at a chosen mode or a null, and is merely slow on a huge number."""
    calls = incident.calls
    has_null = any(domain.kind == Kind.OPTIONAL and value is None for *_, domain, value in lab.catalog.values_in(calls))
    other_modes = (
        with_argument(calls, index, position, other)
        for index, position, domain, value in lab.catalog.values_in(calls)
        if domain.kind == Kind.NAMED
        for other in domain.named
        if other != value
    )
    return (
        has_null
        or lab.plainness.has_extreme_numbers(calls)
        or any(lab.runtime.run(one, observe=False).fault != incident.fault for one in other_modes)
    )


def _is_beyond_doubt(lab: Laboratory, incident: Incident) -> bool:
    """With no commit that survives the input, only text and bytes are what a caller may surely pass."""
    nodes = lab.catalog.values_in(incident.calls)
    has_data = any(domain.kind in (Kind.TEXT, Kind.BYTES, Kind.LIST) and value for *_, domain, value in nodes)
    is_scripted = any(isinstance(lab.catalog.operations[call.operation], Setup) for call in incident.calls)
    return (
        incident.head.fault in (MEMORY_ERRORS if len(incident.calls) == 1 else (Fault.BAD_READ, Fault.BAD_WRITE))
        and not any(_may_have_gone_stale(lab, call.operation) for call in incident.calls[:-1])
        and has_data
        and not is_scripted
        and not _may_come_of_a_null(lab, incident)
        and not any(may_overstate_a_length(lab.catalog.operations[call.operation], call) for call in incident.calls)
        and not _may_step_past_a_text(lab, incident.calls)
        and not (incident.base_fails and _would_be_known(lab, incident.calls))
        and not any(_may_break_a_precondition(domain, value) for *_, domain, value in nodes)
    )


def _may_come_of_a_null(lab: Laboratory, incident: Incident) -> bool:
    """Far into a large struct, a null that palm passed for want of anything better is no longer near address zero."""
    members = (one for call in incident.calls for one in lab.catalog.operations[call.operation].members.items)
    return incident.head.fault == Fault.WILD_ACCESS and any(isinstance(one.shape, Null) for one in members)


def _may_step_past_a_text(lab: Laboratory, calls: Calls) -> bool:
    """As `reader.skip(2)` does, where an earlier call gave the reader one byte."""
    nodes = [(index, domain.kind, value) for index, _, domain, value in lab.catalog.values_in(calls) if value]
    sizes = [(index, len(value)) for index, kind, value in nodes if kind in (Kind.TEXT, Kind.BYTES)]
    numbers = [(index, value) for index, kind, value in nodes if kind == Kind.INTEGER]
    return any(earlier < later and size < number for earlier, size in sizes for later, number in numbers)


def _would_be_known(lab: Laboratory, calls: Calls) -> bool:
    """Old code that fails on any text, in a special form or after several steps asks for more than its types say."""
    if sum(lab.catalog.operations[call.operation].product is None for call in calls[:-1]) > 1:
        return True
    data = [
        value for *_, domain, value in lab.catalog.values_in(calls) if domain.kind in (Kind.TEXT, Kind.BYTES) and value
    ]
    return (bool(data) and all(value in PLAIN_WORDS for value in data)) or lab.plainness.is_variant(calls[-1].operation)


def _may_have_gone_stale(lab: Laboratory, index: int) -> bool:
    """An object that another one lends out may not survive the lender's next change."""
    operation = lab.catalog.operations[index]
    return operation.product is not None and not operation.product_is_local and operation.takes_objects


def _may_break_a_precondition(domain: Domain, value: Datum) -> bool:
    """A null, a callback's answer, or a number that shrinking could not make ordinary, such as an index."""
    if domain.kind == Kind.INTEGER and value is not None:
        is_position = domain.preferred[:1] == (0,)
        return value != 0 if is_position else value not in domain.preferred[:4]
    return domain.kind == Kind.CHOICE or (domain.kind == Kind.OPTIONAL and value is None)
