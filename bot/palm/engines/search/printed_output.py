"""Check what a call prints. GoogleTest's own way is internal, and needs `/tmp`, which the sandbox closes."""

import errno
import os

from palm.engines.search.literals import string_literal, text_literal
from palm.engines.search.script import Script
from palm.engines.search.shapes.files import TEMPORARY_FILE
from palm.engines.search.shapes.spoken_outputs import SYSTEM_MESSAGES

_CAPTURED_OUTPUT = """\
// Keeps what is printed to a standard stream until it is released.
class CapturedOutput {
 public:
  explicit CapturedOutput(std::FILE* standard_stream) : stream_(standard_stream) {
    redirect_to(fileno(file_.get()));
  }
  ~CapturedOutput() {
    redirect_to(original_);
    close(original_);
  }

  std::string release() {
    redirect_to(original_);
    return file_.content();
  }

 private:
  void redirect_to(int descriptor) {
    std::cout.flush();
    std::fflush(stream_);
    dup2(descriptor, fileno(stream_));
  }

  std::FILE* stream_;
  const int original_ = dup(fileno(stream_));
  const TemporaryFile file_{""};
};"""


def start_capturing(script: Script, name: str, stream: str) -> str:
    """Gives the variable that `check_captured` takes."""
    variable = script.fresh(name)
    script.needs += [TEMPORARY_FILE, _CAPTURED_OUTPUT]
    script.add(f"CapturedOutput {variable}({stream});")
    return variable


def check_captured(script: Script, variable: str, printed: bytes) -> None:
    script.expect(script.framework.equal, f"{variable}.release()", _with_the_systems_message(printed))


def error_number_in(printed: bytes) -> int | None:
    """The one whose message it ends in, after a colon."""
    lead, _, rest = printed.rpartition(b": ")
    return SYSTEM_MESSAGES.get(rest.rstrip(b"\n")) if lead and b"\0" not in lead else None


def _with_the_systems_message(printed: bytes) -> str:
    """Its words for an error number differ with the platform."""
    if (number := error_number_in(printed)) is None:
        return string_literal(printed)
    lead, _, ending = printed.rpartition(os.strerror(number).encode())
    message = f"std::string(std::strerror({errno.errorcode[number]}))"
    return " + ".join([text_literal(lead), message, *([text_literal(ending)] if ending else [])])
