"""Whether the last call of a sequence says no."""

from collections.abc import Mapping

from palm.engines.search import roles
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.literals import as_signed, is_wide_code
from palm.engines.search.outcome import call_key
from palm.engines.search.sequence import Calls, Datum
from palm.engines.search.shapes.buffers import OutputBytes
from palm.engines.search.shapes.files import OpenFile
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.scalars import Integer, Truth
from palm.engines.search.words import has_word, unqualified, vocabulary

_ERRORS = vocabulary("error err fail failed failure")


def reports_an_error(lab: Laboratory, calls: Calls, seen: Mapping[str, Datum]) -> bool:
    """By a constant that is named so, or by a negative number where a size or a write is due."""
    operation = lab.catalog.operations[calls[-1].operation]
    shape, result = operation.result.shape, seen.get(call_key(len(calls) - 1, 0))
    if not isinstance(shape, Integer) or not result:
        return False
    writes = any(isinstance(without_null(member.shape), OutputBytes | OpenFile) for member in operation.members.items)
    is_a_size = writes or "size_t" in shape.type.spelling or is_wide_code(shape.type)
    return has_word(unqualified(shape.show(result)), _ERRORS) or (is_a_size and as_signed(result, shape.type) < 0)


def is_refused(lab: Laboratory, calls: Calls, seen: Mapping[str, Datum]) -> bool:
    """Whether it answers null, `false`, an error, or a -1 that nobody gave it."""
    operation, result = lab.catalog.operations[calls[-1].operation], seen.get(call_key(len(calls) - 1, 0), 1)
    if result is None or (isinstance(operation.result.shape, Truth) and not result):
        return True
    is_minus_one = isinstance(operation.result.shape, Integer) and result == -1
    if is_minus_one and operation.takes_objects and not has_word(operation.name, roles.COMPARES):
        return all(value != -1 for *_, value in lab.catalog.values_in(calls))
    return reports_an_error(lab, calls, seen)
