"""palm on the newest LLVM that it offers. This installs a second toolchain and builds the tools for it."""

import json
import shlex

import pytest

from commands import run_palm
from ctests import run_ctest
from palm.sandbox.launcher_build import system_compiler
from palm.settings import Settings
from palm.toolchain import load_toolchain
from palm.toolchain.install import CURRENT_LLVM

pytestmark = [
    pytest.mark.current_llvm,
    pytest.mark.skipif("config.option.markexpr != 'current_llvm'", reason="run `make test-current-llvm`"),
]

PROJECT = {
    ".github/palm.yml": f"llvm_version: {CURRENT_LLVM}\n",
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.20)
project(tank CXX)
set(CMAKE_CXX_STANDARD 23)
add_library(tank tank.cpp)
target_include_directories(tank PUBLIC .)
""",
    "tank.h": """\
#pragma once
#include <expected>
#include <vector>

template <class T> using Readings = std::vector<T>;

enum class Refusal { Negative, TooMuch };

std::expected<int, Refusal> check_amount(int litres);

class Tank {
public:
  bool fill(this Tank &self, int litres);
  int room(this const Tank &self);
  template <class Self> bool holds(this Self &&self, int litres) {
    if (litres < 0)
      return false;
    return self.level_ >= litres;
  }

private:
  int level_ = 0;
};
""",
    "tank.cpp": """\
#include "tank.h"

std::expected<int, Refusal> check_amount(int litres) {
  if (litres < 0)
    return std::unexpected(Refusal::Negative);
  if (litres > 50)
    return std::unexpected(Refusal::TooMuch);
  return litres;
}

bool Tank::fill(this Tank &self, int litres) {
  const Readings asked{litres};
  const auto amount = check_amount(asked.front());
  if (!amount || *amount > self.room())
    return false;
  self.level_ += *amount;
  return true;
}

int Tank::room(this const Tank &self) { return 60 - self.level_; }
""",
}


@pytest.fixture(scope="module")
def current():
    return load_toolchain(Settings(llvm_version=CURRENT_LLVM))


@pytest.fixture
def compiler(current, tmp_path):
    """Stands for the project's own compiler, since the system's g++ may be too old for an explicit `this`."""
    command = [str(current.tool("clang++")), *current.clang_flags(system_compiler()), "-Qunused-arguments"]
    script = tmp_path / "compiler" / "clang++"
    script.parent.mkdir()
    script.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    script.chmod(0o755)
    return script


def test_a_cxx23_project_gets_tests_that_its_own_build_runs(make_repository, compiler, tmp_path):
    repository, out = make_repository(PROJECT), tmp_path / "out"
    options = ["--all", "--engine=search", "--step-budget=5000", "--readable", compiler.parent, "--out", out]

    done = run_palm("generate", repository.path, *options, env={"CXX": str(compiler)})

    assert done.returncode == 0, done.stderr
    report = json.loads((out / "report.json").read_text())
    lines = {function["name"]: function["lines"] for function in report["functions"]}
    assert set(lines) == {"check_amount", "Tank::fill", "Tank::room", "Tank::holds"}
    assert all(each["after"] == each["total"] > 0 for each in lines.values()), lines
    patch = (out / "tests.patch").read_text()
    assert all(text in patch for text in (".fill(", ".room()", ".holds", "Refusal::TooMuch")), patch


def test_ctest_passes(current, tmp_path):
    ran = run_ctest(current, tmp_path)
    assert ran.returncode == 0, ran.stdout
