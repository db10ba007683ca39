"""Which tests of new behaviour are worth offering. Each has to be read closely, and one shows the change."""

from collections.abc import Sequence

from palm.domain.function import Function
from palm.engines.search.codec import Codec
from palm.engines.search.codec_options import without_options
from palm.engines.search.incidents import Incident, classify, is_credible
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import call_key
from palm.engines.search.sequence import Call, Kind, with_argument
from palm.engines.search.shapes.scalars import Integer
from palm.engines.search.simpler_values import plainest
from palm.engines.search.specimen import Specimen

_MOST_SIZES_TRIED = 64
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


def without_needless_options(lab: Laboratory, incident: Incident) -> Incident:
    """Options that only make an encoder's output fill its buffer exactly give way to a smaller buffer."""
    calls, last = incident.calls, len(incident.calls) - 1
    encoder = Codec.encoder_of(lab.catalog.operations[calls[last].operation])
    if encoder is None or (plain := without_options(lab, calls)) == calls:
        return incident
    sizes = range(min(calls[last].arguments[encoder.target] or 0, _MOST_SIZES_TRIED), 0, -1)
    incidents = filter(None, (classify(lab, with_argument(plain, last, (encoder.target,), size)) for size in sizes))
    return next((one for one in incidents if one.key == incident.key and is_credible(lab, one)), incident)


def without_echoes(specimens: Sequence[Specimen]) -> list[Specimen]:
    """An unedited function needs no pin of its own through a call that has one already."""
    pins = sorted((one for one in specimens if one.appraisal.differing), key=_is_unedited)
    first = {one.calls[-1].operation: one for one in reversed(pins)}
    return [
        one
        for one in specimens
        if not (one.appraisal.differing and _is_unedited(one)) or first[one.calls[-1].operation] is one
    ]


def _is_unedited(specimen: Specimen) -> bool:
    return specimen.function.cause == "uses_change"
