import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from palm.domain.errors import MachineError
from palm.sandbox import Command, run_trusted
from palm.sandbox.launcher_build import system_compiler
from palm.settings import Settings
from palm.toolchain import load_toolchain
from palm.toolchain.install import install_toolchain


def test_clang_builds_a_test_against_the_systems_library_and_finds_its_leak_in_the_sandbox(bench):
    folder, tools = bench.workspace.scratch("work"), bench.toolchain
    bench.workspace.write(folder / "t.cpp", b"#include <gtest/gtest.h>\nTEST(A, B) { EXPECT_TRUE(new int[9]); }\n")
    flags = [*tools.clang_flags(system_compiler()), *tools.googletest.include_flags, "-fsanitize=address"]
    build = [tools.tool("clang++"), *flags, "t.cpp", "-lgtest_main", *tools.googletest.link_flags]
    built = bench.sandbox.run(Command(build, folder, 300, writable=[folder]))
    assert built.ok, built.text
    assert str(tools.llvm) not in bench.sandbox.run(Command(["ldd", "a.out"], folder, 60)).text
    assert "LeakSanitizer: detected" in bench.sandbox.run(Command(["./a.out"], folder, 60)).text


def test_a_compiler_that_the_project_supplies_is_never_run_outside_the_sandbox(toolchain, tmp_path):
    (tmp_path / "g++").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    (tmp_path / "g++").chmod(0o755)
    assert toolchain.clang_flags(tmp_path / "g++") == toolchain.clang_flags(system_compiler())
    assert not (tmp_path / "ran").exists()


def test_a_distributions_versioned_names_win_over_its_default_clang(toolchain, tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("clang", "clang++"):
        (tmp_path / "bin" / f"{name}-17").symlink_to(toolchain.tool(name))
        (tmp_path / "bin" / name).symlink_to(system_compiler())
    found = load_toolchain(Settings(llvm_dir=tmp_path))
    assert found.tool("clang++") == tmp_path / "bin" / "clang++-17"
    assert found.googletest.prefix is None
    assert str(found.tool("git")) == shutil.which("git")


def test_a_wrong_llvm_folder_is_explained(tmp_path):
    with pytest.raises(MachineError, match="has no bin/clang"):
        load_toolchain(Settings(llvm_dir=tmp_path))
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "clang").write_text("#!/bin/sh\necho 14.0.6\n")
    (tmp_path / "bin" / "clang").chmod(0o755)
    with pytest.raises(MachineError, match="not version 17"):
        load_toolchain(Settings(llvm_dir=tmp_path))


def test_a_folder_made_for_another_llvm_is_refused(toolchain, tmp_path):
    with pytest.raises(MachineError, match="not version 22"):
        load_toolchain(Settings(llvm_version="22", llvm_dir=toolchain.llvm))
    (tmp_path / "brinfo").write_text("#!/bin/sh\necho LLVM version 22.1.0\n")
    (tmp_path / "brinfo").chmod(0o755)
    with pytest.raises(MachineError, match="not built for LLVM 17"):
        load_toolchain(Settings(tools_dir=tmp_path)).analysis_tool("brinfo")


def test_a_tool_is_built_once_for_each_content(toolchain, tmp_path):
    sources, said = tmp_path / "sources", []
    (sources / "search-runtime").mkdir(parents=True)
    (sources / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(t CXX)\n"
        "set(CMAKE_RUNTIME_OUTPUT_DIRECTORY bin)\nadd_executable(tool tool.cpp)\n"
    )
    tools = replace(toolchain.analysis_tools, sources=sources, cache_dir=tmp_path / "cache", say=said.append)
    statuses = []
    for name, text in [("tool.cpp", "3"), ("search-runtime/unrelated.cpp", "4"), ("tool.cpp", "5")]:
        (sources / name).write_text(f"int main() {{ return {text}; }}")
        statuses.append(run_trusted([tools.build("tool")]).status)
    assert (statuses, len(said)) == ([3, 3, 5], 2)


@pytest.mark.slow
def test_two_installs_at_once_replace_a_killed_one(tmp_path):
    prefix, said = tmp_path / "prefix", []
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin" / "half-written").touch()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: install_toolchain(prefix, said.append, ["ninja 1.13.*"]), range(2)))
    assert run_trusted([prefix / "bin" / "ninja", "--version"]).stdout.startswith(b"1.13")
    assert not (prefix / "bin" / "half-written").exists()
    assert sum("Installing" in text for text in said) == 1
