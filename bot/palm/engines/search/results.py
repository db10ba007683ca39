"""What a call gives back: how a thunk reports it, and how a test holds and checks it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from palm.domain.api import Constant, Type
from palm.engines.search.data_shaper import DataShaper, is_character, referent
from palm.engines.search.declarations import declaration
from palm.engines.search.object_model import ObjectModel
from palm.engines.search.script import Script, Variable
from palm.engines.search.sequence import Datum
from palm.engines.search.shapes.base import Shape
from palm.engines.search.shapes.objects import MEMORY_TYPE, TEXT_TYPE, Holder, ObjectType
from palm.engines.search.words import unqualified

_HOLDERS: dict[str, Holder] = {"std::unique_ptr": "unique", "std::shared_ptr": "shared", "std::optional": "optional"}
_LONGEST_DECLARATION = 48
UNNAMED = -1
"""The identity of an object that no earlier call produced."""


@dataclass(frozen=True)
class Result:
    """A value in `shape`, an object of type `product`, both (text to release), or neither."""

    type: Type
    shape: Shape | None = None
    product: ObjectType | None = None
    form: Literal["value", "pointer", "reference", "smart"] = "value"

    @property
    def is_local(self) -> bool:
        return self.product is not None and self.form in ("value", "smart")

    @property
    def is_optional(self) -> bool:
        return self.product is not None and self.product.holder == "optional"

    @property
    def is_observable(self) -> bool:
        return self.shape is not None or (self.product is not None and self.form != "value")

    def thunk(self, call: str) -> str:
        if self.product is None:
            emitted = self.shape and self.shape.emit("result")
            return f"const auto& result = {call}; palm_part(0); {emitted}" if emitted else f"static_cast<void>({call});"
        if self.is_local:
            made = f"auto& result = palm_thunk::keep(new {self.product.stored_as}({call}));"
            if self.form == "value":
                return f"{made} palm_produce(palm_thunk::address(result));"
            emitted = "palm_emit_identity(palm_thunk::content(result));"
            return f"{made} palm_part(0); {emitted} if (result) palm_produce(&result);"
        held = f"auto* result = {call};" if self.form == "pointer" else f"auto* result = palm_thunk::address({call});"
        emitted = self.shape.emit("result") if self.shape else "palm_emit_identity(result);"
        return f"{held} palm_part(0); {emitted} palm_produce(result);"

    def hold(self, call: str, name: str, script: Script) -> Variable:
        variable = script.fresh(name, "result")
        if self.product is None:
            script.add(f"const auto{'&' if self.type.kind == 'reference' else ''} {variable} = {call};")
        else:
            spelled = declaration(self.type, variable)
            deduced = f"auto{'&' if self.form == 'reference' else ''} {variable}"
            # A name such as `_Token` says that users are not meant to write it.
            is_spelled = len(spelled) < _LONGEST_DECLARATION and not unqualified(self.type.spelling).startswith("_")
            script.add(f"{spelled if is_spelled else deduced} = {call};")
        is_smart = self.form == "smart"
        return Variable(variable, is_pointer=self.form == "pointer" or is_smart, is_smart=is_smart)

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        if self.shape is not None:
            self.shape.check(expression, seen, script)
        elif self.is_optional:
            script.expect(
                script.framework.false if seen is None else script.framework.require_true, f"{expression}.has_value()"
            )
        elif seen is None:
            script.expect(script.framework.equal, expression, "nullptr")
        elif seen in script.objects:
            actual = {"reference": f"&{expression}", "smart": f"{expression}.get()"}.get(self.form, expression)
            script.expect(script.framework.equal, actual, script.objects[seen].pointer)
        elif self.form != "reference":
            script.require_not_null(expression)
            script.assertions += 1

    def show(self, seen: Datum) -> str:
        if self.shape is not None:
            return self.shape.show(seen)
        return "null" if seen is None else "an object" if seen == UNNAMED else f"the object from step {seen + 1}"


def shape_result(
    type: Type,
    data: DataShaper,
    objects: ObjectModel,
    constants: Sequence[Constant] = (),
    *,
    name: str = "",
    borrowed: bool = False,
) -> Result:
    """`name` is what a getter gets, and `borrowed` says that the caller does not own what the result points at."""
    if is_character(type, name):
        return Result(type, data.shape(type, name))
    target = type.element if type.kind == "pointer" and type.element else referent(type)
    record = objects.record_of(target)
    if type.kind == "pointer":
        const = target.const
        if record:
            return Result(type, None, ObjectType(record.name, "value" if borrowed else "pointer", const), "pointer")
        if target.kind == "function" or target.canonical == "FILE":
            return Result(type)
        text = data.readable(type)
        if text and (const or borrowed):
            return Result(type, text)
        holder: Literal["value", "pointer"] = "value" if const or borrowed else "pointer"
        return Result(type, text, ObjectType(TEXT_TYPE if text else MEMORY_TYPE, holder, const), "pointer")
    if record and (objects.is_object(record) or not data.readable(target)):
        if type.kind == "reference":
            return Result(type, None, ObjectType(record.name, "value", target.const), "reference")
        made = ObjectType(record.name, "storage" if objects.is_emptied_by_hand(record) else "value")
        return Result(target, None, made, "value") if record.complete else Result(type)
    held = objects.record_of(target.arguments[0]) if target.template in _HOLDERS and type is target else None
    if held and (objects.is_object(held) or not data.readable(target)) and not target.arguments[0].const:
        return Result(type, None, ObjectType(held.name, _HOLDERS[target.template]), "smart")
    return Result(type, data.readable(target, constants))
