"""Joins the `api` sections of many units, each of which sees only a part of the project."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from palm.analysis.slots import Slots
from palm.domain.api import Body, Callable, Enumeration, Field, Parameter, Record, Type, Wrapper
from palm.domain.project import Unit

MAX_INSTANTIATIONS = 4
"""Of one template, over all units."""
_LITERALS = ("callees", "integers", "reals", "strings", "thrown")

Entry = Mapping[str, Any]


@dataclass(frozen=True)
class Declared:
    """`wrapper` is set for a function that only its own unit can call, and is empty if nothing can wrap it."""

    callable: Callable
    unit: Unit
    wrapper: str | None


class _Types:
    """One section's table, in which types refer to each other by place."""

    def __init__(self, entries: list[Entry]) -> None:
        self._entries = entries
        self._made: dict[int, Type] = {}

    def __getitem__(self, place: int) -> Type:
        if place not in self._made:
            entry = self._entries[place]
            element = self[entry["element"]] if "element" in entry else None
            arguments = tuple(self[argument] for argument in entry.get("arguments", ()))
            self._made[place] = Type.model_validate({**entry, "element": element, "arguments": arguments})
        return self._made[place]


class Declarations:
    def __init__(self, slots: Slots) -> None:
        self._slots = slots
        self._callables: dict[tuple[str, ...], tuple[Entry, _Types, Unit]] = {}
        self._records: dict[str, tuple[Entry, _Types]] = {}
        self._enumerations: dict[str, Entry] = {}
        self._wrappers: dict[str, Entry] = {}
        self._bodies: dict[str, list[Entry]] = defaultdict(list)
        self._overriders: dict[str | None, dict[str, None]] = defaultdict(dict)

    def add(self, unit: Unit, section: Entry) -> None:
        types = _Types(section["types"])
        self._slots.add(section)
        for entry in section["callables"]:
            key = (entry["id"], entry["name"], entry["template_arguments"])
            if entry["kind"] == "constructor":
                key += tuple(section["types"][each["type"]]["canonical"] for each in entry["parameters"])
            known = self._callables.get(key)
            if known is None or _usefulness(entry) > _usefulness(known[0]):
                self._callables[key] = (entry, types, unit)
        for entry in section["records"]:
            earlier = self._records.get(entry["name"])
            if earlier is None or _completeness(entry) > _completeness(earlier[0]):
                self._records[entry["name"]] = (entry, types)
        for entry in section["enumerations"]:
            if len(entry["constants"]) >= len(self._enumerations.get(entry["name"], entry)["constants"]):
                self._enumerations[entry["name"]] = entry
        self._wrappers |= {entry["name"]: entry for entry in section["wrappers"]}
        for entry in section["bodies"]:
            self._bodies[entry["id"]].append(entry)
        for overrider, base in section["overrides"]:
            self._overriders[base][overrider] = None

    def callables(self) -> list[Declared]:
        """A template that some unit instantiates loses its plain instantiation."""
        used = {entry["id"] for entry, _, _ in self._callables.values() if "plain" not in entry}
        for entry, _, _ in self._callables.values():
            for overrider in self._overriders.get(entry["id"], ()):
                self._slots.forward(entry["id"], overrider, len(entry["parameters"]))
        namesakes = Counter(name for _, name in {key[:2] for key in self._callables})
        counts: Counter[str] = Counter()
        found = []
        for entry, types, unit in self._callables.values():
            is_known = "header" in entry or entry["id"] in self._bodies
            if is_known and not ("plain" in entry and entry["id"] in used) and counts[entry["id"]] < MAX_INSTANTIATIONS:
                counts[entry["id"]] += 1
                overloaded = entry["overloaded"] or (
                    "header" in entry and not entry["c_linkage"] and namesakes[entry["name"]] > 1
                )
                found.append(
                    Declared(self._callable({**entry, "overloaded": overloaded}, types), unit, entry.get("wrapper"))
                )
        return found

    def records(self) -> Iterator[Record]:
        for entry, types in self._records.values():
            fields = [Field.model_validate({**each, "type": types[each["type"]]}) for each in entry.get("fields", ())]
            yield Record.model_validate({**entry, "fields": fields})

    def enumerations(self) -> Iterator[Enumeration]:
        return map(Enumeration.model_validate, self._enumerations.values())

    def wrappers(self) -> Iterator[Wrapper]:
        return map(Wrapper.model_validate, self._wrappers.values())

    def bodies(self) -> Iterator[Body]:
        for function, entries in self._bodies.items():
            merged = {key: list(dict.fromkeys(item for entry in entries for item in entry[key])) for key in _LITERALS}
            yield Body.model_validate(
                {
                    **merged,
                    "id": function,
                    "callees": self.with_overriders(merged["callees"]),
                    "returned_constants": self._slots.returned_by(function),
                    "touches_hardware": any(entry["touches_hardware"] for entry in entries),
                }
            )

    def with_overriders(self, functions: list[str]) -> list[str]:
        found, seen = list(functions), set(functions)
        for function in found:
            found += (overrider for overrider in self._overriders.get(function, ()) if overrider not in seen)
            seen.update(self._overriders.get(function, ()))
        return found

    def called_by_libraries(self) -> list[str]:
        """Overriders of functions from outside the project, such as `std::exception::what`."""
        return list(self._overriders.get(None, ()))

    def _callable(self, entry: Entry, types: _Types) -> Callable:
        parameters = [
            self._slots.describe(Parameter.model_validate({**each, "type": types[each["type"]]}), entry["id"], place)
            for place, each in enumerate(entry["parameters"])
        ]
        return Callable.model_validate({**entry, "parameters": parameters, "result": types[entry["result"]]})


def _usefulness(entry: Entry) -> tuple[bool, ...]:
    """A C header's `int f();` says less than a unit that has the definition too."""
    return "header" in entry, entry["inline"], "plain" not in entry, bool(entry["parameters"]), "comment" in entry


def _completeness(entry: Entry) -> tuple[bool, bool]:
    return entry["complete"], entry["header"] is not None
