import json

import pytest

from loaded_projects import CMAKE, TWICE, TWICE_WITH_CMAKE
from palm.change import copy_head
from palm.domain.errors import ProjectError
from palm.project import load_project

MIXED = {
    "my lib/CMakeLists.txt": CMAKE
    + """project(mixed CXX)
add_compile_options(-Werror -O2 -fshort-enums)
add_library(base SHARED base.cpp)
set_target_properties(base PROPERTIES VERSION 1.2.3)
target_link_libraries(base PRIVATE m)
add_custom_command(OUTPUT made/limit.h COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_SOURCE_DIR}/limit.in made/limit.h)
add_library(core STATIC core.cpp made/limit.h)
target_include_directories(core PRIVATE ${CMAKE_BINARY_DIR}/made)
target_compile_definitions(core PRIVATE "GREETING=\\"a b\\"")
target_compile_options(core PRIVATE -fno-exceptions)
target_precompile_headers(core PRIVATE first.hpp <vector>)
set_target_properties(core PROPERTIES CXX_STANDARD 11 UNITY_BUILD ON)
target_link_libraries(core PRIVATE base)
add_library(core_small STATIC core.cpp)
target_compile_definitions(core_small PRIVATE SMALL)
add_library(views INTERFACE)
target_include_directories(views INTERFACE include)
target_compile_features(views INTERFACE cxx_std_20)
target_compile_definitions(views INTERFACE VIEWS=1)
target_link_libraries(views INTERFACE base)
add_executable(tool tool.cpp)
add_executable(core_checks tests/checks.cpp)
""",
    "my lib/limit.in": "#define LIMIT 3\n",
    **dict.fromkeys([f"my lib/{name}" for name in ("base.cpp", "core.cpp", "tool.cpp", "tests/checks.cpp")], ""),
    **dict.fromkeys(["my lib/first.hpp", "my lib/include/views/zip.hpp"], ""),
}


@pytest.fixture(scope="module")
def mixed(load):
    return load(MIXED, "my lib")


def test_a_unit_keeps_what_gives_its_code_meaning_and_nothing_else(mixed):
    flags = mixed.flags(mixed.unit("my lib/core.cpp").flags)
    assert {'-DGREETING="a b"', "-fshort-enums", "-fno-exceptions", "-std=gnu++11"} <= set(flags)
    assert not {"-Werror", "-O2", "-Winvalid-pch"} & set(flags)


def test_precompiled_headers_become_plain_includes(mixed):
    flags = mixed.flags(mixed.unit("my lib/core.cpp").flags)
    assert flags[-4:] == ["-include", "my lib/first.hpp", "-include", "vector"]
    assert "cmake_pch" not in str(mixed.project.units)


def test_one_file_in_two_targets_is_two_units(mixed):
    units = {unit.id: "-DSMALL" in unit.flags for unit in mixed.project.units if unit.path == "my lib/core.cpp"}
    assert units == {"core:my lib/core.cpp": False, "core_small:my lib/core.cpp": True}


def test_headers_are_generated_and_nothing_is_compiled(mixed):
    assert (mixed.project.build_folder / "made/limit.h").read_text() == "#define LIMIT 3\n"
    assert not list(mixed.project.build_folder.rglob("core.cpp.o"))


def test_links_are_followed_through_private_and_versioned_libraries(mixed):
    core = mixed.project.target("core")
    assert (core.depends_on, core.external_links) == (("base",), ("-lm",))


def test_tests_share_defines_and_layout_but_get_a_usable_language(mixed):
    flags = mixed.flags(mixed.project.target("core").test_flags)
    assert {'-DGREETING="a b"', "-fshort-enums"} <= set(flags)
    assert flags[-4:] == ["-Imy lib", "-std=gnu++17", "-fexceptions", "-frtti"]


def test_an_interface_library_has_its_usage_requirements(mixed):
    views = mixed.project.target("views")
    assert {"-DVIEWS=1", "-Imy lib/include", "-std=gnu++20"} <= set(mixed.flags(views.test_flags))
    assert (views.kind, views.depends_on) == ("interface", ("base",))
    assert views.public_headers == ("my lib/include/views/zip.hpp",)


def test_tests_are_told_from_programs(mixed):
    assert [target.name for target in mixed.project.targets if target.is_test] == ["core_checks"]


def test_a_second_load_redoes_nothing(mixed):
    before, made = mixed.project, (mixed.project.build_folder / "made/limit.h").stat().st_mtime_ns
    assert mixed.reload().project == before
    assert (before.build_folder / "made/limit.h").stat().st_mtime_ns == made


def test_a_missing_package_is_named(load):
    with pytest.raises(ProjectError, match="needs Frobnicator"):
        load({"CMakeLists.txt": CMAKE + "project(p NONE)\nfind_package(Frobnicator REQUIRED)\n"})


