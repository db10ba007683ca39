"""What names say about the part that a parameter or function plays, by the conventions of C and C++ libraries."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, product

from palm.domain.api import Constant, Parameter, Type
from palm.engines.search.words import has_word, unqualified, vocabulary, words_of

SIZE = vocabulary(
    "len length size sz n bytes nbytes cap capacity buflen bufsize bufsz datalen srclen dstlen outlen inlen"
)
COUNT = vocabulary("count cnt num number nmemb nitems nelem argc elements items")
NOT_A_SIZE = vocabulary("index idx pos position offset start width height limit flags level seed block min target")
_ORDINAL = re.compile(r"\b(?:line|column|col|row|page|port|sequence|seq|serial|version|error) (?:num|number)$")
END = vocabulary("end last stop")
CONTEXT = vocabulary("context ctx user userdata opaque cookie closure arg priv private udata ud baton")
INPUT = vocabulary("in input src source")
OUTPUT = vocabulary("out output dst dest destination result buf buffer target")
TEXTUAL = vocabulary("text str string name key path pointer line word utf uri url")
PATH = vocabulary("path filename filepath fname file")
HEADS = vocabulary("head list first top stack rest root tree")
DESCRIPTORS = vocabulary("fd fildes")
POSITION = vocabulary("index idx which pos position offset i at")
_PEERS = [{"from", "to"}, {"a", "b"}, {"left", "right"}, {"lhs", "rhs"}, {"old", "new"}, {"first", "second"}]
SWITCH = vocabulary("is has enable enabled allow use auto force prefer skip stable")
INITIALISES = vocabulary("init initialize initialise setup construct ctor")
SETS = INITIALISES | vocabulary("set install register use enable")
ALLOCATORS = vocabulary("hooks allocator allocators alloc allocation malloc")
CREATES = vocabulary("create open new")
DESTROYS = vocabulary("free destroy delete dealloc deallocate dispose del dtor deinit")
DROPS_A_REFERENCE = vocabulary("unref decref")
FINISHES = DROPS_A_REFERENCE | vocabulary("release close cleanup fini term terminate uninit drop clear")
ENDS_INPUT = FINISHES | vocabulary("finish flush end final finalize")
COPIES = vocabulary("clone copy duplicate")
TRANSFERS = COPIES | vocabulary("move transfer swap assign append add splice link connect")
ADDS = vocabulary("add append insert push put")
PUTS_IN = ADDS | vocabulary("replace set")
COMPARES = vocabulary("equal equals compare same")
FLAGS = vocabulary("flags mask")
OPTIONS = FLAGS | vocabulary("options opts")
PARSES = vocabulary("parse load read decode")
COMPRESSES = vocabulary("compress deflate")
ENCODES = COMPRESSES | vocabulary("encode pack encrypt")
DECOMPRESSES = vocabulary("decompress uncompress inflate")
DECODES = DECOMPRESSES | vocabulary("decode unpack decrypt")
FINDS = vocabulary("get find lookup first last next previous detach")
NAMES_ERRORS = vocabulary("error err strerror")
_PRINTS = vocabulary("print dump serialize format render str stringify")
READS = vocabulary("get is has size count length len error empty full state status peek value")
LOOKS_UP = READS | vocabulary("find lookup contains query first last next previous")
INTERNAL = vocabulary("internal detail impl private")
ALLOCATES = CREATES | INITIALISES | vocabulary("reserve grow shrink resize capacity constructor")
_SHORT_FORMS = {"source": "src", "input": "src", "destination": "dst", "dest": "dst", "output": "out", "buffer": "buf"}
_LIMIT = vocabulary("max min limit size default count timeout len length threshold k version")


def is_byte(type: Type) -> bool:
    return type.kind == "void" or (type.kind in ("char", "integer") and type.bits == 8) or type.canonical == "std::byte"


def is_own_character(type: Type) -> bool:
    """A library's typedef such as `xml_char`, where `uchar` would only be short for a byte."""
    words = words_of(type.spelling)
    return type.canonical == "unsigned char" and "char" in words and {"unsigned", "u"}.isdisjoint(words)


def is_context(parameter: Parameter) -> bool:
    element = parameter.type.element
    return element is not None and element.kind == "void" and has_word(parameter.name, CONTEXT)


def is_descriptor(parameter: Parameter) -> bool:
    return parameter.type.canonical == "int" and has_word(parameter.name, DESCRIPTORS)


def is_open_mode(parameter: Parameter) -> bool:
    return words_of(parameter.name) in (["mode"], ["open", "mode"], ["file", "mode"])


def has_peers(names: Iterable[str]) -> bool:
    """Whether two parameters are the two sides of a comparison, and so neither is part of the other."""
    starts = {word for name in names for word in words_of(name)[:1]}
    return any(pair <= starts for pair in _PEERS)


def are_twins(one: Parameter, other: Parameter) -> bool:
    """As in `(a, b)` and `(s1, s2)`."""
    is_numbered = one.name.endswith("1") and other.name == f"{one.name[:-1]}2"
    return one.type.canonical == other.type.canonical and (is_numbered or has_peers([one.name, other.name]))


def symbolic(constants: Sequence[Constant]) -> tuple[Constant, ...]:
    """Those that name a meaning. A test spells a limit out as a number, or it would not notice the limit moving."""
    names = [unqualified(constant.name) for constant in constants]
    return tuple(c for c, name in zip(constants, names, strict=True) if not has_word(name, _LIMIT))


def current_version(name: str, constants: Sequence[Constant]) -> Constant | None:
    """What a caller passes to say which version of the library it was built for."""
    named = [one for one in constants if _LIMIT & {*words_of(unqualified(one.name))} == {"version"}]
    return named[0] if len(named) == 1 and "version" in words_of(name) else None


