"""Functions that the library calls back: what they answer, and the record of what they were given."""

from dataclasses import dataclass

from palm.domain.api import Type
from palm.engines.search.declarations import declaration
from palm.engines.search.literals import character_literal, string_literal, text_literal
from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum
from palm.engines.search.shapes.base import Shape, item
from palm.engines.search.words import has_word, vocabulary

_LISTENS = vocabulary("on handler listener visitor sink emit")
_LONGEST_LINE = 100


@dataclass(frozen=True)
class Payload:
    """One recorded argument. `form` has a numbered place for each parameter, and gives a value of `spelling`."""

    form: str
    parameters: tuple[int, ...]
    spelling: str
    shape: Shape | None = None
    """None for bytes, which are recorded as a string."""
    unguarded: str = ""
    """The arguments that make the string where its pointer is not null."""

    def emit(self, names: list[str]) -> str:
        expression = self.form.format(*names)
        if self.shape:
            return self.shape.emit(expression)
        return f"{{ const std::string text = {expression}; palm_emit_bytes(text.data(), text.size()); }}"

    def expected(self, seen: Datum, script: Script) -> str | None:
        # C passes a character on as an `int`.
        if self.spelling == "int" and seen in script.marks:
            return character_literal(seen)
        return self.shape.expected(seen, script) if self.shape else string_literal(seen)

    def show(self, seen: Datum) -> str:
        return self.shape.show(seen) if self.shape else text_literal(seen)


@dataclass(frozen=True)
class Channel:
    """The record of one fake function's calls."""

    number: int
    name: str
    result: Type
    parameters: tuple[Type, ...]
    payloads: tuple[Payload, ...]

    @property
    def is_a_sink(self) -> bool:
        """It is there to be told things. Any answer only says whether to go on."""
        is_told_a_text = any(payload.shape is None for payload in self.payloads)
        is_a_handler = self.result.kind in ("integer", "bool") and has_word(self.name, _LISTENS) and is_told_a_text
        return is_a_handler or (self.result.kind == "void" and bool(self.payloads))

    @property
    def thunk_names(self) -> list[str]:
        return [f"given{index}" for index in range(len(self.parameters))]

    def parameter_list(self, names: list[str]) -> str:
        return ", ".join(declaration(type, name) for type, name in zip(self.parameters, names, strict=True))

    def record_in_thunk(self) -> str:
        emitted = " ".join(payload.emit(self.thunk_names) for payload in self.payloads)
        return f"palm_begin_record({self.number}); {emitted} palm_end_record();"

    @property
    def log_type(self) -> str:
        spellings = [payload.spelling for payload in self.payloads]
        if not spellings:
            return "int"
        return f"std::vector<{spellings[0] if len(spellings) == 1 else 'std::tuple<' + ', '.join(spellings) + '>'}>"

    def record_in_test(self, log: str, names: list[str], seen: Datum = None) -> str:
        """Where the calls that it will get are `seen`, only a text that is empty in one can be null."""
        forms = []
        for place, payload in enumerate(self.payloads):
            if seen is None or not payload.unguarded or not all(call[place] for call in seen):
                forms.append(payload.form)
            else:
                forms.append(payload.unguarded if len(self.payloads) == 1 else f"std::string({payload.unguarded})")
        return f"{log}.emplace_back({', '.join(forms).format(*names)});" if forms else f"++{log};"

    def used_names(self, names: list[str]) -> list[str]:
        """The names of the parameters that are recorded, with the others left blank."""
        used = {index for payload in self.payloads for index in payload.parameters}
        return [name if index in used else "" for index, name in enumerate(names)]

    def check(self, log: str, script: Script) -> str:
        seen, framework = script.records.get(self.number, ()), script.framework
        if not self.payloads:
            return script.assertion(framework.equal, log, str(len(seen)))
        if not seen:
            return script.assertion(framework.true, f"{log}.empty()")
        calls = [[p.expected(one, script) for p, one in zip(self.payloads, call, strict=True)] for call in seen]
        if any(None in call for call in calls):
            return script.assertion(framework.equal, f"{log}.size()", f"{len(seen)}u")
        literals = (str(call[0]) if len(call) == 1 else "{" + ", ".join(map(str, call)) + "}" for call in calls)
        return script.assertion(framework.equal, log, f"{self.log_type}{{{', '.join(literals)}}}")

    def show(self, seen: Datum) -> str:
        calls = (", ".join(p.show(one) for p, one in zip(self.payloads, call, strict=True)) for call in seen)
        return ", ".join(f"{self.name}({call})" for call in calls) or f"no call of {self.name}"


