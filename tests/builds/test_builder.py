from dataclasses import replace

import pytest

from hand_built import build_program, make_project, make_subject, run_program
from palm.builds import Builder, Variant
from palm.builds import builder as builder_module
from palm.domain.errors import OutOfTime, ProjectError
from palm.domain.function import Shim
from palm.domain.mutant import Overlay
from palm.workbench import Deadline

GCC = Variant("plain gcc", "project")
CLANG = Variant("plain clang", "clang")
COVERAGE = Variant("coverage", "project", ("--coverage",), ("--coverage",))
both_compilers = pytest.mark.parametrize("variant", [GCC, CLANG], ids=["gcc", "clang"])

FILES = {
    "include/limit.h": "#pragma once\nstatic inline int limit(void) { return 10; }\n",
    "include/detail/outer.h": '#include "../limit.h"\n',
    "src/area.c": '#include "detail/outer.h"\nint side(void);\nint area(void) { return side() * limit(); }\n',
    "src/side.c": "int side(void) { return 3; }\n",
}
PRINT_AREA = '#include <stdio.h>\nextern "C" int area();\nint main() { printf("%d", area()); }'


def output_of(bench, builder, subject, variant, text, overlay=None, **options):
    return run_program(bench, build_program(bench, builder, subject, variant, text, overlay, **options)).text


@pytest.fixture
def compiled_sources(bench, monkeypatch):
    """The names of the files that a compiler is really started for."""
    names = []
    run = bench.sandbox.run

    def recording(command):
        if "-c" in command.argv:
            names.append("prefix" if "c++-header" in command.argv else command.argv[-1].rpartition("/")[2])
        return run(command)

    monkeypatch.setattr(bench.sandbox, "run", recording)
    return names


@both_compilers
def test_overlay_replaces_a_header_in_units_and_tests_under_its_real_name(bench, variant):
    project = make_project(bench, FILES)
    header = (
        b"\xef\xbb\xbf#pragma once\r\nstatic inline int limit(void) { return 20; }\r\nstatic const char *at = __FILE__;"
    )
    text = """#include <stdio.h>
        #include "detail/outer.h"
        extern "C" int area();
        int main() { printf("%d %d %s", area(), limit(), at); }"""

    output = output_of(
        bench,
        Builder(bench, project),
        make_subject("src/area.c"),
        variant,
        text,
        Overlay(files={"include/limit.h": header}),
    )

    assert output == f"60 20 {project.root}/include/limit.h"
    assert (project.root / "include/limit.h").read_text() == FILES["include/limit.h"]


def test_only_units_that_read_an_edited_header_are_compiled_again(bench, compiled_sources):
    subject = make_subject("src/area.c")
    assert output_of(bench, Builder(bench, make_project(bench, FILES)), subject, GCC, PRINT_AREA) == "30"
    compiled_sources.clear()

    edited = make_project(bench, FILES | {"include/limit.h": FILES["include/limit.h"].replace("10", "11")})

    assert output_of(bench, Builder(bench, edited), subject, GCC, PRINT_AREA) == "33"
    assert compiled_sources == ["area.c"]


def test_overlay_leaves_units_that_never_read_it_in_the_cache(bench, compiled_sources):
    builder, subject = Builder(bench, make_project(bench, FILES)), make_subject("src/area.c")
    builder.library(subject, GCC)
    compiled_sources.clear()

    overlay = Overlay(files={"src/side.c": b"int side(void) { return 4; }"})

    assert output_of(bench, builder, subject, GCC, PRINT_AREA, overlay) == "40"
    assert sorted(compiled_sources) == ["program.cpp", "side.c"]


