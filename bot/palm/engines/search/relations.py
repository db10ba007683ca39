"""How a test's inputs stand to each other, in words that continue "when"."""

import itertools
import re
from collections.abc import Iterable, Iterator

from palm.engines.search import roles
from palm.engines.search.by_address import empty_head
from palm.engines.search.catalog import Catalog
from palm.engines.search.operations import FunctionCall, Operation
from palm.engines.search.outcome import call_key, probe_path
from palm.engines.search.parsed_objects import is_parser
from palm.engines.search.sequence import Call, Calls
from palm.engines.search.shapes.base import Shape
from palm.engines.search.shapes.indirect import Indirect, without_null
from palm.engines.search.shapes.scalars import Character, Integer, spoken_character
from palm.engines.search.shapes.spoken_json import KEY, describe_difference
from palm.engines.search.shapes.texts import Text
from palm.engines.search.specimen import Specimen
from palm.engines.search.variable_names import product_noun
from palm.engines.search.words import has_word, unqualified, vocabulary, words_of

_TAKES_A_KEY = roles.FINDS | vocabulary("has contains query delete remove erase replace")
_SUBSCRIPT = "operator[]"
_KEEPS_A_KEY = vocabulary("insert put")
_NUMBERED_KEYS = vocabulary("key id value val item data")
_SEARCHES = vocabulary("find contains search")
_KEYS = vocabulary("key name string id pointer path")
_FILLS = vocabulary("set add insert append push")
_SORTS = vocabulary("sort")
_COLLECTIONS = vocabulary("array object list map set")
_PLACES = {(True, True): "between two {}s", (True, False): "after last {}", (False, True): "before first {}"}
"""By whether it has a neighbour before it, and one after it."""


def relations_in(catalog: Catalog, specimen: Specimen) -> Iterator[str]:
    """The most telling first."""
    operation = catalog.operations[specimen.calls[-1].operation]
    yield from _of_one_object(catalog, specimen.calls)
    if head := empty_head(operation):
        yield f"{head} is null"
    repeats = (call for call in specimen.calls[:-1] if catalog.operations[call.operation].name == operation.name)
    first_texts = (text for call in repeats for text in _texts(catalog, call)[:1])
    yield from (
        f"{name} is in use" for name, text in first_texts if (name, text) in _texts(catalog, specimen.calls[-1])
    )
    yield from _cut_short(catalog, specimen.calls[-1])
    yield from _of_a_chosen_character(catalog, specimen.calls[-1])
    yield from _between_two_objects(catalog, specimen)
    yield from _of_owners(catalog, specimen.calls)
    yield from _in_pieces(catalog, specimen)
    yield from _among_neighbours(catalog, specimen)
    if has_word(operation.name, _TAKES_A_KEY | _KEEPS_A_KEY) and operation.takes_objects:
        yield from _of_numbers_as_keys(catalog, specimen.calls)
    if _looks_up(operation):
        yield from _of_keys(catalog, specimen)
        yield from _of_objects_as_keys(catalog, specimen.calls)
        yield from _of_a_search(catalog, specimen) if has_word(operation.name, _SEARCHES) else ()
        yield from _of_a_part(catalog, specimen.calls) if has_word(operation.name, _SEARCHES) else ()
    elif has_word(operation.name, roles.COMPARES):
        yield from _of_contents(catalog, specimen.calls)
        for first, second in itertools.combinations(specimen.calls[:-1], 2):
            if first.operation == second.operation and catalog.operations[first.operation].product:
                pairs = zip(_texts(catalog, first), _texts(catalog, second), strict=False)
                yield from (
                    f"{one[0] if has_word(one[0], _KEYS) else 'text'}s differ" for one, other in pairs if one != other
                )
    elif has_word(operation.name, _SORTS) and not specimen.appraisal.shows_a_change:
        earlier = (text for call in specimen.calls[:-1] for _, text in _texts(catalog, call))
        yield from ["already in order"] if any(b"," in text for text in earlier) else []


