"""Stand-ins for what the library depends on: classes behind an interface, and functions that nothing defines."""

from collections import Counter
from dataclasses import dataclass

from palm.domain.api import Callable
from palm.engines.search.declarations import declaration
from palm.engines.search.script import Script, Variable
from palm.engines.search.sequence import Datum
from palm.engines.search.shapes.base import Shape, item
from palm.engines.search.shapes.callbacks import Channel
from palm.engines.search.shapes.members import Member
from palm.engines.search.words import camel_case, unqualified

_MOST_EXPECTATIONS = 4


@dataclass(frozen=True)
class FakeFunction:
    """`result` makes what it returns, and `outputs` what it leaves in its parameters, by their index."""

    callable: Callable
    channel: Channel
    result: Shape | None
    outputs: tuple[tuple[int, Member], ...] = ()

    @property
    def name(self) -> str:
        return unqualified(self.callable.name)

    @property
    def parameter_names(self) -> list[str]:
        return [parameter.name or f"argument{index}" for index, parameter in enumerate(self.callable.parameters)]

    def signature(self, names: list[str], name: str) -> str:
        qualifiers = (" const" if self.callable.const else "") + (" noexcept" if self.callable.noexcept else "")
        parameters = self.channel.parameter_list(names) + (", ..." if self.callable.variadic else "")
        return f"{declaration(self.callable.result)} {name}({parameters}){qualifiers}"

    def returning(self, value: str) -> str:
        if self.callable.result.kind == "void":
            return ""
        return f"return {value};" if self.result else "return {};"


@dataclass(frozen=True)
class FakeClass:
    """Its value has one scripted result for each method."""

    interface: str
    methods: tuple[FakeFunction, ...]

    @property
    def thunk_name(self) -> str:
        return f"PalmFake{self.methods[0].channel.number}"

    def thunk_definition(self) -> str:
        methods = []
        for method in self.methods:
            result = method.result.build(f"palm_script({method.channel.number})") if method.result else ""
            signature = method.signature(method.channel.thunk_names, method.name)
            methods.append(f"{signature} override {{ {method.channel.record_in_thunk()} {method.returning(result)} }}")
        return f"struct {self.thunk_name} : {self.interface} {{ {' '.join(methods)} }};"

    def bind_in_thunk(self, source: str) -> str:
        return " ".join(f"palm_bind({m.channel.number}, {item(source, i)});" for i, m in enumerate(self.methods))

    def test_class(self, script: Script) -> str:
        """Adds the class to the test's needs, and returns the type to instantiate."""
        stem = camel_case(unqualified(self.interface))
        if script.framework.mock_header:
            methods = "".join(f"  {_mock_method(method)}\n" for method in self.methods)
            script.needs.append(f"class Mock{stem} : public {self.interface} {{\n public:\n{methods}}};")
            return f"testing::NiceMock<Mock{stem}>"
        members = "".join(_plain_method(method) for method in self.methods)
        script.needs.append(f"struct Fake{stem} : {self.interface} {{\n{members}}};")
        return f"Fake{stem}"

    def write_script(self, fake: Variable, values: tuple[Datum, ...], script: Script) -> None:
        for method, value in zip(self.methods, values, strict=True):
            was_called = bool(script.records.get(method.channel.number))
            result = (
                method.result.literal(value, script, method.name, typed=not method.result.inline)
                if method.result and was_called
                else ""
            )
            if script.framework.mock_header:
                _write_expectations(fake, method, result, script)
                continue
            if result:
                script.add(f"{fake.member_prefix}{method.name}_result = {result};")
            if method.channel.number in script.asserted:
                script.closing.append(method.channel.check(f"{fake.member_prefix}{method.name}_calls", script))


def _bracketed(spelling: str) -> str:
    return f"({spelling})" if "," in spelling else spelling


def _mock_method(method: FakeFunction) -> str:
    callable = method.callable
    parameters = zip(callable.parameters, method.parameter_names, strict=True)
    listed = ", ".join(_bracketed(declaration(parameter.type, name)) for parameter, name in parameters)
    qualifiers = ", ".join([*["const"] * callable.const, *["noexcept"] * callable.noexcept, "override"])
    return f"MOCK_METHOD({_bracketed(declaration(callable.result))}, {method.name}, ({listed}), ({qualifiers}));"