def test_a_package_that_only_the_tests_need_costs_only_the_tests(load):
    rules = 'option(P_BUILD_TESTS "" ON)\nif(P_BUILD_TESTS)\nfind_package(Frobnicator REQUIRED)\nendif()\n'
    loaded = load(TWICE | {"CMakeLists.txt": TWICE_WITH_CMAKE["CMakeLists.txt"] + rules})
    assert loaded.project.recipe.configure_args == ("-DP_BUILD_TESTS=OFF",)
    assert "Frobnicator" in loaded.bench.progress.warnings[-1]


def test_a_project_that_configures_only_with_a_preset_gets_one(load):
    rules = CMAKE + "if(NOT BOARD)\nmessage(FATAL_ERROR board)\nendif()\nproject(p C)\nadd_library(p src/twice.c)\n"
    presets = {"version": 3, "configurePresets": [{"name": "host", "cacheVariables": {"BOARD": "pc"}}]}
    loaded = load(TWICE | {"CMakeLists.txt": rules, "CMakePresets.json": json.dumps(presets)})
    assert loaded.project.recipe.configure_args == ("--preset=host",)


def test_a_cross_compiler_is_refused_with_the_way_out(load):
    rules = CMAKE + "set(CMAKE_C_COMPILER arm-none-eabi-gcc)\nproject(p C)\n"
    with pytest.raises(ProjectError, match=r"arm-none-eabi-gcc.*another machine.*--configure-arg"):
        load({"CMakeLists.txt": rules})


def test_modules_are_reported_as_unsupported(load):
    files = {"CMakeLists.txt": CMAKE + "project(p CXX)\nadd_library(p p.cpp)\n", "p.cpp": "export module p;\n"}
    with pytest.raises(ProjectError, match=r"C\+\+ modules \(p.cpp\)"):
        load(files)


def test_a_toolchain_file_and_fetched_content_serve_both_copies_with_one_download(load):
    rules = """project(p C)
include(FetchContent)
FetchContent_Declare(extra DOWNLOAD_COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_SOURCE_DIR}/remote <SOURCE_DIR>)
FetchContent_MakeAvailable(extra)
add_library(twice src/twice.c)
target_link_libraries(twice PRIVATE extra)
"""
    files = {
        "CMakeLists.txt": CMAKE + rules,
        "remote/CMakeLists.txt": "add_library(extra extra.c)\n",
        "remote/extra.c": "",
        "tools.cmake": "set(CMAKE_C_FLAGS_INIT -DFROM_TOOLCHAIN)\n",
    }
    loaded = load(TWICE | files, configure_args=["-DCMAKE_TOOLCHAIN_FILE=tools.cmake"])
    other = load_project(loaded.bench, copy_head(loaded.bench, loaded.change, name="base"), ".")

    assert "-DFROM_TOOLCHAIN" in loaded.unit("src/twice.c").flags
    assert other.target("twice").depends_on == ("extra",)
    assert not (other.build_folder / "_deps/extra-src").exists()
    assert [(unit.id, unit.source) for unit in other.units if unit.target == "extra"] == [
        (unit.id, unit.source) for unit in loaded.project.units if unit.target == "extra"
    ]


def test_a_project_of_headers_may_enable_no_language(load):
    rules = "project(p NONE)\nadd_library(p INTERFACE)\ntarget_include_directories(p INTERFACE single)\n"
    project = load({"CMakeLists.txt": CMAKE + rules, "single/p.hpp": ""}).project
    assert (project.target("p").public_headers, project.recipe.enables_cxx) == (("single/p.hpp",), False)


def test_a_toolchain_file_that_the_sandbox_hides_is_named_with_the_way_out(load, tmp_path):
    (tmp_path / "tools.cmake").touch()
    with pytest.raises(ProjectError, match=r"cannot read the toolchain file .*--readable"):
        load(TWICE_WITH_CMAKE, configure_args=[f"-DCMAKE_TOOLCHAIN_FILE={tmp_path}/tools.cmake"], readable=[])


def test_a_project_whose_usual_compiler_is_another_machines_gets_its_host_preset(load):
    cross = '#!/bin/sh\nif [ "$1" = -dumpmachine ]; then echo arm-none-eabi; else exec cc "$@"; fi\n'
    rules = 'if(NOT HOST)\n  set(CMAKE_C_COMPILER "${CMAKE_SOURCE_DIR}/board-cc")\nendif()\nproject(p C)\n'
    files = {
        "board-cc": cross,
        "CMakeLists.txt": CMAKE + rules + "add_library(twice src/twice.c)\n",
        "CMakePresets.json": '{"version": 3, "configurePresets": [{"name": "host", "cacheVariables": {"HOST": "1"}}]}',
    }
    loaded = load(TWICE | files)
    assert loaded.project.recipe.configure_args == ("--preset=host",)
    assert "board-cc, which compiles for another machine" in loaded.bench.progress.warnings[-1]
