import json

import pytest

from loaded_projects import TWICE, TWICE_WITH_MAKE
from palm.domain.errors import InputError, ProjectError

RECURSIVE = {
    "Makefile": "all:\n\t$(MAKE) -C low\n\t$(MAKE) -C high\n",
    "low/Makefile": "liblow.a: low.o\n\tar rcs $@ $^\n",
    "low/low.c": "int low(void) { return 1; }\n",
    "high/Makefile": "CFLAGS = -I../low -DLEVEL=2 -Wall -Werror\ntool: main.o libhigh.a\n"
    "\t$(CC) -o $@ $^ -L../low -llow -lm\nlibhigh.a: high.o\n\tar rcs $@ $^\n"
    "high.o: step.h\nstep.h:\n\techo '#define STEP 5' > $@\n",
    "high/high.c": '#include "step.h"\nint low(void);\nint high(void) { int unused; return low() + STEP; }\n',
    "high/main.c": "int high(void);\nint main(void) { return high(); }\n",
}


@pytest.fixture(scope="module")
def recursive(load):
    return load(RECURSIVE)


def test_make_flags_are_anchored_in_the_folder_where_they_were_used(recursive):
    assert recursive.flags(recursive.unit("high/high.c").flags) == ["-Ilow", "-DLEVEL=2", "-Wall"]


def test_an_archive_needs_the_archives_that_define_its_symbols(recursive):
    high, tool = recursive.project.target("high"), recursive.project.target("tool")
    assert (high.depends_on, high.external_links[-1], high.handle) == (("low",), "-lm", "high/libhigh.a")
    assert (tool.kind, tool.depends_on) == ("executable", ("high", "low"))
    assert recursive.project.target("low").depends_on == ()


def test_a_second_load_remembers_commands_that_make_does_not_repeat(recursive):
    before = recursive.project
    built = (before.build_folder / "high/high.o").stat().st_mtime_ns
    assert recursive.reload().project == before
    assert (before.build_folder / "high/high.o").stat().st_mtime_ns == built
    assert (before.root / "high/step.h").read_text() == "#define STEP 5\n"


def test_a_changed_makefile_gives_the_new_flags(load):
    loaded = load(TWICE_WITH_MAKE)
    loaded.repository.commit({"Makefile": "CPPFLAGS += -DNEW\n" + TWICE_WITH_MAKE["Makefile"]})
    assert "-DNEW" in loaded.reload().unit("src/twice.c").flags


def test_a_missing_header_is_named(load):
    with pytest.raises(ProjectError, match=r"needs frob\.h"):
        load(TWICE_WITH_MAKE | {"src/twice.c": "#include <frob.h>\n"})


@pytest.mark.parametrize(("command", "cause"), [("exit 3", "does not build"), ("true", "ran no compiler")])
def test_a_useless_build_command_is_explained(load, command, cause):
    with pytest.raises(ProjectError, match=cause):
        load(TWICE, build_command=command)


def test_a_build_that_hangs_is_stopped(load):
    with pytest.raises(ProjectError, match="within the time limit"):
        load(TWICE, build_command="sleep 600", build_timeout=0.3)


def test_a_database_from_another_machine_is_moved_to_the_copy(load):
    entry = {
        "directory": "/old/place/out",
        "file": "../src/twice.c",
        "command": "ccache cc -I../src -DA=1 -c ../src/twice.c",
    }
    loaded = load(TWICE | {"db.json": "\ufeff" + json.dumps([entry])}, compile_commands="db.json")
    assert loaded.flags(loaded.unit("src/twice.c").flags) == ["-Isrc", "-DA=1"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "not a compilation database"), ('[{"directory": "/a", "file": "b.c"}]', "no file of this"), ("", "empty")],
)
def test_a_useless_database_is_explained(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(TWICE | {"db.json": text}, compile_commands="db.json")


def test_a_tree_of_headers_is_one_interface(load):
    loaded = load({"include/geo/box.hpp": "", "examples/demo.hpp": "", "tests/box_test.cpp": ""})
    (target,) = loaded.project.targets
    assert (target.kind, target.public_headers) == ("interface", ("include/geo/box.hpp",))
    assert loaded.flags(target.test_flags)[:2] == ["-Iinclude", "-I."]


def test_a_folder_without_code_is_refused(load):
    with pytest.raises(ProjectError, match=r"no C or C\+\+ project"):
        load({"README": "words\n"})


@pytest.mark.slow
def test_meson_generates_headers_and_switches_tests_on(load):
    rules = """project('p', 'c')
step = custom_target(input: 'step.in', output: 'step.h', command: ['cp', '@INPUT@', '@OUTPUT@'])
extra = subproject('extra').get_variable('extra')
twice = shared_library('twice', 'src/twice.c', step, c_args: '-DA=1', link_with: extra, c_pch: 'pch/first.h')
if get_option('tests')
  test('t', executable('t', 'tests/t.c'))
endif
"""
    files = {
        "meson.build": rules,
        "meson_options.txt": "option('tests', type: 'boolean', value: false)\n",
        "subprojects/extra/meson.build": "project('extra', 'c')\nextra = static_library('extra', 'extra.c')\n",
        **dict.fromkeys(["step.in", "pch/first.h", "tests/t.c", "subprojects/extra/extra.c"], ""),
    }
    loaded = load(TWICE | files)
    twice = loaded.project.target("twice")
    assert (twice.handle, twice.depends_on, "-DA=1" in twice.test_flags) == ("twice", ("extra",), True)
    assert loaded.project.target("t").is_test
    assert "pch/first.h" in loaded.flags(loaded.unit("src/twice.c").flags)
    assert (loaded.project.build_folder / "step.h").exists()


def test_the_build_is_found_in_the_subfolder_that_holds_the_sources(load):
    loaded = load({f"engine/{name}": text for name, text in TWICE_WITH_MAKE.items()} | {"README": ""})
    assert (loaded.project.folder, loaded.project.build_system) == ("engine", "make")


def test_a_makefile_that_compiles_nothing_leaves_palm_to_guess(load):
    loaded = load(TWICE | {"Makefile": "help:\n\t@echo goals\n"})
    assert loaded.unit("src/twice.c").target == "sources"
    assert "--build-command" in loaded.bench.progress.warnings[-1]
