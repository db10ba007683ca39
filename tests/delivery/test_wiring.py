import subprocess
from pathlib import Path

import pytest

from loaded_projects import CMAKE, TWICE, TWICE_WITH_CMAKE, TWICE_WITH_MAKE, candidate
from palm.domain.function import Shim
from palm.project.runner import BuildRunner

slow = pytest.mark.slow
DOCTEST = Path("/usr/include/doctest/doctest.h")
DOUBLES = candidate("src/twice.c", "EXPECT_EQ(twice(2), 4);", "twice.h")
PROGRAM = {
    "main.c": "int calls;\nint next(void);\nstatic int secret(void) { return 7; }\n"
    "int main(void) { return next() + secret(); }\n",
    "next.c": "extern int calls;\nint next(void) { return ++calls + STEP; }\n",
}
FAKED_PROGRAM = "int calls;\nint noise(void) { return 1; }\nint heard(void) { return noise(); }\nint main(void) {}\n"
PROGRAM_BUILDS = {
    "cmake": {
        "CMakeLists.txt": CMAKE + "project(p C)\nadd_executable(tool main.c next.c)\nadd_definitions(-DSTEP=1)\n"
    },
    "meson": {"meson.build": "project('p', 'c')\nexecutable('tool', 'main.c', 'next.c', c_args: '-DSTEP=1')\n"},
    "make": {"Makefile": "tool: main.c next.c\n\t$(CC) -DSTEP=1 -o $@ $^\n"},
}


def test_strict_c_flags_hidden_symbols_and_odd_defines_in_an_old_project_in_an_odd_folder(load):
    rules = """cmake_minimum_required(VERSION 2.8.12)
project(p C)
add_compile_options(-std=c89 -pedantic -Wall -Werror -Wstrict-prototypes)
set(CMAKE_C_FLAGS "${CMAKE_C_FLAGS} -DFROM_FLAGS=2 -fvisibility=hidden")
add_custom_target(test)
add_subdirectory(src)
"""
    inner = """find_package(Threads REQUIRED)
add_definitions("-DWORDS=\\"a b\\"")
add_library(twice SHARED twice.c)
target_include_directories(twice PRIVATE .)
target_link_libraries(twice PRIVATE Threads::Threads)
"""
    files = TWICE | {"CMakeLists.txt": rules, "src/CMakeLists.txt": inner}
    loaded = load({f"größe (1)/{name}": text for name, text in files.items()}, "größe (1)")
    body = 'int unused;\nEXPECT_EQ(twice(FROM_FLAGS), 4);\nEXPECT_STREQ(WORDS, "a b");'
    loaded.passes(candidate("größe (1)/src/twice.c", body, "twice.h"))


def test_a_target_in_a_folder_that_cmake_reads_last(load):
    rules = {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 2.8.12)\nproject(p C)\nSUBDIRS (src)\n",
        "src/CMakeLists.txt": "add_library(twice twice.c)\ntarget_include_directories(twice PUBLIC .)\n",
    }
    load(TWICE | rules).passes(DOUBLES)


@pytest.mark.parametrize("system", ["cmake", pytest.param("meson", marks=slow), pytest.param("make", marks=slow)])
def test_a_program_is_tested_beside_its_main_and_through_a_shim(load, system):
    loaded = load(PROGRAM | PROGRAM_BUILDS[system])
    shim = Shim(unit=loaded.unit("main.c").id, text="int exposed_secret(void) { return secret(); }\n")
    loaded.passes(
        candidate("next.c", "EXPECT_GT(next(), STEP);", helpers=['extern "C" int next();']),
        candidate("main.c", "EXPECT_EQ(exposed_secret(), 7);", name="B", helpers=['extern "C" int exposed_secret();']),
        shims=[shim],
    )