@dataclass(frozen=True)
class Behaviour:
    """A callback's body. `form` has numbered places for parameters, and `{setting}` for a value of that shape."""

    form: str
    setting: Shape | None = None
    words: str = ""


@dataclass
class Callback(Shape):
    """A function pointer or `std::function`. Its value picks one of `behaviours`, with that one's setting."""

    channel: Channel
    behaviours: tuple[Behaviour, ...]

    def _lambda(self, names: list[str], body: str) -> str:
        result = self.channel.result
        returns = "" if result.kind == "void" else f" -> {declaration(result)}"
        return f"[]({self.channel.parameter_list(names)}){returns} {{{f' {body} ' if body else ''}}}"

    def build(self, source: str) -> str:
        names, script = self.channel.thunk_names, f"palm_script({self.channel.number})"
        cases = " ".join(
            f"case {index}: {{ "
            + behaviour.form.format(*names, setting=behaviour.setting and behaviour.setting.build(item(script, 1)))
            + " break; }"
            for index, behaviour in enumerate(self.behaviours)
        )
        body = f"{self.channel.record_in_thunk()} switch (palm_integer({item(script, 0)})) {{ default: {cases} }}"
        function = f"static_cast<{self.type.spelling}>({self._lambda(names, body)})"
        return f"(palm_bind({self.channel.number}, {source}), {function})"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        behaviour, channel = self.behaviours[value[0]], self.channel
        names = self._parameter_names()
        setting = behaviour.setting.literal(value[1], script, "result") if behaviour.setting else ""
        body = behaviour.form.format(*names, setting=setting)
        used = [one if f"{{{index}}}" in behaviour.form else "" for index, one in enumerate(names)]
        if channel.number in script.asserted:
            record = channel.record_in_test(self._recorder(script, name), names, script.records.get(channel.number))
            body = f"{record}\n  {body}".strip()
            used = [one or recorded for one, recorded in zip(used, channel.used_names(names), strict=True)]
        text = self._lambda(used, body)
        if (name, text) not in script.lambdas:
            script.lambdas[name, text] = script.fresh(name, "callback")
            line = f"const auto {script.lambdas[name, text]} = {text};"
            is_long = "\n" in body or (body and len(line) > _LONGEST_LINE)
            script.add(line.replace(f"{{ {body} }};", f"{{\n  {body}\n}};") if is_long else line)
        return script.lambdas[name, text]

    def _parameter_names(self) -> list[str]:
        parameters = self.channel.parameters
        if len(parameters) == 2 and parameters[0].canonical == parameters[1].canonical:
            return ["left", "right"]
        names = [
            "data" if type.kind == "pointer" else "size" if "size" in type.spelling else "value" for type in parameters
        ]
        return [
            name + str(names[:index].count(name) + 1) if name in names[:index] else name
            for index, name in enumerate(names)
        ]

    def _recorder(self, script: Script, name: str) -> str:
        """Static, because a lambda that captures is no function pointer."""
        if self.channel.number not in script.recorders:
            log = script.recorders[self.channel.number] = script.fresh(f"{name} calls")
            script.add(f"static {self.channel.log_type} {log};")
            script.add(f"{log}.clear();" if self.channel.payloads else f"{log} = 0;")
            script.closing.append(self.channel.check(log, script))
        return script.recorders[self.channel.number]

    def describe(self, value: Datum) -> str:
        behaviour = self.behaviours[value[0]]
        setting = behaviour.setting.describe(value[1]).removeprefix("is ") if behaviour.setting else ""
        return f"{behaviour.words} {setting}".strip()
