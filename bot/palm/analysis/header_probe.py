"""Ask the project's own compiler about a header. It is stricter than Clang about C in C++."""

import os
from dataclasses import dataclass

from palm.analysis.scanner import Scanner
from palm.domain.api import Header
from palm.domain.project import Target
from palm.sandbox import Command
from palm.workspace import digest

CHECK_SECONDS = 120


@dataclass(frozen=True)
class HeaderProbe:
    """Each `text` is C++ that includes the `header`."""

    scanner: Scanner
    target: Target

    def compiles(self, header: Header, text: str) -> bool:
        return self._output(header, text, "-fsyntax-only") is not None

    def preprocessed(self, header: Header, text: str) -> str:
        """With the definitions of its macros. Empty where that fails."""
        return os.fsdecode(self._output(header, text, "-E", "-dD", "-o-") or b"")

    def defines_symbols(self, header: Header, text: str) -> bool | None:
        """None where it does not compile."""
        assembly = self._output(header, text, "-O0", "-g0", "-S", "-o-")
        return None if assembly is None else b"\t.globl\t" in assembly

    def _output(self, header: Header, text: str, *flags: str) -> bytes | None:
        bench, compilers = self.scanner.bench, self.scanner.project.compilers
        argv = [str(compilers.cxx), *self.target.test_flags, "-w", *flags, "-xc++", "-"]
        contents = [self.scanner.read(path) for path in (header.path, *header.includes)]
        key = digest("header probe", compilers.version, argv, text, contents)
        if entry := bench.workspace.cache.get(key):
            return entry.read_bytes()
        # An empty folder, since the compiler looks there first for what standard input includes.
        folder = bench.workspace.scratch("header-checks")
        done = bench.sandbox.run(Command(argv, folder, CHECK_SECONDS, stdin=os.fsencode(text)))
        if not done.ok:
            return None
        bench.workspace.cache.put(key, done.stdout)
        return done.stdout