@slow
def test_a_later_run_can_expose_the_source_that_holds_main(load):
    loaded = load(PROGRAM | PROGRAM_BUILDS["cmake"])
    loaded.merge(loaded.deliver(candidate("main.c", "EXPECT_EQ(calls, 0);", helpers=['extern "C" int calls;'])))
    shim = Shim(unit=loaded.unit("main.c").id, text="int exposed_secret(void) { return secret(); }\n")
    test = candidate(
        "main.c", "EXPECT_EQ(exposed_secret(), 7);", name="B", helpers=['extern "C" int exposed_secret();']
    )
    loaded.reload().passes(test, shims=[shim])


@slow
def test_mocks_private_access_and_a_standard_set_by_flag(load):
    rules = """project(p CXX)
set(CMAKE_CXX_FLAGS -std=c++11)
add_library(box INTERFACE)
target_include_directories(box INTERFACE include)
target_compile_options(box INTERFACE -fno-exceptions)
"""
    loaded = load({"CMakeLists.txt": CMAKE + rules, "include/box.hpp": "class Box { int size = 1; };\n"})
    body = "testing::MockFunction<void(int)> sink;\nEXPECT_CALL(sink, Call(1));\nsink.Call(*std::optional(Box().size));"
    test = candidate(
        "include/box.hpp", body + "\nEXPECT_THROW(throw 1, int);", "box.hpp", "<gmock/gmock.h>", "<optional>"
    )
    loaded.passes(test, extra_test_flags=["-fno-access-control"])


@slow
@pytest.mark.parametrize(
    "build",
    [
        {"CMakeLists.txt": CMAKE + "project(p CXX)\nset(CMAKE_CXX_FLAGS -fno-rtti)\nadd_library(sink sink.cpp)\n"},
        {"Makefile": "CXXFLAGS += -fno-rtti\nlibsink.a: sink.o\n\t$(AR) rcs $@ $^\n"},
    ],
    ids=["cmake", "make"],
)
def test_a_test_can_derive_from_a_class_that_is_built_without_rtti(load, build):
    header = "struct Sink { virtual ~Sink(); virtual int room() = 0; };\n"
    loaded = load(build | {"sink.h": header, "sink.cpp": '#include "sink.h"\nSink::~Sink() {}\n'})
    body = "struct Full : Sink { int room() override { return 0; } };\nEXPECT_EQ(Full().room(), 0);"
    loaded.passes(candidate("sink.cpp", body, "sink.h"))


def test_a_c_project_still_builds_without_googletest_or_a_cxx_compiler(load):
    loaded = load(TWICE_WITH_CMAKE)
    delivery = loaded.deliver(DOUBLES)
    loaded.merge(delivery)
    build = loaded.shell("cmake -B plain && cmake --build plain", CXX="/nowhere/c++")
    assert build.returncode == 0, build.stdout
    build = loaded.shell("cmake -B other -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON && cmake --build other")
    assert (build.returncode, "GoogleTest not found" in build.stdout) == (0, True)
    assert b"palm_link_mocks(palm_" not in delivery.patch


def test_the_projects_first_goal_runs_only_where_the_tests_need_what_it_makes(load):
    rules = "CPPFLAGS += -Isrc\ntest: show\n\t@echo the whole suite; ./show\nshow: show.o src/twice.o\n"
    files = TWICE | {"Makefile": rules, "show.c": "int twice(int);\nint main(void) { return twice(0); }\n"}
    generating = {
        "Makefile": rules + "src/twice.o: src/factor.h\nsrc/factor.h:\n\techo '#define FACTOR 2' > $@\n",
        "src/twice.c": '#include "factor.h"\nint twice(int v) { return FACTOR * v; }\n',
    }
    for extra in ({}, generating):
        loaded = load(files | extra)
        delivery = loaded.deliver(DOUBLES)
        loaded.merge(delivery)
        run = loaded.shell(delivery.run_command)
        assert (run.returncode, "the whole suite" in run.stdout) == (0, bool(extra)), run.stdout


