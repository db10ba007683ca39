"""Say why a function got no test from the model."""

from collections.abc import Sequence

from palm.domain.function import Unreached
from palm.engines.model.work import Work


def why_untested(works: Sequence[Work]) -> Unreached | None:
    """`works` are those of one function."""
    entries = [entry for work in works for entry in work.entries.values()]
    if any(entry.workflow_status == "passed" for entry in entries) or not any(work.wanted for work in works):
        return None
    troubles = [work.trouble for work in works if work.trouble]
    failures = [entry.failure.summary for entry in entries if entry.failure]
    if failures:
        reason = f"none of the model's tests passed: {failures[0]}"
    elif troubles:
        reason = troubles[0]
    elif entries or not any(work.ledger.manifest.asks for work in works):
        reason = "the model engine has not run its tests yet"
    else:
        reason = "the model's replies held no test"
    return Unreached(function=works[0].focus.function.id, reason=reason.rstrip("."))
