"""A codec's context, and the text in it that the encoded bytes may refer to."""

from collections.abc import Iterator

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.codec import Codec
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.operations import Operation
from palm.engines.search.sequence import Call, Calls, Kind, with_argument
from palm.engines.search.shapes.buffers import InputBytes, Length
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shrinking import Oracle
from palm.engines.search.simpler_values import plainest
from palm.engines.search.words import has_word, vocabulary

DICTIONARY = b"the quick brown fox"
SHARED_PHRASE = b"quick brown fox jumps"
_NAMES = vocabulary("dict dictionary")
_LOADS = vocabulary("load set use")


def is_named_after_one(operation: Operation) -> bool:
    return has_word(operation.name, _NAMES)


def context_makers(catalog: Catalog, codec: Codec) -> Iterator[Call]:
    """The plainest first."""
    wanted = codec.operation.domain.parts[0].core.low
    for index, maker in sorted(enumerate(catalog.operations), key=lambda one: (one[1].oddness, len(one[1].name))):
        if catalog.gives(maker, wanted) and not maker.takes_objects and not maker.uncertain:
            yield Call(index, tuple(map(plainest, maker.domain.parts)))


def loadings(catalog: Catalog, encoder: Codec, slot: int) -> Iterator[Call]:
    """The calls that give the dictionary to the context in this slot, the plainest first."""
    context = encoder.operation.domain.parts[0].core.low
    for index, operation in sorted(enumerate(catalog.operations), key=lambda one: len(one[1].name)):
        if _loads_one(operation) and operation.domain.parts[0].core.low == context:
            yield Call(index, (slot, DICTIONARY, None))


def with_a_dictionary(lab: Laboratory, calls: Calls, holds: Oracle) -> Calls:
    """An encoder that is there for dictionaries shows nothing of that without one."""
    *before, last = calls
    operation = lab.catalog.operations[last.operation]
    encoder, context = Codec.encoder_of(operation), operation.acts_on(last)
    if encoder is None or context is None:
        return calls
    given = [
        (index, position)
        for index, position, domain, value in lab.catalog.values_in(calls[:-1])
        if domain.kind == Kind.BYTES
        and value is not None
        and _takes_one(lab.catalog.operations[calls[index].operation])
    ]
    options: list[Calls] = [with_argument(calls, *place, DICTIONARY) for place in given[-1:]]
    if not given and is_named_after_one(operation):
        options = [(*before, loading, last) for loading in loadings(lab.catalog, encoder, context)]
    options = [with_argument(one, len(one) - 1, (encoder.source,), SHARED_PHRASE) for one in options]
    options = [one for one in options if not given or _encodes(lab, encoder, one) == _encodes(lab, encoder, calls)]
    found = holds(options) if options else None
    return calls if found is None else options[found]


def _encodes(lab: Laboratory, encoder: Codec, calls: Calls) -> bool:
    return bool(encoder.output(len(calls) - 1, lab.runtime.run(calls, observe=False).seen))


def _takes_one(operation: Operation) -> bool:
    """By loading it into a context, or by making an object of it."""
    return _loads_one(operation) or (is_named_after_one(operation) and has_word(operation.name, roles.CREATES))


def _loads_one(operation: Operation) -> bool:
    shapes = [type(without_null(member.shape)) for member in operation.members.items[1:]]
    is_named_so = is_named_after_one(operation) and has_word(operation.name, _LOADS)
    is_plain = operation.changes_first and not operation.oddness and operation.domain.parts[-1].kind != Kind.INTEGER
    return is_named_so and shapes == [InputBytes, Length] and is_plain