def _plain_method(method: FakeFunction) -> str:
    names, result = method.parameter_names, method.callable.result
    stored = result.element if result.kind == "reference" and result.element else result
    fields = f"  mutable {method.channel.log_type} {method.name}_calls{{}};\n"
    fields += f"  {declaration(stored, method.name + '_result')}{{}};\n" if method.result else ""
    body = f"{method.channel.record_in_test(method.name + '_calls', names)} {method.returning(method.name + '_result')}"
    return (
        f"{fields}  {method.signature(method.channel.used_names(names), method.name)} override {{ {body.strip()} }}\n"
    )


def _write_expectations(fake: Variable, method: FakeFunction, result: str, script: Script) -> None:
    returner = "ReturnRefOfCopy" if method.callable.result.kind == "reference" else "Return"
    action = f"testing::{returner}({result})"
    channel = method.channel
    if channel.number not in script.asserted:
        if result:
            script.add(f"ON_CALL({fake.object}, {method.name}).WillByDefault({action});")
        return
    calls = script.records.get(channel.number, ())
    counts = Counter(f"{method.name}({', '.join(_matchers(channel, call, script))})" for call in calls)
    if not counts or len(counts) > _MOST_EXPECTATIONS:
        counts = Counter({method.name: len(calls)})
    for call, count in counts.items():
        answer = f".{'WillOnce' if count == 1 else 'WillRepeatedly'}({action})" if result else ""
        script.add(f"EXPECT_CALL({fake.object}, {call}){'' if count == 1 else f'.Times({count})'}{answer};")
        script.assertions += 1


def _matchers(channel: Channel, call: Datum, script: Script) -> list[str]:
    matchers = ["testing::_"] * len(channel.parameters)
    for payload, seen in zip(channel.payloads, call, strict=True):
        expected = payload.expected(seen, script)
        if expected is not None and len(payload.parameters) == 1:
            matchers[payload.parameters[0]] = expected if payload.shape else f"testing::StrEq({expected})"
    return matchers


@dataclass(frozen=True)
class Stub:
    """A C function that only the target links. Its value holds its outputs, then its result."""

    function: FakeFunction

    @property
    def variable(self) -> str:
        return f"{self.function.name}_fake"

    def _body(self, names: list[str], values: list[str], record: str) -> str:
        function = self.function
        stores = [f"*{names[index]} = {value};" for (index, _), value in zip(function.outputs, values, strict=False)]
        return "\n  ".join(filter(None, [record, *stores, function.returning(values[-1] if values else "")]))

    @property
    def members(self) -> tuple[Member, ...]:
        result = [Member("result", self.function.result)] if self.function.result else []
        return (*(member for _, member in self.function.outputs), *result)

    def _opening(self, names: list[str]) -> str:
        linkage = 'extern "C" ' if self.function.callable.c_linkage else ""
        return linkage + self.function.signature(names, self.function.callable.name)

    def thunk_definition(self) -> str:
        channel = self.function.channel
        values = [m.shape.build(item(f"palm_script({channel.number})", i)) for i, m in enumerate(self.members)]
        body = f"palm_script({channel.number}); " + self._body(channel.thunk_names, values, channel.record_in_thunk())
        return f"{self._opening(channel.thunk_names)} {{ {' '.join(body.split())} }}"

    def test_definition(self) -> str:
        function, names = self.function, self.function.parameter_names
        fields = "".join(f"  {declaration(member.shape.type, member.name)};\n" for member in self.members)
        outputs = {index for index, _ in function.outputs}
        used = [
            name if index in outputs else shown
            for index, (name, shown) in enumerate(zip(names, function.channel.used_names(names), strict=True))
        ]
        record = function.channel.record_in_test(f"{self.variable}.calls", names)
        body = self._body(names, [f"{self.variable}.{member.name}" for member in self.members], record)
        return (
            f"// Stands in for {function.name}. Each test sets what it answers.\n"
            f"static struct {{\n{fields}  {function.channel.log_type} calls;\n}} {self.variable};\n\n"
            f"{self._opening(used)} {{\n  {body}\n}}"
        )

    def write_script(self, values: tuple[Datum, ...], script: Script) -> None:
        script.add(f"{self.variable} = {{}};")
        for member, value in zip(self.members, values, strict=True):
            member.shape.write_assignment(f"{self.variable}.{member.name}", value, script, member.name)
        channel = self.function.channel
        if channel.number in script.asserted and channel.number not in script.recorders:
            script.recorders[channel.number] = self.variable
            script.closing.append(channel.check(f"{self.variable}.calls", script))
