"""Which tests of new behaviour are worth offering. Each has to be read closely, and one shows the change."""

from collections.abc import Sequence

from palm.domain.function import Function
from palm.engines.search.bystanders import Bystanders
from palm.engines.search.incidents import Incident, classify, is_credible
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import call_key
from palm.engines.search.sequence import Call, Kind, with_argument
from palm.engines.search.shapes.scalars import Integer
from palm.engines.search.simpler_values import plainest
from palm.engines.search.specimen import Specimen

_WHOLE_NUMBERS = (Kind.INTEGER, Kind.NAMED)


def as_a_direct_call(lab: Laboratory, incident: Incident, function: Function) -> Incident:
    """What a caller makes of a new number is often an accident. The function may show it itself, for the same input."""
    operations, last = lab.catalog.operations, len(incident.calls) - 1
    own = [at for at, one in enumerate(operations) if one.callable and one.callable.id == function.id]
    own = [at for at in own if operations[at].oddness == operations[at].discouragement]
    is_a_number = type(operations[incident.calls[last].operation].result.shape) is Integer
    if incident.key != call_key(last, 0) or not is_a_number or incident.calls[last].operation in own:
        return incident
    numbers = [value for *_, domain, value in lab.catalog.values_in(incident.calls) if domain.kind in _WHOLE_NUMBERS]
    options = (
        with_argument((Call(at, plainest(operations[at].domain)),), 0, (place,), number)
        for at in own
        if all(part.kind in _WHOLE_NUMBERS for part in operations[at].domain.parts)
        for place, part in enumerate(operations[at].domain.parts)
        for number in dict.fromkeys(numbers)
        if number in part.named or (part.kind == Kind.INTEGER and number is not None and part.holds(number))
    )
    incidents = filter(None, (classify(lab, calls) for calls in options))
    return next((one for one in incidents if one.is_of_a_value and is_credible(lab, one)), incident)


def without_echoes(bystanders: Bystanders, specimens: Sequence[Specimen]) -> list[Specimen]:
    """A mere caller needs no pin through a call that pins the edit itself, unless it runs more of the edited code."""
    pins = [one for one in specimens if one.appraisal.differing]
    pinned = {one.calls[-1].operation for one in pins if one.function.id not in bystanders.ids}

    def may_be_an_echo(one: Specimen) -> bool:
        is_a_callers_pin = bool(one.appraisal.differing) and one.function.id in bystanders.ids
        return is_a_callers_pin and one.calls[-1].operation in pinned

    taken = {edge for one in specimens if not may_be_an_echo(one) for edge in one.edges}
    return [one for one in specimens if not may_be_an_echo(one) or (one.edges - taken) & bystanders.edited_edges]
