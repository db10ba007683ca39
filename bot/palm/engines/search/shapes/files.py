"""Streams, open files and paths."""

from dataclasses import dataclass

from palm.engines.search.literals import string_literal, text_literal
from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum, Domain, Kind
from palm.engines.search.shapes.base import Shape, Written, item
from palm.engines.search.shapes.spoken_texts import describe_text

TEMPORARY_FILE = """\
// A file with the given content that exists for as long as this object does.
class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& content) {
    const char* folder = std::getenv("TMPDIR");
    path_ = std::string(folder ? folder : "/tmp") + "/test-XXXXXX";
    file_ = fdopen(mkstemp(&path_[0]), "w+b");
    std::fwrite(content.data(), 1, content.size(), file_);
    std::rewind(file_);
  }
  TemporaryFile(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    std::fclose(file_);
    std::remove(path_.c_str());
  }

  const char* path() const { return path_.c_str(); }
  std::FILE* get() const { return file_; }
  std::string content() const {
    std::fflush(file_);
    std::ifstream stream(path_, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
  }

 private:
  std::string path_;
  std::FILE* file_;
};"""

NO_CONTENT = Domain(Kind.BYTES, 0, 0)
"""For what is only written to. Unlike no value at all, it can be told from a null."""
_MODES = {"r": "reading", "w": "writing", "a": "appending", "r+": "updating"}
OPEN_MODES = Domain(Kind.NAMED, named=tuple(range(len(_MODES))), preferred=tuple(range(len(_MODES))))


@dataclass
class Content(Shape):
    """Something that holds bytes, which the callee may read, replace or add to."""

    has_effect = True

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return self.write(value, script, name, typed=typed).text

    def check_effect(self, variable: str, value: Datum, seen: Datum, script: Script) -> None:
        script.expect(script.framework.equal, self.text_in(variable), string_literal(seen))

    def text_in(self, variable: str) -> str:
        return f"{variable}.content()"

    def show(self, seen: Datum) -> str:
        return text_literal(seen)

    def describe(self, value: Datum) -> str:
        return describe_text(value) if value is not None and self.domain != NO_CONTENT else ""

    def _declare_file(self, content: bytes, script: Script) -> str:
        variable = script.fresh("file")
        script.needs.append(TEMPORARY_FILE)
        script.add(f"const TemporaryFile {variable}({string_literal(content)});")
        return variable


@dataclass
class Stream(Content):
    """`stream` is the string stream that stands in: `istringstream`, `ostringstream` or `stringstream`."""

    stream: str

    def __post_init__(self) -> None:
        self.has_effect = self.stream != "istringstream"

    def build(self, source: str) -> str:
        content = "" if self.stream == "ostringstream" else f"std::string(palm_bytes({source}, 1), palm_size({source}))"
        stream = f"palm_thunk::keep(new std::{self.stream}({content}))"
        return f"&{stream}" if self.type.kind == "pointer" else stream

    def emit_effect(self, argument: str, source: str) -> str:
        return self._emit_at(self._address(argument))

    def emit_later(self, argument: str) -> str:
        return f"{self._address(argument)}, [](void* stream) {self._emit_at('stream')}"

    def _address(self, argument: str) -> str:
        return f"static_cast<std::{self.stream}*>({argument})" if self.type.kind == "pointer" else f"&{argument}"

    def _emit_at(self, address: str) -> str:
        text = f"static_cast<std::{self.stream}*>({address})->str()"
        return f"{{ const std::string text = {text}; palm_emit_bytes(text.data(), text.size()); }}"

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        variable = script.fresh(name, "stream")
        script.add(f"std::{self.stream} {variable}{f'({string_literal(value)})' if value else ''};")
        return Written(f"&{variable}" if self.type.kind == "pointer" else variable, variable)

    def text_in(self, variable: str) -> str:
        return f"{variable}.str()"


@dataclass
class OpenFile(Content):
    def build(self, source: str) -> str:
        return f"palm_file({source})"

    def emit_effect(self, argument: str, source: str) -> str:
        return f"palm_emit_file({argument});"

    def emit_later(self, argument: str) -> str:
        return f"{argument}, [](void* file) {{ palm_emit_file(static_cast<std::FILE*>(file)); }}"

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        variable = self._declare_file(value, script)
        return Written(f"{variable}.get()", variable)


@dataclass
class Descriptor(OpenFile):
    def build(self, source: str) -> str:
        return f"fileno({super().build(source)})"

    def emit_effect(self, argument: str, source: str) -> str:
        return f"palm_emit_descriptor({argument});"

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        file = super().write(value, script, name)
        return Written(f"fileno({file.text})", file.variable)


@dataclass
class Path(Content):
    """The name of a temporary file, or else any text, as a path need not exist. `text` is the parameter as text."""

    text: Shape

    def build(self, source: str) -> str:
        made = self.text.type.spelling
        return (
            f"(palm_integer({item(source, 0)}) == 0 ? static_cast<{made}>(palm_path({item(source, 1)})) "
            f": {self.text.build(item(source, 1))})"
        )

    def emit_effect(self, argument: str, source: str) -> str:
        path = f"std::string({argument}).c_str()"
        return f"if (palm_integer({item(source, 0)}) == 0) palm_emit_path({path}); else palm_emit_unusable();"

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        if value[0] != 0:
            return self.text.write(value[1], script, name, typed=typed)
        variable = self._declare_file(value[1], script)
        is_class = self.text.type.kind != "pointer"
        return Written(
            f"{self.text.type.spelling}({variable}.path())" if typed and is_class else f"{variable}.path()", variable
        )

    def describe(self, value: Datum) -> str:
        return f"content {describe_text(value[1])}" if value[0] == 0 else "does not exist"


@dataclass
class OpenMode(Shape):
    """As `fopen` takes it. Other texts that it accepts, such as "abc", would puzzle a reader."""

    inline = True

    def build(self, source: str) -> str:
        modes = "".join(f'palm_integer({source}) == {number} ? "{mode}" : ' for number, mode in enumerate(_MODES))
        return f'static_cast<const char*>({modes}"")'

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return f'"{list(_MODES)[value]}"'

    def describe(self, value: Datum) -> str:
        return f"is {list(_MODES.values())[value]}"


@dataclass
class HeldFile(Shape):
    """The `FILE*` that an object holds, of which a test can only say whether there is one."""

    readable = True
    inline = True

    def emit(self, expression: str) -> str:
        return f"if ({expression}) palm_emit_integer(1); else palm_emit_null();"

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        script.expect(script.framework.equal if seen is None else script.framework.unequal, expression, "nullptr")

    def show(self, seen: Datum) -> str:
        return "null" if seen is None else "a file"

    def describe(self, value: Datum) -> str:
        return "is null" if value is None else "is file"