def _looks_up(operation: Operation) -> bool:
    """Also a getter such as `attribute(name)`, which is named only after what it gives."""
    names = [member.name for member in operation.members.items[1:2]]
    is_a_getter = (
        names in (["name"], ["key"]) and operation.result.type.kind == "pointer" and not operation.changes_first
    )
    is_named_so = has_word(operation.name, _TAKES_A_KEY) or operation.name == _SUBSCRIPT
    return operation.takes_objects and (is_named_so or (is_a_getter and operation.result.shape is not None))


def _of_one_object(catalog: Catalog, calls: Calls) -> Iterator[str]:
    members = catalog.operations[calls[-1].operation].members.items
    given = [(members[place[0]].name, slot) for place, _, slot in catalog.objects_in(calls, len(calls) - 1) if members]
    for (first, one), (second, other) in itertools.combinations(given, 2):
        if one == other and first != second:
            yield "given itself" if first == "this" else f"{second} is {first} itself"


def _of_a_part(catalog: Catalog, calls: Calls) -> Iterator[str]:
    """One object was put into the other by the call that made it."""
    members = catalog.operations[calls[-1].operation].members.items
    given = {slot: members[place[0]].name for place, _, slot in catalog.objects_in(calls, len(calls) - 1)}
    for slot, name in given.items():
        maker = catalog.operations[calls[slot].operation]
        if has_word(maker.name, roles.PUTS_IN) and (holder := maker.acts_on(calls[slot])) in given:
            yield f"{name} is {'inside' if given[holder] == 'this' else f'in {given[holder]}'}"


def _cut_short(catalog: Catalog, call: Call) -> Iterator[str]:
    given = zip(catalog.operations[call.operation].members.items, call.arguments, strict=False)
    for (text, content), (size, number) in itertools.pairwise(given):
        is_size = isinstance(size.shape, Integer) and has_word(size.name, roles.SIZE)
        if is_size and isinstance(content, bytes) and 0 < number < len(content):
            yield f"{size.name} cuts {text.name} short"


def _of_a_chosen_character(catalog: Catalog, call: Call) -> Iterator[str]:
    """Which mark it is does not matter, only that the call is given it as well."""
    given = list(zip(catalog.operations[call.operation].members.items, call.arguments, strict=False))
    marks = [(one.name, value % 256) for one, value in given if isinstance(one.shape, Character) and len(one.name) > 2]
    for (text, content), (name, mark) in itertools.product(given, marks):
        if isinstance(content, bytes) and mark in content and not chr(mark).isalnum():
            yield f"{text.name if len(text.name) > 1 else 'input'} contains chosen {name}"


def _in_pieces(catalog: Catalog, specimen: Specimen) -> Iterator[str]:
    """For a parser that is fed bit by bit, and tells its callbacks."""
    *earlier, last = specimen.calls
    operation = catalog.operations[last.operation]
    pieces = [
        call
        for call in (*earlier, last)
        if call.operation == last.operation and operation.acts_on(call) == operation.acts_on(last)
        if any(isinstance(value, bytes) and value for value in call.arguments)
    ]
    is_heard = any(key.startswith("r") for key in specimen.keys)
    if len(pieces) > 1 and pieces[-1] is last and is_heard and operation.parses:
        yield f"input comes in {'two' if len(pieces) == 2 else 'several'} pieces"


def _among_neighbours(catalog: Catalog, specimen: Specimen) -> Iterator[str]:
    """Where an object has been put in, by what its own getters then say."""
    calls = specimen.calls
    operation = catalog.operations[calls[-1].operation]
    given = [(place[0], slot) for place, _, slot in catalog.objects_in(calls, len(calls) - 1) if place[0]]
    if not given or not has_word(operation.name, roles.PUTS_IN) or not specimen.appraisal.shows_a_change:
        return
    place, slot = given[-1]
    own = (key for key in specimen.outcome.seen if key.startswith(f"p{slot}.") and key.count(".") == 1)
    getters = ((key, catalog.observers(key)[0]) for key in own)
    links = {
        tuple(words_of(getter.name)): specimen.outcome.seen[key] is not None
        for key, getter in getters
        if isinstance(getter, FunctionCall) and getter.result.shape is None
    }
    noun = next((words[1] for words in links if len(words) == 2 and words[0] == "next"), "")
    if ("previous", noun) in links and (words := _PLACES.get((links["previous", noun], links["next", noun]))):
        yield f"{operation.members.items[place].name} goes {words.format(noun)}"