def prints(name: str) -> bool:
    return has_word(name, _PRINTS) or words_of(name)[-2:] == ["to", "string"]


def is_family(constants: Sequence[Constant]) -> bool:
    return len(constants) > 1 and len({unqualified(constant.name)[:2] for constant in constants}) == 1


def pair_lengths(parameters: Sequence[Parameter], rows: Sequence[int]) -> dict[int, int]:
    """For each parameter that gives the extent of one of the `rows`, that row's index."""
    lengths = [index for index in range(len(parameters)) if _is_length(parameters, index, rows)]
    pairs = _pair_ends(parameters, rows, lengths)
    free = [row for row in rows if row not in pairs and row not in pairs.values() and row not in lengths]

    def pair(length: int, candidates: Sequence[int]) -> None:
        row = next(
            (row for row in candidates if row in free and _may_measure(parameters[length], parameters[row])), None
        )
        if row is not None and length not in pairs:
            pairs[length] = row
            free.remove(row)

    for spelled, length in product((_in_full, _in_short), lengths):
        own = spelled(parameters[length].name)
        pair(length, [row for row in free if len(name := spelled(parameters[row].name)) > 1 and name in own])
    unpaired = [length for length in lengths if length not in pairs]
    if len(unpaired) == len(free):
        for length, row in zip(unpaired, free.copy(), strict=True):
            pair(length, [row])
    # In `(number, out, size)`, the size has the better claim.
    for length in sorted(unpaired, key=lambda length: has_word(parameters[length].name, COUNT)):
        pair(length, [length - 1, length - 2, length + 1])
    # A target size is mostly a wish, but it is all that says how large a buffer is which has no other length.
    for row, (length, one) in product(free.copy(), enumerate(parameters)):
        if words_of(one.name) == ["target", *words_of(parameters[row].name), "size"] and one.type.kind == "integer":
            pair(length, [row])
    for row in [row for row in free if row + 1 < len(parameters) and is_room(parameters[row], parameters[row + 1])]:
        pair(row + 1, [row])
    return pairs


def _pair_ends(parameters: Sequence[Parameter], rows: Sequence[int], lengths: Sequence[int]) -> dict[int, int]:
    pairs: dict[int, int] = {}
    for at, (first, last) in enumerate(pairwise(parameters)):
        is_range = at in rows and (at + 1 in rows or first.indexed) and is_end_of(last, first)
        # Numbers named `start` and `end` may also be two arrays of one length.
        is_range &= not (last.indexed and at + 2 in lengths and first.type.element and not is_byte(first.type.element))
        if at not in pairs and (is_range or is_cursor(first, last)):
            pairs[at + 1] = at
    return pairs


def is_end_of(last: Parameter, first: Parameter) -> bool:
    is_alike = first.type.kind == "pointer" and first.type.canonical == last.type.canonical
    return (is_alike and has_word(last.name, END)) or is_cursor(first, last)


def is_cursor(place: Parameter, following: Parameter) -> bool:
    """The address of a pointer to constant bytes, before their end."""
    pointer, end = place.type.element, following.type
    if pointer is None or pointer.const or pointer.canonical != end.canonical or end.kind != "pointer":
        return False
    is_input = end.element is not None and end.element.const and end.element.canonical in ("char", "unsigned char")
    return is_input and has_word(following.name, END | {"limit"})


def with_ranges(parameters: Sequence[Parameter]) -> tuple[Parameter, ...]:
    """For a template, whose `first`, `last` and `out` are iterators even where it only passes them on."""
    types = {
        first.type.element.canonical
        for first, last in pairwise(parameters)
        if is_end_of(last, first) and first.type.element
    }
    return tuple(
        one.model_copy(update={"indexed": True})
        if one.type.kind == "pointer" and one.type.element and one.type.element.canonical in types
        else one
        for one in parameters
    )


def _in_full(name: str) -> str:
    return "".join(words_of(name))


def _in_short(name: str) -> str:
    """`srcSize` is named after `source` too."""
    return re.sub("|".join(_SHORT_FORMS), lambda word: _SHORT_FORMS[word[0]], _in_full(name))


def _is_length(parameters: Sequence[Parameter], index: int, rows: Sequence[int]) -> bool:
    name, type = parameters[index].name, parameters[index].type
    stored = type.element if type.kind in ("pointer", "reference") and type.element else type
    if stored.kind != "integer" or (stored is not type and stored.bits == 8) or has_word(name, NOT_A_SIZE):
        return False
    if _ORDINAL.search(" ".join(words_of(name))):
        return False
    follows_row = stored is type and "size_t" in type.spelling and index - 1 in rows
    return follows_row or names_a_size(name) or has_word(name, COUNT)


def names_a_size(name: str) -> bool:
    return has_word(name, SIZE) or name.lower().endswith(("len", "size"))


def is_room(row: Parameter, following: Parameter) -> bool:
    """Whether that is the `max` or `max_tokens` of a row `tokens`, which the callee is to fill."""
    element, words = row.type.element, words_of(following.name)
    if element is None or element.const or following.type.kind != "integer" or words[:1] != ["max"]:
        return False
    if is_byte(element):
        return vocabulary("bytes chars").issuperset(words[1:])
    is_a_count_of_texts = element.kind == "pointer" and words[-1].endswith("s")
    return is_a_count_of_texts or {*words_of(row.name), *COUNT}.issuperset(words[1:])


def _may_measure(length: Parameter, row: Parameter) -> bool:
    element = row.type.element
    is_text = element is not None and element.canonical == "char" and element.const
    is_count = has_word(length.name, COUNT) and not has_word(length.name, SIZE)
    is_result = length.type.kind != "integer" and not set(words_of(row.name)) <= set(words_of(length.name))
    return not (is_text and (is_count or is_result))
