"""Choose what a callback or fake records, and the ways in which it can answer."""

from collections.abc import Sequence

from palm.domain.api import Callable, Parameter, Type
from palm.engines.search import roles
from palm.engines.search.data_shaper import DataShaper, referent
from palm.engines.search.sequence import NOTHING, Domain, Kind
from palm.engines.search.shapes.base import Shape, Unsupported
from palm.engines.search.shapes.callbacks import Behaviour, Callback, Channel, Payload
from palm.engines.search.shapes.fakes import FakeFunction
from palm.engines.search.shapes.indirect import Indirect
from palm.engines.search.shapes.members import Member
from palm.engines.search.shapes.scalars import Character, Scalar, Truth
from palm.engines.search.shapes.standard_values import RealDuration, StandardError, TimePoint
from palm.engines.search.shapes.texts import Text
from palm.engines.search.words import has_word, unqualified

_MOST_PAYLOADS = 3
PICKED_CHARACTER = Domain(Kind.INTEGER, 0, 127, preferred=tuple(b";_|x,"))


def _may_be_truth(type: Type) -> bool:
    return type.canonical in ("int", "bool", "_Bool")


def _as_characters(type: Type, pointer: str) -> str:
    stored = type.element.canonical if type.element else ""
    cast = "static_cast" if stored == "void" else "reinterpret_cast"
    return pointer if stored == "char" else f"{cast}<const char*>({pointer})"


class CallbackShaper:
    def __init__(self, data: DataShaper) -> None:
        self._data = data
        self.channels: list[Channel] = []
        self._by_key: dict[tuple[str, str], Channel] = {}

    def callback(self, type: Type, signature: Type, name: str) -> Shape:
        assert signature.element is not None
        channel = self._channel(signature.canonical, name or "callback", signature.element, signature.arguments)
        behaviours = self._behaviours(channel)
        settings = tuple((behaviour.setting and behaviour.setting.domain) or NOTHING for behaviour in behaviours)
        return Callback(type, channel, behaviours, domain=Domain(Kind.CHOICE, parts=settings))

    def fake(self, callable: Callable, owner: str = "") -> FakeFunction:
        types = tuple(parameter.type for parameter in callable.parameters)
        channel = self._channel(owner + callable.id, unqualified(callable.name), callable.result, types)
        outputs = () if owner else tuple(self._outputs(callable.parameters))
        return FakeFunction(callable, channel, self._result(callable.result), outputs)

    def _outputs(self, parameters: Sequence[Parameter]) -> list[tuple[int, Member]]:
        outputs = []
        for index, parameter in enumerate(parameters):
            target = parameter.type.element
            is_scalar = target is not None and target.kind in ("integer", "real", "bool", "enum", "char")
            if target and is_scalar and parameter.type.kind == "pointer" and not target.const:
                name = parameter.name or f"argument{index}"
                outputs.append((index, Member(name, self._data.shape(target, name))))
        return outputs

    def _result(self, type: Type) -> Shape | None:
        try:
            shape = self._data.buildable(referent(type))
        except Unsupported:
            return None
        return Indirect(type, shape, domain=shape.domain) if type.kind == "reference" else shape

    def _channel(self, key: str, name: str, result: Type, parameters: tuple[Type, ...]) -> Channel:
        if (key, name) not in self._by_key:
            # An allocator's pointer and size are no buffer to read.
            allocates = result.element is not None and result.element.kind == "void"
            channel = Channel(
                len(self.channels), name, result, parameters, () if allocates else self._payloads(parameters)
            )
            self.channels.append(channel)
            self._by_key[key, name] = channel
        return self._by_key[key, name]

    def _payloads(self, parameters: tuple[Type, ...]) -> tuple[Payload, ...]:
        payloads: list[Payload] = []
        for index, type in enumerate(parameters):
            if payloads and index in payloads[-1].parameters:
                continue
            place, following = f"{{{index}}}", parameters[index + 1 : index + 2]
            points_at_bytes = type.kind == "pointer" and type.element is not None and roles.is_byte(type.element)
            if points_at_bytes and any(one.kind == "integer" and "size_t" in one.spelling for one in following):
                data, size = _as_characters(type, place), f"{{{index + 1}}}"
                form = f'std::string({place} ? {data} : "", {size})'
                payloads.append(Payload(form, (index, index + 1), "std::string", unguarded=f"{data}, {size}"))
            elif isinstance(shape := self._data.readable(referent(type)), Text):
                form = f'std::string({place} ? {place} : "")' if type.kind == "pointer" else f"std::string({place})"
                payloads.append(Payload(form, (index,), "std::string", unguarded=place))
            elif isinstance(shape, Scalar) and not isinstance(shape, RealDuration | StandardError | TimePoint):
                payloads.append(Payload(place, (index,), shape.type.spelling, shape))
        return tuple(payloads[:_MOST_PAYLOADS])

    def _behaviours(self, channel: Channel) -> tuple[Behaviour, ...]:
        result, parameters = channel.result, channel.parameters
        untyped = [
            type.kind == "pointer" and type.element is not None and type.element.kind == "void" for type in parameters
        ]
        if result.kind == "void":
            frees = untyped == [True] and has_word(channel.name, roles.DESTROYS)
            return (Behaviour("std::free({0});" if frees else ""),)
        if result.canonical.replace(" ", "") == "void*" and parameters and parameters[-1].kind == "integer":
            last = f"{{{len(parameters) - 1}}}"
            resizes = len(parameters) > 1 and untyped[-2] and "realloc" in channel.name.lower()
            real = f"std::realloc({{{len(parameters) - 2}}}, {last})" if resizes else f"std::malloc({last})"
            if "calloc" in channel.name.lower():
                count = f"{{{len(parameters) - 2}}}" if parameters[-2:-1] and parameters[-2].kind == "integer" else "1"
                real = f"std::calloc({count}, {last})"
            return Behaviour(f"return {real};", words="succeeds"), Behaviour("return nullptr;", words="fails")
        constant = self._result(result)
        if constant is None:
            return (Behaviour("return {{}};"),)
        if len(parameters) == 1 and parameters[0].canonical in ("char", "unsigned char") and _may_be_truth(result):
            return (
                Behaviour("return {0} == {setting};", Character(parameters[0], domain=PICKED_CHARACTER), "picks out"),
            )
        return (*self._natural(constant, parameters), Behaviour("return {setting};", constant, "returns"))

    def _natural(self, result: Shape, parameters: tuple[Type, ...]) -> list[Behaviour]:
        """The comparisons, predicates and transformations that such a callback usually is."""
        values = [
            (index, shape) for index, type in enumerate(parameters) if (shape := self._data.readable(referent(type)))
        ]
        numbers = [(f"{{{index}}}", shape) for index, shape in values if shape.type.kind in ("integer", "real", "char")]
        answers_yes_or_no = isinstance(result, Truth)
        if len(numbers) == 2 and (answers_yes_or_no or result.type.kind == "integer"):
            (left, _), (right, _) = numbers
            order = f"{left} < {right}" if answers_yes_or_no else f"({left} > {right}) - ({left} < {right})"
            return [Behaviour(f"return {order};", words="orders ascending")]
        if len(numbers) == 1 and answers_yes_or_no:
            return [Behaviour(f"return {numbers[0][0]} > {{setting}};", numbers[0][1], "accepts above")]
        if len(values) == 1 and values[0][1].type.canonical == result.type.canonical and numbers:
            return [Behaviour(f"return {numbers[0][0]} * 2;", words="doubles")]
        return []
