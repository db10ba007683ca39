"""Check what a call prints. GoogleTest's own way is internal, and needs `/tmp`, which the sandbox closes."""

from collections.abc import Iterator
from contextlib import contextmanager

from palm.engines.search.literals import string_literal
from palm.engines.search.script import Script
from palm.engines.search.shapes.files import TEMPORARY_FILE

_CAPTURED_OUTPUT = """\
// Keeps what is printed to standard output until it is released.
class CapturedOutput {
 public:
  CapturedOutput() { redirect_to(fileno(file_.get())); }
  ~CapturedOutput() {
    redirect_to(original_);
    close(original_);
  }

  std::string release() {
    redirect_to(original_);
    return file_.content();
  }

 private:
  static void redirect_to(int descriptor) {
    std::cout.flush();
    std::fflush(stdout);
    dup2(descriptor, STDOUT_FILENO);
  }

  const TemporaryFile file_{""};
  const int original_ = dup(STDOUT_FILENO);
};"""


@contextmanager
def expecting_output(script: Script, printed: bytes | None) -> Iterator[None]:
    """Around the statements that make the call. None leaves them as they are."""
    if printed is None:
        yield
        return
    variable = script.fresh("output")
    script.needs += [TEMPORARY_FILE, _CAPTURED_OUTPUT]
    script.add(f"CapturedOutput {variable};")
    yield
    script.expect(script.framework.equal, f"{variable}.release()", string_literal(printed))