def _between_two_objects(catalog: Catalog, specimen: Specimen) -> Iterator[str]:
    """Only where each is made by one call, which then shows all of it."""
    calls = specimen.calls
    members = catalog.operations[calls[-1].operation].members.items
    given = {members[place[0]].name: calls[slot] for place, _, slot in catalog.objects_in(calls, len(calls) - 1)}
    makers = [catalog.operations[call.operation] for call in given.values()]
    operation = catalog.operations[calls[-1].operation]
    if (
        len(calls) != 3
        or len(given) != 2
        or not (operation.compares_objects or has_word(operation.name, roles.COMPARES))
    ):
        return
    if any(maker.takes_objects for maker in makers):
        yield from (
            ["one is a copy of the other"] if product_noun(catalog.operations[calls[1].operation]) == "copy" else []
        )
    elif len(set(given.values())) == 1:
        noun = product_noun(makers[0])
        yield f"both are empty {noun}s" if noun in _COLLECTIONS and not makers[0].members.items else "both are equal"
    elif len(forms := _printed_forms(catalog, specimen)) == 2 and len(set(forms.values())) == 1:
        yield "both are equal"
    elif specimen.appraisal.causes.is_alike_for_twins and not specimen.appraisal.differing:
        return
    elif {product_noun(maker) for maker in makers} == {"true_value", "false_value"}:
        yield "values differ"
    elif len(forms) == 2 and (difference := describe_difference(forms)):
        yield difference
    elif not any(map(is_parser, makers)) and len(nouns := {product_noun(maker) for maker in makers}) == 2:
        first, second = (noun.rpartition("_")[2] for noun in nouns)
        yield "item types differ" if first == second and first in _COLLECTIONS else "types differ"
    elif makers[0] is makers[1] and not is_parser(makers[0]):
        yield "values differ"
    elif all(map(is_parser, makers)) and all(call.arguments[0] for call in given.values()):
        yield from filter(None, [describe_difference({name: call.arguments[0] for name, call in given.items()})])


def _printed_forms(catalog: Catalog, specimen: Specimen) -> dict[str, bytes]:
    """Of the last call's objects, by parameter."""
    calls = specimen.calls
    members = catalog.operations[calls[-1].operation].members.items
    views = [
        (*probe_path(key), seen)
        for key, seen in specimen.outcome.seen.items()
        if key.startswith("p") and isinstance(seen, bytes)
    ]
    return {
        members[place[0]].name: form
        for place, _, slot in catalog.objects_in(calls, len(calls) - 1)
        for own, observers, form in views
        if own == slot and len(observers) == 1 and roles.prints(catalog.operations[observers[0]].name)
    }


def _of_owners(catalog: Catalog, calls: Calls) -> Iterator[str]:
    """Two objects that were made by different owners of one type, such as the nodes of two documents."""

    def origin(slot: int) -> int:
        source = next((one for _, _, one in catalog.objects_in(calls, slot)), None)
        return slot if source is None else origin(source)

    members = catalog.operations[calls[-1].operation].members.items
    given = [(place[0], slot) for place, _, slot in catalog.objects_in(calls, len(calls) - 1)]
    if len(given) != 2 or not members or members[given[0][0]].name != "this":
        return
    (_, first), (place, second) = given
    ours, theirs = (catalog.operations[calls[origin(slot)].operation].product for slot in (first, second))
    if ours and ours == theirs and origin(first) != origin(second) != second:
        yield f"{members[place].name} comes from another {words_of(unqualified(ours.name))[-1]}"


