"""An encoder's options, as a person would set them."""

from collections.abc import Iterator

from palm.engines.search import roles
from palm.engines.search.codec import Codec
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.sequence import Calls, Datum, Kind, Position, with_argument
from palm.engines.search.shapes.base import Shape
from palm.engines.search.shapes.indirect import Indirect, without_null
from palm.engines.search.shapes.records import Struct
from palm.engines.search.shapes.scalars import Integer
from palm.engines.search.shrinking import Oracle
from palm.engines.search.words import has_word, vocabulary, words_of

_CONTENT = roles.INPUT | vocabulary("content data")


def with_honest_options(lab: Laboratory, calls: Calls, holds: Oracle) -> Calls:
    """An option that takes the functions in scope nowhere new is left out, and a stated size is the true one."""
    last, operation = len(calls) - 1, lab.catalog.operations[calls[-1].operation]
    encoder = Codec.encoder_of(operation)
    if encoder is None or lab.covers_whole_files or not calls[last].arguments[encoder.source]:
        return calls
    if not (options := _options_of(lab, calls)):
        return calls
    edges = lab.runtime.run(calls, observe=False).edges
    for name, position in options:
        states_the_size = has_word(name, _CONTENT) and words_of(name)[-1] in roles.SIZE
        for value in (0, len(calls[last].arguments[encoder.source]))[: 1 + states_the_size]:
            tried = lab.runtime.run(plainer := with_argument(calls, last, position, value), observe=False)
            if tried.edges == edges and holds([plainer]) is not None:
                calls = plainer
                break
    return calls


def _options_of(lab: Laboratory, calls: Calls) -> list[tuple[str, Position]]:
    given = zip(lab.catalog.operations[calls[-1].operation].members.items, calls[-1].arguments, strict=False)
    return [field for place, (one, value) in enumerate(given) for field in _set_fields(one.shape, value, (place,))]


def _set_fields(shape: Shape, value: Datum, position: Position) -> Iterator[tuple[str, Position]]:
    held = without_null(shape)
    held = held.target if isinstance(held, Indirect) else held
    if isinstance(held, Struct) and value:
        for place, (field, one) in enumerate(zip(held.members.items, value, strict=False)):
            may_be_zero = field.shape.domain and (
                field.shape.domain.kind != Kind.NAMED or 0 in field.shape.domain.named
            )
            if isinstance(field.shape, Integer) and one and may_be_zero:
                yield field.name, (*position, place)
            yield from _set_fields(field.shape, one, (*position, place))
