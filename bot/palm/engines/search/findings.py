"""Crashes, and differences from the base commit.

One false alarm costs more trust than a missed bug, so whatever may be the search's own misuse is left out.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from palm.domain.finding import Finding
from palm.engines.search.assertions import rank
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.operations import Setup
from palm.engines.search.outcome import Fault, Outcome, call_key, probe_path, same
from palm.engines.search.printing import Printer
from palm.engines.search.runtime import BASE, HEAD, Entry, EntryKind
from palm.engines.search.sequence import Calls, Datum, Kind
from palm.engines.search.source_map import Place
from palm.engines.search.words import unqualified
from palm.testcode.frameworks import GOOGLETEST
from palm.workbench import Deadline

FindingKind = Literal["crash", "fixed_crash", "behaviour_change"]

_CRASHES = {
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
_MEMORY_ERRORS = {Fault.BAD_READ, Fault.BAD_WRITE, Fault.USE_AFTER_FREE, Fault.BAD_FREE, Fault.WILD_ACCESS}
_PATIENCE = 100
_MOST_SHRUNK = 4
_MOST_REPORTED = 2
"""For each function and kind."""


@dataclass(frozen=True)
class _Incident:
    kind: FindingKind
    calls: Calls
    head: Outcome
    base: Outcome | None
    key: str = ""


class Investigator:
    def __init__(self, laboratory: Laboratory, *, has_base: bool) -> None:
        self._lab = laboratory
        self._has_base = has_base

    def investigate(self, entries: Sequence[Entry], deadline: Deadline) -> list[Finding]:
        lab = self._lab
        leads = sorted((e.calls for e in entries if e.kind != EntryKind.ORDINARY), key=lab.plainness.cost)
        shrunk: dict[tuple[str, str], list[tuple[_Incident, Place]]] = {}
        paths: set[object] = set()
        for calls in leads:
            incident = self._classify(calls)
            place = self._place(incident) if incident else None
            if incident is None or place is None:
                continue
            group = shrunk.setdefault((place.function.id, incident.kind), [])
            path = (place, incident.kind, self._changed_lines(incident))
            if (
                len(group) >= _MOST_SHRUNK
                or (group and deadline.remaining() == 0)
                or (path in paths and len(group) > 1)
            ):
                continue
            paths.add(path)
            plain = self._classify(lab.shrinker.shrink(incident.calls, self._still(incident, place)))
            if plain and self._is_credible(plain) and (plain_place := self._place(plain)):
                group.append((plain, plain_place))
        return [finding for group in shrunk.values() for finding in self._distinct(group)]

    def _classify(self, calls: Calls) -> _Incident | None:
        runtime = self._lab.runtime
        head = runtime.run(calls)
        base = runtime.run(calls, BASE) if self._has_base else None
        last = len(calls)
        if head.suspicious or head.calls < last or head.fault_in_teardown:
            return None
        base = base if base and base.calls == last and not base.fault_in_teardown else None
        if head.fault in _CRASHES:
            return _Incident("crash", calls, head, base)
        if base is None or head.fault != Fault.NONE or base.suspicious:
            return None
        if base.fault in _CRASHES:
            return _Incident("fixed_crash", calls, head, base)
        keys = [
            key for key, value in head.seen.items() if key in base.seen and not _equivalent(value, base.seen[key], key)
        ]
        # A difference in an earlier call is another sequence's finding, and explains all that follows it.
        if (
            base.fault != Fault.NONE
            or not keys
            or any(key.startswith("c") and not key.startswith(f"c{last - 1}.") for key in keys)
        ):
            return None
        key = min(keys, key=lambda key: rank(self._lab, calls, key, head.seen[key] or base.seen[key]))
        return _Incident("behaviour_change", calls, head, base, key)

    def _still(self, original: _Incident, place: Place) -> Callable[[Sequence[Calls]], int | None]:
        def holds(calls: Calls) -> bool:
            incident = self._classify(calls)
            if incident is None or incident.kind != original.kind or _fault(incident) != _fault(original):
                return False
            was_direct = original.key.startswith("c")
            taken = {self._lab.places[edge].function for edge in incident.head.edges[-1]}
            base_crashes = [bool(one.base and one.base.fault) for one in (incident, original)]
            return (
                place.function in taken
                and base_crashes[0] == base_crashes[1]
                and (incident.key.startswith("c") or not was_direct)
            )

        return lambda options: next((index for index, calls in enumerate(options) if holds(calls)), None)

    def _is_credible(self, incident: _Incident) -> bool:
        lab, calls = self._lab, incident.calls
        if incident.kind == "behaviour_change":
            assert incident.base is not None
            return incident.key in lab.steady(calls, incident.head) and incident.key in lab.steady(
                calls, incident.base, BASE
            )
        side, fault = (HEAD if incident.kind == "crash" else BASE), _fault(incident)
        operations = [lab.catalog.operations[call.operation] for call in calls]
        if any(operation.uncertain or operation.oddness for operation in operations) or lab.plainness.misfits(calls):
            return False
        before = lab.runtime.run(calls[:-1], side) if len(calls) > 1 else None
        if before and (not before.is_clean or before.suspicious):
            return False
        if lab.runtime.run(calls, side, epoch=1, patience=_PATIENCE).fault != fault:
            return False
        other = incident.base if side == HEAD else incident.head
        if other is not None and other.fault == Fault.NONE:
            return fault != Fault.HANG or (
                not lab.plainness.has_extreme_numbers(calls) and not self._is_deliberate(incident)
            )
        return self._is_beyond_doubt(incident)

    def _is_deliberate(self, incident: _Incident) -> bool:
        """A loop that tests nothing is meant to be endless, and was only ever entered on purpose."""
        return incident.kind == "crash" and any(
            domain.kind == Kind.NAMED for _, domain, _ in self._lab.plainness.nodes(incident.calls)
        )

    def _is_beyond_doubt(self, incident: _Incident) -> bool:
        """With no commit that survives the input, only text and bytes are inputs that a caller may surely pass."""
        nodes = self._lab.plainness.nodes(incident.calls)
        operations = [self._lab.catalog.operations[call.operation] for call in incident.calls]
        is_new = incident.base is None
        has_chosen_number = any(
            domain.kind == Kind.INTEGER
            and value is not None
            and value not in domain.preferred[: 8 if is_new else 0]
            and not (domain.high <= 2048 and domain.named)
            for _, domain, value in nodes
        )
        has_null = any(domain.kind == Kind.OPTIONAL and value is None for _, domain, value in nodes)
        has_data = any(domain.kind in (Kind.TEXT, Kind.BYTES, Kind.LIST) and value for _, domain, value in nodes)
        is_scripted = any(isinstance(operation, Setup) for operation in operations) or any(
            k.startswith("r") for k in incident.head.seen
        )
        return incident.head.fault in _MEMORY_ERRORS and has_data and not (has_chosen_number or has_null or is_scripted)

    def _place(self, incident: _Incident) -> Place | None:
        """The innermost changed function involved."""
        lab = self._lab
        taken = [lab.places[edge] for edge in incident.head.edges[-1]] if incident.head.edges else []
        if incident.kind == "crash":
            frames = lab.maps[HEAD].places([max(address - 1, 0) for address in incident.head.stack])
            place = next(filter(None, frames), None)
            body = place and lab.catalog.graph.bodies.get(place.function.id)
            return None if body and body.touches_hardware else place
        if not taken and incident.key.startswith("p"):
            taken = [lab.places[edge] for edges in incident.head.edges for edge in edges]
        functions = list(dict.fromkeys(place.function for place in taken))
        if incident.kind == "fixed_crash" and incident.base:
            frames = lab.maps[BASE].places([max(address - 1, 0) for address in incident.base.stack])
            crashed = [f for frame in frames if frame for f in functions if f.id == frame.function.id]
            functions = crashed[:1] or functions
        changed = [
            f for f in functions if any(place.function == f and place.is_changed for place in taken)
        ] or functions
        existing = [function for function in changed if function.cause != "added"] or changed
        graph = lab.catalog.graph
        innermost = [
            f for f in existing if not any(o.id in graph.below([f.id]) for o in existing if o != f)
        ] or existing
        if not innermost:
            return None
        own = [place for place in taken if place.function == innermost[-1]]
        return next(
            (place for place in reversed(own) if place.is_changed), Place(innermost[-1], innermost[-1].first_line)
        )

    def _changed_lines(self, incident: _Incident) -> frozenset[int]:
        places = (self._lab.places[edge] for edge in incident.head.edges[-1])
        return frozenset(place.line for place in places if place.is_changed)

    def _distinct(self, group: list[tuple[_Incident, Place]]) -> list[Finding]:
        """Two are the same where they end on the same changed line, or come out the same."""
        group.sort(key=lambda entry: self._lab.plainness.cost(entry[0].calls))
        findings: list[Finding] = []
        for incident, place in group:
            finding = self._describe(incident, place)
            is_crash = finding.kind != "behaviour_change"
            if not any(
                f.line == finding.line or (not is_crash and (f.before, f.after) == (finding.before, finding.after))
                for f in findings
            ):
                findings.append(finding)
        return findings[:_MOST_REPORTED]

    def _describe(self, incident: _Incident, place: Place) -> Finding:
        lab = self._lab
        finished = incident.base if incident.kind == "crash" and incident.base else incident.head
        printer = Printer(
            lab.catalog, lab.releasers, GOOGLETEST, incident.calls, Outcome(Fault.NONE, seen=finished.seen)
        )
        printer.write_reproducer(incident.key)
        return Finding(
            kind=incident.kind,
            function=place.function.name,
            path=place.function.path,
            line=place.line,
            reproducer="\n".join(printer.script.lines),
            before=self._show(incident, incident.base) if incident.base else "",
            after=self._show(incident, incident.head),
            base_crashes_too=incident.kind == "crash" and bool(incident.base and incident.base.fault in _CRASHES),
            memory_error=_fault(incident) in _MEMORY_ERRORS,
        )

    def _show(self, incident: _Incident, outcome: Outcome) -> str:
        if outcome.fault != Fault.NONE:
            return _CRASHES.get(outcome.fault, "does not finish")
        catalog, last = self._lab.catalog, len(incident.calls) - 1
        operation = catalog.operations[incident.calls[last].operation]
        key = incident.key or call_key(last, "x")
        if key.startswith("p"):
            return catalog.operations[probe_path(key)[1][-1]].result.show(outcome.seen[key])
        if key.startswith("r"):
            return catalog.channels[int(key[1:])].show(outcome.seen[key])
        part = key.rpartition(".")[2]
        if thrown := outcome.seen.get(call_key(last, "x")):
            return f"throws {unqualified(thrown[0].decode())}"
        if part == "o":
            return f"prints {outcome.seen[key].decode(errors='replace')!r}"
        if part not in ("x", "0"):
            return operation.members.items[int(part) - 1].shape.show_effect(outcome.seen[key])
        result = call_key(last, 0)
        return operation.result.show(outcome.seen[result]) if result in outcome.seen else "returns"


def _fault(incident: _Incident) -> Fault:
    return incident.base.fault if incident.kind == "fixed_crash" and incident.base else incident.head.fault


def _equivalent(head: Datum, base: Datum, key: str) -> bool:
    """An exception's message is not part of its behaviour here."""
    return same(head and head[0], base and base[0]) if key.endswith(".x") else same(head, base)
