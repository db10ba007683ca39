"""Cuts a batch's results into independent parts, and keeps test names apart when parts are joined."""

import itertools
from collections.abc import Collection

from palm.domain.candidate import Candidate
from palm.domain.coverage import Coverage
from palm.domain.verdict import Shortlist
from palm.domain.work import Part


def split(whole: Part) -> list[Part]:
    """By source file, except that files stay together where a test of one runs code of another."""
    shortlist = whole.shortlist
    paths = {function.id: function.path for function in shortlist.functions}
    groups = {function.path: frozenset([function.path]) for function in shortlist.functions}
    for verdict in shortlist.verdicts:
        touched = {paths[verdict.candidate.function], *(path for path, _ in verdict.coverage.lines)}
        touched |= {mutant.path for mutant in shortlist.mutants if mutant.number in verdict.caught}
        joined = frozenset[str]().union(*(groups[path] for path in touched))
        groups |= dict.fromkeys(joined, joined)

    parts: list[Part] = []
    for group in dict.fromkeys(groups.values()):
        own = _within(shortlist, group)
        ids = {function.id for function in own.functions}
        # What belongs to no file in particular goes with the first part.
        findings = (each for each in whole.findings if each.path in group or not (parts or each.path in groups))
        fields = {
            "shortlist": own,
            "pinning": whole.pinning & {verdict.candidate.id for verdict in own.verdicts},
            "findings": tuple(findings),
            "unreached": tuple(gap for gap in whole.unreached if gap.function in ids),
            "inputs_compared": 0 if parts else whole.inputs_compared,
        }
        parts.append(whole.model_copy(update=fields))
    return parts


def _within(shortlist: Shortlist, paths: Collection[str]) -> Shortlist:
    functions = tuple(function for function in shortlist.functions if function.path in paths)
    ids = {function.id for function in functions}
    before: Coverage | None = shortlist.baseline.coverage
    fields = {
        "functions": functions,
        "baseline": shortlist.baseline.model_copy(update={"coverage": before and before.within(functions)}),
        "coverable": shortlist.coverable.within(functions),
        "mutants": tuple(mutant for mutant in shortlist.mutants if mutant.path in paths),
        "verdicts": tuple(verdict for verdict in shortlist.verdicts if verdict.candidate.function in ids),
    }
    return shortlist.model_copy(update=fields)


class Names:
    """An engine sees one batch at a time, and two batches can have functions of one name."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def claim(self, candidate: Candidate) -> Candidate:
        renamed = (candidate.model_copy(update={"name": f"{candidate.name}{number}"}) for number in itertools.count(2))
        unique = next(one for one in itertools.chain([candidate], renamed) if one.id not in self._taken)
        self._taken.add(unique.id)
        return unique

    def claim_all(self, part: Part) -> Part:
        old = part.shortlist.verdicts
        new = tuple(verdict.model_copy(update={"candidate": self.claim(verdict.candidate)}) for verdict in old)
        pinning = (now.candidate.id for was, now in zip(old, new, strict=True) if was.candidate.id in part.pinning)
        shortlist = part.shortlist.model_copy(update={"verdicts": new})
        return part.model_copy(update={"shortlist": shortlist, "pinning": frozenset(pinning)})