def test_damaged_scratch_files_are_restored_from_the_cache_with_their_coverage_notes(bench, compiled_sources):
    project, subject = make_project(bench, FILES), make_subject("src/area.c")
    first = Builder(bench, project).library(subject, COVERAGE)
    for path in (*first.objects.values(), *first.notes):
        path.write_bytes(b"damaged")
    compiled_sources.clear()

    builder = Builder(bench, project)
    program = build_program(bench, builder, subject, COVERAGE, PRINT_AREA)
    notes = builder.library(subject, COVERAGE).notes

    assert run_program(bench, program, writable=[program.parent.parent]).text == "30"
    assert compiled_sources == ["program.cpp"]
    assert [(path.read_bytes()[:4], path.with_suffix(".gcda").exists()) for path in notes] == [(b"oncg", True)] * 2


@both_compilers
def test_precompiled_header_is_built_once_and_follows_its_inputs(bench, compiled_sources, variant):
    subject, prefix = make_subject("src/side.c"), '#include <stdio.h>\n#include "limit.h"'

    def outputs(files, *bodies):
        builder = Builder(bench, make_project(bench, files))
        texts = [f'#include "limit.h"\nint main() {{ printf("%d", {body}); }}' for body in bodies]
        return [output_of(bench, builder, subject, variant, text, precompiled=prefix) for text in texts]

    assert outputs(FILES, "limit()", "limit() + 1") == ["10", "11"]
    assert outputs(FILES, "limit() + 2") == ["12"]
    assert compiled_sources.count("prefix") == 1
    assert outputs(FILES | {"include/limit.h": FILES["include/limit.h"].replace("10", "70")}, "limit() + 2") == ["72"]


def test_shim_exposes_a_static_function_of_a_program_with_its_own_main(bench):
    project = make_project(bench, {"tool.c": "static int secret(void) { return 7; }\nint main(void) { return 1; }"})
    subject = make_subject("tool.c", shims=(Shim(unit="tool.c", text="int area(void) { return secret(); }"),))

    assert output_of(bench, Builder(bench, project), subject, CLANG, PRINT_AREA) == "7"


def test_flags_that_only_gcc_knows_and_fatal_warnings_do_not_stop_clang(bench):
    flags = ("-Wall", "-Werror", "-fconserve-stack", "-Wlogical-op", "-fvisibility=hidden", "-mrecord-mcount")
    project = make_project(bench, {"a.c": "int area(void) { int unused; return abs(-5); }"}, flags=flags)

    assert output_of(bench, Builder(bench, project), make_subject("a.c"), CLANG, PRINT_AREA) == "5"


def test_unit_that_clang_rejects_runs_plain_unless_it_is_in_scope(bench):
    nested = "int side(void) { int inner(void) { return 2; } return inner(); }"
    builder = Builder(bench, make_project(bench, FILES | {"src/side.c": nested}))

    assert output_of(bench, builder, make_subject("src/area.c"), CLANG, PRINT_AREA) == "20"
    assert "src/side.c does not compile" in bench.progress.warnings[-1]
    with pytest.raises(ProjectError, match=r"src/side\.c does not compile"):
        builder.library(make_subject("src/side.c"), CLANG)


def test_undefined_symbols_leave_out_what_the_system_and_the_instrumentation_define(bench):
    source = """#include <math.h>
        #include <stdio.h>
        int read_pin(void);
        int area(void) { puts("x"); return read_pin() + cos(read_pin()); }"""
    builder, subject = Builder(bench, make_project(bench, {"a.c": source})), make_subject("a.c")
    variant = Variant("asan", "clang", ("-fsanitize=address,undefined",), ("-fsanitize=address,undefined",))

    library = builder.library(subject, variant)

    assert (library.defined, library.undefined) == ({"area"}, {"read_pin"})
    failed = builder.link(variant, [], library)
    assert failed.path is None
    assert "read_pin" in failed.undefined
    assert builder.link(variant, [], library, shared=True).path


