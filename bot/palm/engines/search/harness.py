"""Build one commit's library and thunks into a shared object that the runtime can load."""

import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from palm.builds import NO_FORCED_INLINING, Builder, Library, Variant
from palm.domain.errors import ProjectError
from palm.domain.function import Subject
from palm.domain.mutant import EXTERNAL_SWITCH, NOTED_CONDITIONS, Overlay
from palm.engines.search import foreign_variables
from palm.engines.search.catalog import Catalog
from palm.engines.search.declarations import Declarations
from palm.engines.search.driver import Driver
from palm.engines.search.linkage import Linkage
from palm.engines.search.script import standard_includes
from palm.engines.search.thunks import write_thunks
from palm.sandbox import Command
from palm.testcode.compose import include_block
from palm.workbench import Workbench
from palm.workspace import digest

# Most checks trap, which costs no writable data. Those that make findings call the runtime, to be told apart.
_TRAPPED = "signed-integer-overflow,shift,bool,enum,float-cast-overflow,return,unreachable,vla-bound,builtin"
_REPORTED = "integer-divide-by-zero,array-bounds,nonnull-attribute"
_FLAGS = (
    "-O0",
    "-gline-tables-only",
    "-fno-omit-frame-pointer",
    f"-fsanitize=address,{_TRAPPED},{_REPORTED},pointer-overflow,alignment",
    f"-fsanitize-trap={_TRAPPED}",
    f"-fno-sanitize-recover={_REPORTED}",
    "-fsanitize-address-use-after-return=never",
    "-ftrivial-auto-var-init=pattern",
    "-fsanitize-coverage=trace-pc-guard,pc-table,trace-cmp,no-prune",
    "-U_FORTIFY_SOURCE",
    NO_FORCED_INLINING,
    "-D_GLIBCXX_ASSERTIONS",
    EXTERNAL_SWITCH,
    NOTED_CONDITIONS,
)
# Mangled names in the standard library. They only shift storage about, while its comparisons do guide the search.
_STORAGE = (
    "Sa",
    "St16allocator_traits",
    "St15__new_allocator",
    "St12_Vector_base",
    "St10_Construct",
    "St8_Destroy",
    "St12_Destroy_aux",
    "St20__uninitialized_",
    "St22__uninitialized_",
    "St18uninitialized_",
    "St16__do_uninit_",
    "St11__addressof",
    "St14__shared_count",
    "St16_Sp_counted_",
    "St19__shared_ptr_access",
    "9__gnu_cxx17__normal_iterator",
    "9__gnu_cxxne",
)
_UNTRACED_FUNCTIONS = (
    *("*palm_thunk*", "palm_convert", "palm_note", "*PalmFake*"),
    *(f"_Z{nesting}{name}*" for name in _STORAGE for nesting in ("", "N", "NK")),
)
_NOT_TRACED = "".join(["src:/usr/*\n", *(f"fun:{pattern}\n" for pattern in _UNTRACED_FUNCTIONS)]).encode()
_ALIGNMENT_IN_C_ONLY = b"[alignment]\nmainfile:*[^c]\nmainfile:*[^.]c\n"
"""Old codecs read bytes as wider numbers. In C++ the check would slow every use of a member."""
_MOST_ATTEMPTS = 8
_VARIABLE = re.compile(
    r"^(?!_ZT|__sancov|__asan|___asan|__unnamed|\.L|_DYNAMIC|_GLOBAL|palm_thunks)\S+ [bBdDVu] (\w+) (\w+)$", re.M
)


@dataclass(frozen=True)
class Harness:
    """`usable` are the operations whose thunks compiled, and `variables` the offsets and sizes of its globals."""

    path: Path
    usable: frozenset[int]
    variables: list[tuple[int, int]]
    errors: dict[int, str]


