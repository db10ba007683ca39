"""A library's own views of a text, such as a `Slice`. Its users pass a literal for one, and so does a test."""

from palm.domain.api import Api, Callable, Type
from palm.engines.search.words import has_word, unqualified, vocabulary, words_of

_VIEWS = vocabulary("view slice piece")


class TextViews:
    def __init__(self, api: Api) -> None:
        plain = {record.name for record in api.records if not record.polymorphic}
        converters = (one for one in api.callables if one.owner in plain and _converts_a_text(one))
        self._texts = {one.owner: one.parameters[0].type for one in converters}

    def text_for(self, type: Type) -> Type | None:
        """The C string that converts to it."""
        is_borrowed = type.kind == "reference" and type.element is not None and type.element.const
        return self._texts.get((type.element if is_borrowed and type.element else type).canonical)

    def are_the_subject_of(self, callable: Callable) -> bool:
        """Then the view itself is under test, and an operator would not even be found for two literals."""
        return callable.owner in self._texts or unqualified(callable.name).startswith("operator")


def is_c_string(type: Type) -> bool:
    return type.kind == "pointer" and bool(type.element and type.element.const and type.element.canonical == "char")


def _converts_a_text(constructor: Callable) -> bool:
    if constructor.kind != "constructor" or constructor.access != "public" or constructor.explicit:
        return False
    name = unqualified(constructor.owner)
    is_a_view = has_word(name, _VIEWS) or words_of(name)[-2:] == ["string", "ref"]
    return is_a_view and len(constructor.parameters) == 1 and is_c_string(constructor.parameters[0].type)
