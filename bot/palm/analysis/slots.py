"""Follows values between parameters, locals, fields and results, across all the units that were scanned."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from palm.domain.api import CHECKS, Constant, Parameter

_FACTS = (*CHECKS, "indexed", "is_flag_set")
MAX_SLOTS_FOLLOWED = 200
MAX_CONSTANTS = 48


@dataclass
class _Slot:
    facts: set[str] = field(default_factory=set)
    compared: dict[str, Constant] = field(default_factory=dict)
    assigned: dict[str, Constant] = field(default_factory=dict)
    copied_to: dict[str, None] = field(default_factory=dict)
    copied_from: dict[str, None] = field(default_factory=dict)


class Slots:
    """analysis-tools/api/ValueFlow.h says how slots are named. Only constants from `headers` or libc are kept."""

    def __init__(self, headers: Container[str]) -> None:
        self._headers = headers
        self._slots: dict[str, _Slot] = defaultdict(_Slot)

    def add(self, section: Mapping[str, Any]) -> None:
        for name, entry in section["slots"].items():
            slot = self._slots[name]
            slot.facts.update(fact for fact in _FACTS if fact in entry)
            slot.copied_to |= dict.fromkeys(entry.get("copied_to", ()))
            slot.copied_from |= dict.fromkeys(entry.get("copied_from", ()))
            for known, key in ((slot.compared, "compared"), (slot.assigned, "assigned")):
                for constant in (Constant(**one) for one in entry.get(key, ()) if one["name"] not in known):
                    if constant.header in self._headers or constant.is_standard_code:
                        known[constant.name] = constant

    def forward(self, function: str, overrider: str, count: int) -> None:
        """A virtual function passes its parameters straight on to each overrider."""
        for place in range(count):
            self._slots[f"{function}#{place}"].copied_to[f"{overrider}#{place}"] = None

    def describe(self, parameter: Parameter, function: str, place: int) -> Parameter:
        name = f"{function}#{place}"
        onward = self._reached(name, "copied_to")
        passed = parameter.type.element if parameter.type.kind == "reference" else parameter.type
        # A field that is checked may be null or out of range for reasons of its own.
        direct = self._reached(name, "copied_to", through_fields=False)
        update: dict[str, object] = {check: any(check in slot.facts for slot in direct) for check in CHECKS}
        if passed and passed.kind in ("integer", "enum", "char"):
            given = self._reached(name, "copied_from")
            update["constants"] = _distinct([*(slot.compared for slot in onward), *(slot.assigned for slot in given)])
            update["is_flag_set"] = any("is_flag_set" in slot.facts for slot in onward)
        else:
            update["indexed"] = parameter.type.kind == "pointer" and any("indexed" in slot.facts for slot in onward)
        return parameter.model_copy(update=update)

    def returned_by(self, function: str) -> tuple[Constant, ...]:
        return _distinct(slot.assigned for slot in self._reached(f"{function}#result", "copied_from"))

    def _reached(self, start: str, link: str, *, through_fields: bool = True) -> list[_Slot]:
        names, seen = [start], {start}
        for name in names:
            for other in getattr(self._slots.get(name), link, ()):
                if other not in seen and len(names) < MAX_SLOTS_FOLLOWED and (through_fields or other[0] != "."):
                    seen.add(other)
                    names.append(other)
        return [self._slots[name] for name in names if name in self._slots]


def _distinct(groups: Iterable[Mapping[str, Constant]]) -> tuple[Constant, ...]:
    nearest = list({name: constant for group in groups for name, constant in group.items()}.values())
    return tuple(sorted(nearest[:MAX_CONSTANTS], key=lambda constant: (constant.value, constant.name)))