def search_variant(bench: Workbench) -> Variant:
    untraced, unchecked = (
        bench.workspace.cache.put(digest("search", listing), listing) for listing in (_NOT_TRACED, _ALIGNMENT_IN_C_ONLY)
    )
    lists = (f"-fsanitize-coverage-ignorelist={untraced}", f"-fsanitize-ignorelist={unchecked}")
    return Variant("search", "clang", (*_FLAGS, *lists))


class HarnessBuilder:
    def __init__(self, bench: Workbench, builder: Builder, subject: Subject, overlay: Overlay | None = None) -> None:
        self._bench = bench
        self._builder = builder
        self._subject = subject
        self._overlay = overlay
        self._variant = search_variant(bench)
        self._library: Library = builder.library(subject, self._variant, overlay)

    def linkage(self) -> Linkage:
        objects = list(self._library.objects.values())
        listing = (
            run_tool(self._bench, ["llvm-nm", "--undefined-only", "--just-symbol-name", *objects]) if objects else ""
        )
        return Linkage(self._library.defined, self._library.undefined, frozenset(listing.split()), self._stand_ins)

    @cached_property
    def _stand_ins(self) -> tuple[str, ...]:
        declarations = Declarations(self._subject.api)

        def compiles(needs: list[str]) -> bool:
            includes = [*standard_includes(needs[-1]), *declarations.includes(needs)]
            source = self._store(f"{include_block(includes)}\n{needs[-1]}\n".encode())
            return self._builder.compile(self._subject, self._variant, source).object is not None

        found = foreign_variables.definitions(self._builder.project, self._subject, self._library.undefined)
        return tuple(need for needs in filter(compiles, found) for need in needs)

    def build(self, catalog: Catalog, driver: Driver, operations: Set[int]) -> Harness:
        """A thunk that does not compile is dropped, and the rest go on."""
        usable = set(operations)
        errors: dict[int, str] = {}
        declarations = Declarations(self._subject.api)
        for _ in range(_MOST_ATTEMPTS):
            thunks = write_thunks(catalog, declarations, driver.api_header, usable, self._stand_ins)
            source = self._store(thunks.text.encode())
            compiled = self._builder.compile(
                self._subject, self._variant, source, flags=["-Wno-everything"], overlay=self._overlay
            )
            if compiled.object:
                path = self._link(compiled.object, driver.wrapped)
                return Harness(path, frozenset(usable), self._variables(path), errors)
            blamed = {
                index: error.message
                for error in reversed(compiled.errors)
                for line in error.lines_in(source)
                for index in thunks.operations_by_line.get(line, ())
            }
            if not blamed:
                break
            errors |= blamed
            usable -= blamed.keys()
        raise ProjectError(
            f"The headers of `{self._subject.target}` do not compile together as C++.",
            "See the log for the header at fault.",
            compiled.log,
        )

    def _link(self, thunks: Path, wrapped: Iterable[str]) -> Path:
        flags = ["-Wl,-Bsymbolic", "-Wl,-z,lazy", *(f"-Wl,--wrap={symbol}" for symbol in wrapped)]
        linked = self._builder.link(self._variant, [thunks], self._library, flags=flags, shared=True)
        if linked.path is None:
            raise ProjectError(f"`{self._subject.target}` does not link for the search.", "See the log.", linked.log)
        return linked.path

    def _variables(self, path: Path) -> list[tuple[int, int]]:
        listing = run_tool(self._bench, ["llvm-nm", "--portability", path])
        found = {(int(offset, 16), int(size, 16)) for offset, size in _VARIABLE.findall(listing)}
        return sorted(variable for variable in found if variable[1] > 0)

    def _store(self, content: bytes) -> Path:
        cache, key = self._bench.workspace.cache, digest("search", content)
        return cache.get(key) or cache.put(key, content)


def run_tool(bench: Workbench, argv: Sequence[str | Path], stdin: bytes = b"") -> str:
    tool = bench.toolchain.tool(str(argv[0]))
    completed = bench.sandbox.run(Command([tool, *argv[1:]], bench.workspace.scratch("search"), 120, stdin=stdin))
    return completed.stdout.decode(errors="replace")