def _of_contents(catalog: Catalog, calls: Calls) -> Iterator[str]:
    """For two objects that were made alike or by copying, and then filled through one setter."""
    sides = [slot for _, _, slot in catalog.objects_in(calls, len(calls) - 1)]
    if len(sides) != 2:
        return
    older, newer = sorted(sides)
    sources = [slot for _, _, slot in catalog.objects_in(calls, newer)]
    is_copy = has_word(catalog.operations[calls[newer].operation].name, roles.COPIES) and older in sources
    if calls[older] != calls[newer] and not is_copy:
        return
    start = (newer if is_copy else older) + 1
    first, second = (
        [call for call in calls[start:-1] if catalog.operations[call.operation].acts_on(call) == side] for side in sides
    )
    if not first and not second:
        yield "one is a copy of the other" if is_copy else "both are equal"
    setters = {catalog.operations[call.operation].name for call in (*first, *second)}
    words = words_of(setters.pop()) if len(setters) == 1 else []
    verb = next((index for index, word in enumerate(words[:-1]) if word in _FILLS), None)
    if verb is None:
        return
    noun = " ".join(words[verb + 1 :])
    one, other = ({(call.operation, call.arguments[1:]) for call in side} for side in (first, second))
    if not one or not other:
        yield f"only one has {noun}"
    else:
        yield f"{noun}s {'are equal' if one == other else 'differ'}"


def _of_keys(catalog: Catalog, specimen: Specimen) -> Iterator[str]:
    """Whether a key was put in before."""
    earlier = [text for call in specimen.calls[:-1] for _, text in _texts(catalog, call)]
    result = specimen.outcome.seen.get(call_key(len(specimen.calls) - 1, 0), b"no result")
    is_found = result is not None and specimen.appraisal.shows_a_change
    for name, given in _texts(catalog, specimen.calls[-1]):
        if not has_word(name, _KEYS):
            yield from [f"{name} does not match"] if result is None and earlier and given not in earlier else []
            continue
        key = given.strip(b"/")
        state = "is missing"
        if any(re.search(rb"(?<![A-Za-z])%b(?![A-Za-z])" % re.escape(key), text) for text in earlier):
            state = "is present"
        elif any(key in text or key.startswith(tuple(KEY.findall(text))) for text in earlier):
            state = "matches only in part"
        elif is_found and any(b'"":' in text for text in earlier):
            state = "only starts with empty key"
        elif any(key.lower() in text.lower() for text in earlier):
            state = "differs in case"
        # The base found something for it, so it is not for a missing key that the call now gives nothing.
        if state == "is missing" and result is None and specimen.appraisal.differing:
            yield from [f"{name} has no slash"] if name in ("pointer", "path") and b"/" not in given else []
        elif key.isdigit() and key != given:
            yield _of_an_index(key, name, is_refused=result is None and not specimen.appraisal.differing)
        elif key != given and result is None and b"/" not in key and _looks_into_a_row(catalog, specimen):
            yield "index is not a number"
        elif b"/" in key and is_found:
            yield f"{name} has several steps"
        elif key.isalpha() and (earlier or not is_found):
            words = f"{'name' if name == 'name' else 'key'} {state}"
            # A name that "is missing" would pass for an argument that is left out.
            yield words.replace("name is missing", "nothing has that name")
        elif given and result is None and not specimen.appraisal.differing:
            marks = re.findall(rb"[^\w/]", given)
            yield f"{name} {f'with {spoken_character(marks[0][0])} ' if marks else ''}matches nothing"


def _of_numbers_as_keys(catalog: Catalog, calls: Calls) -> Iterator[str]:
    """How a number stands to those that earlier calls put in under the same name."""
    operation = catalog.operations[calls[-1].operation]
    steps = [catalog.operations[call.operation] for call in calls[:-1]]
    # Any other call may take one out again, or make a second container.
    if not all(has_word(one.name, roles.ADDS) for one in steps[1:]):
        return
    filling = tuple(call for one, call in zip(steps, calls, strict=False) if has_word(one.name, roles.ADDS))
    given = zip(operation.members.items, calls[-1].arguments, strict=False)
    numbers = [(one.name, value) for one, value in given if one.name in _NUMBERED_KEYS and _is_a_number(one.shape)]
    for name, number in numbers[:1]:
        earlier = [value for own, value in catalog.named_arguments(filling) if own == name and isinstance(value, int)]
        if earlier and has_word(operation.name, _TAKES_A_KEY):
            yield f"{name} is {'present' if number in earlier else 'missing'}"
        elif number in earlier:
            yield f"{name} is already present"
        elif earlier and name == "key" and not min(earlier) < number < max(earlier):
            yield f"key is new and {'largest' if number > max(earlier) else 'smallest'}"


