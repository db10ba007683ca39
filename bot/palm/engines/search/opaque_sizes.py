"""A codec's new number that nobody can check. It is a finding, and nothing that a test should hold the code to."""

from palm.engines.search import roles
from palm.engines.search.appraisal import Appraisal
from palm.engines.search.codec import Codec
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome, call_key
from palm.engines.search.plainness import is_legible
from palm.engines.search.refusals import reports_an_error
from palm.engines.search.sequence import Calls
from palm.engines.search.shapes.scalars import Integer
from palm.engines.search.words import has_word


def pins_another_size(lab: Laboratory, calls: Calls, outcome: Outcome, appraisal: Appraisal) -> bool:
    is_an_encoder = Codec.encoder_of(lab.catalog.operations[calls[-1].operation]) is not None
    is_of_the_result = appraisal.differing == call_key(len(calls) - 1, 0)
    return is_an_encoder and is_of_the_result and _are_sizes(lab, calls, outcome, appraisal)


def pins_a_count_for_opaque_bytes(lab: Laboratory, calls: Calls, outcome: Outcome, appraisal: Appraisal) -> bool:
    """Nobody can tell whether a decompressor's number is right for bytes that no encoder wrote."""
    operation = lab.catalog.operations[calls[-1].operation]
    result, shape = call_key(len(calls) - 1, 0), operation.result.shape
    if appraisal.differing != result or not has_word(operation.name, roles.DECOMPRESSES):
        return False
    is_opaque = any(isinstance(value, bytes) and not is_legible(value) for value in calls[-1].arguments)
    return (
        is_opaque and isinstance(shape, Integer) and not shape.constants and _are_sizes(lab, calls, outcome, appraisal)
    )


def _are_sizes(lab: Laboratory, calls: Calls, outcome: Outcome, appraisal: Appraisal) -> bool:
    """Both the old result and the new. A call that used to fail and now does not is a fix, and worth a test."""
    result = call_key(len(calls) - 1, 0)
    sizes = (appraisal.old_value, outcome.seen[result])
    return all(size and not reports_an_error(lab, calls, {result: size}) for size in sizes)