def test_the_command_notices_an_edited_header_that_the_makefile_does_not(load):
    files = {
        "src/factor.h": "#define FACTOR 2\n",
        "src/twice.c": '#include "factor.h"\nint twice(int v) { return FACTOR * v; }\n',
    }
    loaded = load(TWICE_WITH_MAKE | files)
    delivery = loaded.deliver(DOUBLES)
    loaded.merge(delivery)
    assert loaded.shell(delivery.run_command).returncode == 0
    loaded.repository.write({"src/factor.h": "#define FACTOR 3\n"})
    run = loaded.shell(delivery.run_command)
    assert (run.returncode != 0, "[  FAILED  ] SampleTest.Works" in run.stdout) == (True, True)


@slow
def test_firmware_is_built_for_this_machine_with_a_fake_driver(load):
    rules = "CC = arm-none-eabi-gcc\nCFLAGS = -mthumb\nimage: pin.o start.o\n\t$(CC) -T board.ld -o $@ $^\n"
    pin = "int read_pin(void);\nint is_low(void) { return !read_pin(); }\n"
    loaded = load({"Makefile": rules, "pin.c": pin, "start.c": "#include <core_cm4.h>\n"})
    helpers = ['extern "C" int is_low();', 'extern "C" int read_pin() { return 0; }']
    loaded.passes(candidate("pin.c", "EXPECT_TRUE(is_low());", helpers=helpers))
    assert "type sizes" in loaded.bench.progress.warnings[-1]


@slow
def test_a_generated_makefile_is_left_alone(load):
    files = {
        "configure": "#!/bin/sh\ncp Makefile.in Makefile\ntouch config.status\n",
        "Makefile.in": TWICE_WITH_MAKE["Makefile"],
    }
    delivery = load(TWICE | files).passes(DOUBLES)
    assert delivery.patch.count(b"diff --git") == delivery.patch.count(b"new file mode")


@slow
def test_a_tree_of_headers_gets_a_makefile(load):
    loaded = load({"include/one.hpp": "inline int one() { return 1; }\n"})
    loaded.passes(candidate("include/one.hpp", "EXPECT_EQ(one(), 1);", "one.hpp"))


@slow
def test_the_projects_own_copy_of_doctest_is_used(load):
    if not DOCTEST.exists():
        pytest.skip("doctest is not installed")
    files = {"third_party/doctest.h": DOCTEST.read_text(), "tests/old.cpp": '#include "doctest.h"\n'}
    loaded = load(TWICE_WITH_CMAKE | files)
    good = candidate("src/twice.c", "CHECK(twice(2) == 4);", "twice.h")
    delivery = loaded.deliver(good, candidate("src/twice.c", "CHECK(twice(2) == 5);", "twice.h", name="IsWrong"))
    assert b"#include <doctest.h>" in delivery.patch
    assert loaded.verify(delivery).failed == ("SampleTest.IsWrong",)


@slow
@pytest.mark.parametrize("files", [TWICE_WITH_CMAKE, TWICE_WITH_MAKE], ids=["cmake", "make"])
def test_the_toolchains_googletest_serves_where_the_machine_has_none(load, monkeypatch, files):
    loaded = load(files)
    prefix = loaded.bench.toolchain.googletest.prefix or pytest.skip("the toolchain has no GoogleTest of its own")
    monkeypatch.setattr(BuildRunner, "has_header", lambda *_: False)
    loaded.passes(DOUBLES)
    built = loaded.bench.workspace.scratch("verify").rglob("*twice_test*.d")
    assert any(str(prefix) in path.read_text() for path in built)


@pytest.mark.parametrize(
    "body", ["EXPECT_EQ(twice(2), 5);", pytest.param("abort();", marks=slow), pytest.param("no_such();", marks=slow)]
)
def test_verification_names_the_test_to_blame(load, body):
    loaded = load(TWICE_WITH_MAKE)
    verification = loaded.verify(loaded.deliver(DOUBLES, candidate("src/twice.c", body, name="IsBad")))
    assert (verification.ok, verification.failed) == (False, ("SampleTest.IsBad",))