def _is_a_number(shape: Shape) -> bool:
    return type(shape.target if isinstance(shape, Indirect) and shape.is_const else shape) is Integer


def _of_an_index(digits: bytes, name: str, *, is_refused: bool) -> str:
    if digits.startswith(b"0"):
        return "index has leading zero" if digits[1:] else "there is no index zero" if is_refused else "index is zero"
    return "there is no such index" if is_refused else f"{name} is an index"


def _looks_into_a_row(catalog: Catalog, specimen: Specimen) -> bool:
    forms = list(_printed_forms(catalog, specimen).values())
    return len(forms) == 1 and forms[0].startswith(b"[")


def _of_a_search(catalog: Catalog, specimen: Specimen) -> Iterator[str]:
    """Whether the second object of a call that looks for it was put into the first, or taken from there."""
    calls, last = specimen.calls, len(specimen.calls) - 1
    members = catalog.operations[calls[last].operation].members.items
    given = [(members[place[0]].name, slot) for place, _, slot in catalog.objects_in(calls, last)]
    if len(given) != 2 or given[0][1] == given[1][1]:
        return
    (whole, outer), (part, inner) = given
    whole = "it" if whole == "this" else whole
    meetings = [{index, *(slot for _, _, slot in catalog.objects_in(calls, index))} for index in range(last)]
    near = {outer}.union(*(one for one in meetings if outer in one))
    connected = set(near)
    for _ in meetings:
        connected = connected.union(*(one for one in meetings if one & connected))
    is_found = bool(specimen.outcome.seen.get(call_key(last, 0)))
    if inner not in connected and not is_found:
        yield f"{part} is not in {whole}"
    elif inner in connected and is_found:
        yield f"{part} is {'in' if inner in near else 'nested in'} {whole}"


def _of_objects_as_keys(catalog: Catalog, calls: Calls) -> Iterator[str]:
    def keys_of(index: int) -> set[int]:
        members = catalog.operations[calls[index].operation].members.items
        return {slot for at, _, slot in catalog.objects_in(calls, index) if members and members[at[0]].name == "key"}

    def container_of(index: int) -> list[int]:
        return [slot for _, _, slot in catalog.objects_in(calls, index)][:1]

    def puts_in(index: int) -> bool:
        """A lookup that may change its container makes the entry that it does not find."""
        step = catalog.operations[calls[index].operation]
        return has_word(step.name, roles.PUTS_IN) or (step.name in (_SUBSCRIPT, "get") and step.changes_first)

    def words_in(slots: Iterable[int]) -> set[bytes]:
        texts = (value for slot in slots for value in calls[slot].arguments if isinstance(value, bytes))
        return {word for text in texts for word in re.findall(rb"\w+", text.lower())}

    last = len(calls) - 1
    own = keys_of(last)
    steps = [index for index in range(last) if keys_of(index) and container_of(index) == container_of(last)]
    if not own or not all(map(puts_in, steps)):
        return
    known = set().union(*map(keys_of, steps))
    words = words_in(own)
    if own <= known:
        yield "key is present"
    elif words and words.isdisjoint(words_in(set(range(last)) - own)):
        yield "key is missing"
    elif steps:
        yield "key is another object"


def _texts(catalog: Catalog, call: Call) -> list[tuple[str, bytes]]:
    given = zip(catalog.operations[call.operation].members.items, call.arguments, strict=False)
    return [
        (one.name, value) for one, value in given if isinstance(without_null(one.shape), Text) and value is not None
    ]
