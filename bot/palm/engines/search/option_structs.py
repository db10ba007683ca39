"""A struct of settings gets its defaults from an init function, and its user then assigns the fields that matter."""

from dataclasses import dataclass

from palm.domain.api import Api, Field, Record
from palm.engines.search.object_model import ObjectModel
from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum
from palm.engines.search.setups import Setup
from palm.engines.search.shapes.containers import member
from palm.engines.search.text_views import is_c_string
from palm.engines.search.words import has_word, unqualified, vocabulary, words_of

_SETTINGS = vocabulary("settings options opts config cfg conf params parameters preferences callbacks handlers")


@dataclass
class FieldWrite(Setup):
    """Its members are the struct and the field's value."""

    def expression(self, arguments: list[str]) -> str:
        return f"{member(arguments[0], self.members.items[1].name)} = {arguments[1]}"

    def write(self, values: tuple[Datum, ...], name: str, script: Script) -> None:
        script.needs += self.needs
        field = self.members.items[1]
        field.shape.write_assignment(
            script.objects[values[0]].member_prefix + field.name, values[1], script, field.name
        )


def fields_to_set(record: Record, api: Api, objects: ObjectModel) -> list[Field]:
    """None where the library has setters for it."""
    if record.name not in objects.initialised or not has_word(unqualified(record.name), _SETTINGS):
        return []
    setters = (one for one in api.callables if len(one.parameters) > 1 and "set" in words_of(one.name))
    if any(objects.record_of(one.parameters[0].type.element) == record for one in setters):
        return []
    return [one for one in record.fields if one.is_for_callers and _is_a_setting(one)]


def _is_a_setting(field: Field) -> bool:
    type = field.type
    is_a_callback = type.element is not None and type.element.kind == "function"
    is_a_value = type.kind in ("bool", "char", "integer", "real", "enum") or is_c_string(type)
    return (is_a_value or is_a_callback) and not type.const and field.name[:1] not in ("", "_")