@slow
def test_an_earlier_test_that_the_change_breaks_is_not_held_against_the_new_ones(load):
    loaded = load(TWICE_WITH_MAKE)
    loaded.merge(loaded.deliver(DOUBLES))
    loaded.repository.commit({"src/twice.c": "int twice(int value) { return 3 * value; }\n"})
    later = loaded.reload().deliver(candidate("src/twice.c", "EXPECT_EQ(twice(1), 3);", name="Triples"))
    verification = loaded.verify(later)
    assert (verification.ok, verification.failed_earlier) == (True, ("SampleTest.Works",))


def test_a_command_that_runs_no_test_does_not_pass(load):
    loaded = load(TWICE_WITH_MAKE)
    idle = loaded.deliver(DOUBLES).model_copy(update={"build_command": "true", "test_command": "true"})
    assert not loaded.verify(idle).ok


@slow
@pytest.mark.parametrize(
    "rules",
    [
        "add_library(quad OBJECT quad.c)\nadd_library(twice OBJECT src/twice.c)\n"
        "add_library(all_of_it SHARED $<TARGET_OBJECTS:quad> $<TARGET_OBJECTS:twice>)\n",
        "add_library(quad quad.c)\nadd_library(twice src/twice.c)\n"
        "add_executable(tool main.c)\ntarget_link_libraries(tool quad twice)\n",
        "add_executable(old_test tests/old.c quad.c src/twice.c)\n",
    ],
    ids=["object libraries", "an undeclared dependency", "only a test compiles it"],
)
def test_code_is_linked_with_what_it_calls_though_its_target_does_not_say(load, rules):
    files = {"quad.c": '#include "src/twice.h"\nint quad(int v) { return twice(twice(v)); }\n', "tests/old.c": ""}
    loaded = load(TWICE | files | {"main.c": "", "CMakeLists.txt": CMAKE + "project(p C)\n" + rules})
    assert "src/twice.c" in [unit.path for unit in loaded.project.linked_units(loaded.unit("quad.c").target)]
    loaded.passes(candidate("quad.c", "EXPECT_EQ(quad(1), 4);", helpers=['extern "C" int quad(int);']))


@slow
def test_a_shared_library_brings_along_the_package_that_its_own_folder_found(load, tmp_path):
    (tmp_path / "factor.c").write_text("int factor(void) { return 2; }\n")
    subprocess.run("cc -fPIC -c factor.c && ar rcs libfactor.a factor.o", shell=True, cwd=tmp_path, check=True)
    (tmp_path / "factor-config.cmake").write_text(
        "add_library(factor::factor STATIC IMPORTED)\n"
        f"set_property(TARGET factor::factor PROPERTY IMPORTED_LOCATION {tmp_path}/libfactor.a)\n"
    )
    files = {
        "CMakeLists.txt": CMAKE + "project(p C)\nadd_subdirectory(src)\n",
        "src/CMakeLists.txt": "find_package(factor REQUIRED)\nadd_library(twice SHARED twice.c)\n"
        "target_link_libraries(twice PRIVATE factor::factor)\n",
        "src/twice.c": "int factor(void);\nint twice(int value) { return factor() * value; }\n",
    }
    loaded = load(TWICE | files, configure_args=[f"-DCMAKE_PREFIX_PATH={tmp_path}"])
    loaded.passes(candidate("src/twice.c", "EXPECT_EQ(twice(2), 4);", "src/twice.h"))


@slow
@pytest.mark.parametrize("system", ["meson", "make"])
def test_a_listed_fake_takes_the_place_of_the_projects_own_function(load, system):
    loaded = load(PROGRAM | PROGRAM_BUILDS[system] | {"main.c": FAKED_PROGRAM}, fakes=["noise"])
    helpers = ['extern "C" int heard();', 'extern "C" int noise() { return 9; }']
    loaded.passes(candidate("main.c", "EXPECT_EQ(heard(), 9);", helpers=helpers))
