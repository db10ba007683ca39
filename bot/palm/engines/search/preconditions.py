"""What a test checks before its last call, so that it cannot pass without the state that it is about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from palm.engines.search.laboratory import Laboratory
from palm.engines.search.operations import Operation
from palm.engines.search.outcome import Outcome, probe_path, same
from palm.engines.search.sequence import Calls, Datum
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.scalars import Integer, Truth
from palm.engines.search.shapes.texts import CString, String
from palm.engines.search.words import vocabulary, words_of

_HEALTHY = vocabulary("good ok")
_FAILED = vocabulary("error errno failed")
_OTHER_SENSES = vocabulary("no not without on max min ignore ignores allow allows abs absolute mean relative standard")
"""These make a setting, a measure or the opposite of it, as in `stop_on_error`, `mean_error` and `has_no_error`."""


@dataclass(frozen=True)
class Preconditions:
    checks: tuple[tuple[str, Datum], ...] = ()
    """Probes with their values: whether an earlier step has left an error, and numbers that the last call resets."""
    is_in_error: bool = False
    clears_the_error: bool = False
    left_over: str = ""
    """The probe of a text that stays as the error left it. Its value is no promise, only that it stays."""


def find_preconditions(lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str]) -> Preconditions:
    last = len(calls) - 1
    given = {slot for _, _, slot in lab.catalog.objects_in(calls, last)}
    steps = (index for index in range(last) if index not in given)
    if not any(slot in given for index in steps for _, _, slot in lab.catalog.objects_in(calls, index)):
        return Preconditions()
    before = lab.runtime.run(calls[:-1])
    observers = {
        key: lab.catalog.observers(key)[0]
        for key in before.seen
        if key.startswith("p") and key.count(".") == 1 and probe_path(key)[0] in given
    }
    numbers = [key for key, one in observers.items() if isinstance(one.result.shape, Truth | Integer)]
    errors = [key for key in numbers if _shows_an_error(observers[key], before.seen[key])]
    errors = sorted(errors, key=lambda key: key not in keys)[:1]
    reset = [key for key in numbers if key in keys and before.seen[key] and not outcome.seen[key]]
    reset += [] if errors else _health_after_the_same_call(calls, outcome, observers)
    if not errors and not reset:
        return Preconditions()
    steady = lab.steady(calls[:-1], before)
    errors = [key for key in errors if key in steady]
    texts = (
        key for key in keys if key in observers and key not in outcome.owned_texts and _gives_characters(observers[key])
    )
    kept = (key for key in texts if isinstance(before.seen[key], bytes) and same(before.seen[key], outcome.seen[key]))
    return Preconditions(
        tuple((key, steady[key]) for key in dict.fromkeys((*errors, *reset)) if key in steady),
        is_in_error=bool(errors),
        clears_the_error=any(
            key in outcome.seen and not _shows_an_error(observers[key], outcome.seen[key]) for key in errors
        ),
        left_over=next(kept, "") if errors else "",
    )


def _health_after_the_same_call(calls: Calls, outcome: Outcome, observers: Mapping[str, Operation]) -> list[str]:
    """Where a second call leaves an error, the first might have left it."""
    if all(call.operation != calls[-1].operation for call in calls[:-1]):
        return []
    verdicts = (key for key, one in observers.items() if isinstance(one.result.shape, Truth) and key in outcome.seen)
    return [key for key in verdicts if _shows_an_error(observers[key], outcome.seen[key])][:1]


def _shows_an_error(observer: Operation, value: Datum) -> bool:
    *qualifiers, word = "", *words_of(observer.name)
    return _OTHER_SENSES.isdisjoint(qualifiers) and word in (_FAILED if value else _HEALTHY)


def _gives_characters(observer: Operation) -> bool:
    """Such that a `std::string` can be made of them."""
    shape = without_null(observer.result.shape) if observer.result.shape else None
    return isinstance(shape, String) or (isinstance(shape, CString) and shape.is_plain_char)
