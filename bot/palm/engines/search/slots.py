"""Take calls out of a sequence or put them in, and keep the references to the other calls' objects right."""

from palm.engines.search.catalog import Catalog
from palm.engines.search.sequence import Call, Calls, replaced, with_argument


def without(catalog: Catalog, calls: Calls, removed: int) -> Calls:
    """Calls that need its product go too."""
    slots: dict[int, int] = {}
    kept: list[Call] = []
    for index, call in enumerate(calls):
        objects = list(catalog.objects_in(calls, index))
        if index != removed and all(slot in slots for _, _, slot in objects):
            arguments = call.arguments
            for position, _, slot in objects:
                arguments = replaced(arguments, position, slots[slot])
            slots[index] = len(kept)
            kept.append(Call(call.operation, arguments))
    return tuple(kept)


def alone(catalog: Catalog, calls: Calls, index: int) -> Calls:
    """One call, after those that make its objects."""
    needed = {index}
    for later in reversed(range(index + 1)):
        needed.update(slot for _, _, slot in catalog.objects_in(calls, later) if later in needed)
    for other in reversed(range(len(calls))):
        calls = calls if other in needed else without(catalog, calls, other)
    return calls


def without_unused(catalog: Catalog, calls: Calls) -> Calls:
    for index in reversed(range(len(calls) - 1)):
        used = {slot for later in range(len(calls)) for _, _, slot in catalog.objects_in(calls, later)}
        operation = catalog.operations[calls[index].operation]
        if operation.product and not operation.takes_objects and index not in used:
            calls = without(catalog, calls, index)
    return calls


def inserted(catalog: Catalog, calls: Calls, place: int, call: Call) -> Calls:
    shifted = calls
    for index in range(place, len(calls)):
        for position, _, slot in catalog.objects_in(calls, index):
            shifted = with_argument(shifted, index, position, slot + (slot >= place))
    return (*shifted[:place], call, *shifted[place:])


def rewired(catalog: Catalog, calls: Calls, old: int, new: int) -> Calls | None:
    source = catalog.operations[calls[new].operation]
    for index in range(old + 1, len(calls)):
        objects = list(catalog.objects_in(calls, index))
        is_taken = any(other == new for _, _, other in objects)
        is_taken &= not catalog.operations[calls[index].operation].checks_identity
        for position, domain, slot in objects:
            if slot == old:
                if not catalog.gives(source, domain.low) or is_taken:
                    return None
                calls = with_argument(calls, index, position, new)
    return calls


def fillers_of(catalog: Catalog, calls: Calls, slot: int) -> list[int]:
    earlier = range(slot + 1, len(calls) - 1)
    return [i for i in earlier if any(used == slot and d.high for _, d, used in catalog.objects_in(calls, i))]


def one_call_earlier(key: str, removed: int) -> str:
    """What an observation is called once that call is taken out."""
    number, dot, rest = key[1:].partition(".")
    return f"{key[0]}{int(number) - 1}{dot}{rest}" if key[0] != "r" and int(number) > removed else key