def test_past_the_limit_only_the_nearest_units_are_instrumented(bench, monkeypatch):
    monkeypatch.setattr(builder_module, "INSTRUMENTED_UNITS", 2)
    files = {
        "apart.c": "int missing(void); int apart(void) { return missing(); }",
        "far.c": "int far(void) { return 8; }",
        "near.c": "int far(void); int near(void) { return far(); }",
        "area.c": "int near(void); int area(void) { return near(); }",
    }
    builder, subject = Builder(bench, make_project(bench, files)), make_subject("area.c")

    assert output_of(bench, builder, subject, CLANG, PRINT_AREA) == "8"
    assert list(builder.library(subject, CLANG).objects) == ["area.c", "near.c"]


@both_compilers
def test_errors_in_headers_and_macros_are_traced_to_the_lines_that_caused_them(bench, variant):
    files = FILES | {
        "include/broken.h": "int broken = nothing;\n",
        "include/sum.h": """template <class T> int inner(T value) { return value.count() + value.size(); }
            template <class T> int sum(T value) { return inner(value); }
            #define CALL() absent()""",
    }
    lines = [
        '#include "sum.h"',
        '#include "broken.h"',
        "int good = 1;",
        "int a = sum(1);",
        "int b = CALL();",
        "int good;",
    ]
    source = bench.workspace.write(bench.workspace.scratch("programs") / "a: b.cpp", "\n".join(lines).encode())
    overlay = Overlay(files={"src/side.c": b""})
    builder = Builder(bench, make_project(bench, files))

    compiled = builder.compile(make_subject("src/area.c"), variant, source, overlay=overlay)

    assert compiled.object is None
    assert {error.lines_in(source) for error in compiled.errors} == {(2,), (4,), (5,), (6,)}
    assert compiled.errors[0].path == f"{builder.project.root}/include/broken.h"


def test_the_base_compiles_only_the_units_that_read_something_else_than_the_head(bench, compiled_sources):
    files = FILES | {"src/scope.c": "int scope;\n"}
    head, subject = Builder(bench, make_project(bench, files)), make_subject("src/scope.c")
    earlier = files | {"include/limit.h": FILES["include/limit.h"].replace("10", "7")}
    base = Builder(bench, make_project(bench, earlier, name="base"), head)
    head.library(subject, GCC)
    compiled_sources.clear()

    base.library(subject, GCC)

    assert sorted(compiled_sources) == ["area.c", "scope.c"]
    assert output_of(bench, base, subject, GCC, PRINT_AREA) == "21"


def test_the_base_takes_what_an_earlier_run_compiled_as_its_head(bench, compiled_sources):
    files, subject = FILES | {"src/scope.c": "int scope;\n"}, make_subject("src/scope.c")
    Builder(bench, make_project(bench, files)).library(subject, GCC)
    edited = files | {"include/limit.h": FILES["include/limit.h"].replace("10", "7")}
    head = Builder(bench, make_project(bench, edited))
    base = Builder(bench, make_project(bench, files, name="base"), head)
    head.library(subject, GCC)
    compiled_sources.clear()

    base.library(subject, GCC)

    assert compiled_sources == ["scope.c"]
    assert [output_of(bench, side, subject, GCC, PRINT_AREA) for side in (base, head)] == ["30", "21"]


def test_variants_that_watch_only_the_scope_share_the_other_units(bench, compiled_sources):
    builder = Builder(bench, make_project(bench, FILES))
    for flag in ("-DONE", "-DTWO"):
        builder.library(make_subject("src/area.c"), Variant(flag, "project", (flag,), only_in_scope=True))
    assert sorted(compiled_sources) == ["area.c", "area.c", "side.c"]


def test_past_the_cut_off_nothing_more_is_compiled_but_the_cache_still_serves(bench):
    project, subject = make_project(bench, FILES), make_subject("src/area.c")
    Builder(bench, project).library(subject, GCC)
    late = Builder(replace(bench, deadline=Deadline(0, has_grace=False)), project)

    assert "area" in late.library(subject, GCC).defined
    with pytest.raises(OutOfTime):
        late.library(subject, CLANG)
