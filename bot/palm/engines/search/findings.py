"""From the corpus's crashes and differences to a few findings, each shrunk and shown once."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from palm.domain.finding import Finding
from palm.engines.search.blame import Blame
from palm.engines.search.bugs import Bugs
from palm.engines.search.faithful_texts import with_gaps_filled
from palm.engines.search.incidents import CRASHES, LEAK, MEMORY_ERRORS, Incident, classify, is_credible
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Fault, Outcome, call_key
from palm.engines.search.printing import Printer
from palm.engines.search.refusals import is_refused
from palm.engines.search.runtime import BASE, Entry, EntryKind
from palm.engines.search.sequence import Calls
from palm.engines.search.shrinking import Oracle
from palm.engines.search.source_map import Place
from palm.engines.search.words import unqualified
from palm.testcode.frameworks import GOOGLETEST
from palm.workbench import Deadline

# Each of these is for one function and kind of finding.
_MOST_SHRUNK = 6
_MOST_SHRUNK_FOR_ONE_LINE = 2
_MOST_REPORTED = 2
_OLD_AND_CHANGED = ("edited", "uses_change")
_VARIES = "depends on uninitialised memory, the time or chance"


class Investigator:
    def __init__(self, laboratory: Laboratory, entries: Sequence[Entry], bugs: Bugs) -> None:
        self._lab = laboratory
        self._bugs = bugs
        self._blame = Blame(laboratory, [e.calls for e in entries if e.kind == EntryKind.ORDINARY and e.in_focus])
        self._found: dict[tuple[str, str], list[tuple[Incident, Place]]] = defaultdict(list)

    def findings(self) -> list[Finding]:
        """One reproducer is shown once, even where overloads that read alike lead to different functions."""
        groups = sorted(self._found.values(), key=lambda group: group[0][1].function.cause == "uses_change")
        shown: dict[tuple[str, str, str], Finding] = {}
        for finding in (finding for group in groups for finding in self._distinct(group)):
            shown.setdefault((finding.reproducer, finding.before, finding.after), finding)
        return list(shown.values())

    def differences(self) -> list[tuple[Incident, Place]]:
        """For each function, the plainest calls that now give another value."""
        groups = (group for (_, kind), group in self._found.items() if kind == "behaviour_change")
        values = ([one for one in group if one[0].key != LEAK and not one[0].varies] for group in groups)
        return [min(group, key=lambda one: self._strangeness(one[0])) for group in values if group]

    def quiet_functions(self) -> set[str]:
        """The edited ones that have no finding so far."""
        edited = {place.function.id for place in self._lab.places.values() if place.function.cause in _OLD_AND_CHANGED}
        return edited - {function for function, _ in self._found}

    def follow(self, leads: Sequence[Calls], deadline: Deadline) -> None:
        lab = self._lab
        tried: dict[tuple[str, str], list[int]] = defaultdict(list)
        for incident in sorted(filter(None, (classify(lab, calls) for calls in leads)), key=self._strangeness):
            place = self._blame.place(incident)
            if place is None or not self._is_worth_shrinking(incident):
                continue
            lines = tried[place.function.id, incident.kind]
            is_enough = len(lines) >= _MOST_SHRUNK or lines.count(place.line) >= _MOST_SHRUNK_FOR_ONE_LINE
            if is_enough or (lines and deadline.remaining() == 0):
                continue
            lines.append(place.line)
            holds = self._same_as(incident, place)
            calls = lab.shrinker.shrink(incident.calls, holds)
            plain = classify(lab, with_gaps_filled(lab, calls, holds, BASE) if incident.is_of_a_value else calls)
            if plain and is_credible(lab, plain) and (plain_place := self._blame.place(plain)):
                self._found[plain_place.function.id, plain.kind].append((plain, plain_place))
            # Shrinking may slide from a steady difference into one that comes and goes.
            elif incident.is_of_a_value:
                self._found[place.function.id, incident.kind].append((incident, place))

    def _strangeness(self, incident: Incident) -> tuple[bool, bool, bool, float]:
        cost = self._lab.plainness.cost(incident.calls)
        return incident.head.misfit, incident.varies, self._fails_either_way(incident), cost

    def _fails_either_way(self, incident: Incident) -> bool:
        """One error for another says less than an input that only one commit accepts."""
        sides = (incident.head, incident.base)
        return all(side is not None and is_refused(self._lab, incident.calls, side.seen) for side in sides)

    def _is_worth_shrinking(self, incident: Incident) -> bool:
        """Most crashes are misuse that no shrinking will cure, and so are differences that come and go."""
        if incident.is_of_a_value:
            return is_credible(self._lab, incident)
        if incident.kind != "crash" or (incident.base and not incident.base_fails):
            return True
        last = self._lab.catalog.operations[incident.calls[-1].operation]
        return incident.fault in MEMORY_ERRORS and not last.uncertain and not last.oddness

    def _same_as(self, original: Incident, place: Place) -> Oracle:
        # Where the last call only shows the damage, it takes shrinking to tell which earlier one did it.
        is_blame_open = not original.head.edges[-1]

        def holds(calls: Calls) -> bool:
            incident = classify(self._lab, calls)
            return (
                incident is not None
                and incident.calls == calls
                and incident.head.misfit <= original.head.misfit
                and incident.varies <= original.varies
                and self._fails_either_way(incident) <= self._fails_either_way(original)
                and (incident.kind, incident.fault, incident.base_fails)
                == (original.kind, original.fault, original.base_fails)
                and any(is_blame_open or self._lab.places[edge].function == place.function for edge in incident.edges)
                and (incident.key.startswith("c") or not original.key.startswith("c"))
                and (incident.key != LEAK or original.key == LEAK)
            )

        return lambda options: next((index for index, calls in enumerate(options) if holds(calls)), None)

    def _distinct(self, group: list[tuple[Incident, Place]]) -> list[Finding]:
        """Two are the same where they are down to one line, or come out alike."""
        group.sort(key=lambda one: self._strangeness(one[0]))
        findings: list[Finding] = []
        for finding in filter(None, (self._bugs.result_of(partial(self._describe, *one)) for one in group)):
            outcomes = [(known.before, known.after) for known in findings]
            if (
                finding.line not in (known.line for known in findings)
                and (finding.before, finding.after) not in outcomes
            ):
                findings.append(finding)
        return findings[:_MOST_REPORTED]

    def _describe(self, incident: Incident, place: Place) -> Finding:
        lab = self._lab
        finished = incident.base if incident.kind == "crash" and incident.base else incident.head
        shows_releases = incident.key == LEAK or (incident.kind == "crash" and incident.head.fault_in_teardown)
        outcome = Outcome(Fault.NONE, seen=finished.seen, releases=finished.releases if shows_releases else ())
        printer = Printer(lab.catalog, lab.releasers, GOOGLETEST, incident.calls, outcome)
        printer.script.shows_overreads = incident.fault == Fault.BAD_READ
        if shows_releases:
            printer.write_life_cycle()
        else:
            printer.write_reproducer(incident.key)
        return Finding(
            kind=incident.kind,
            function=place.function.name,
            path=place.function.path,
            line=place.line,
            reproducer="\n".join(printer.script.lines),
            before=self._show(incident, incident.base) if incident.base else "",
            after=_VARIES if incident.varies else self._show(incident, incident.head),
            base_crashes_too=incident.kind == "crash" and bool(incident.base and incident.base.fault in CRASHES),
            memory_error=incident.fault in MEMORY_ERRORS,
        )

    def _show(self, incident: Incident, outcome: Outcome) -> str:
        if incident.key == LEAK and incident.head.leaked_descriptor:
            return "leaks a file descriptor" if outcome.leaked else "closes what it opens"
        if incident.key == LEAK:
            return "leaks memory" if outcome.leaked else "releases all memory"
        if outcome.fault != Fault.NONE and not incident.key:
            return CRASHES.get(outcome.fault, "does not finish")
        if incident.head.fault_in_teardown and not incident.key:
            return "releases all memory"
        catalog, last = self._lab.catalog, len(incident.calls) - 1
        operation = catalog.operations[incident.calls[last].operation]
        key = incident.key or call_key(last, "x")
        if key.startswith("p"):
            return catalog.observer(key).result.show(outcome.seen[key])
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
