import pytest

from commands import run_palm
from palm.analysis.chains import chains_of
from palm.analysis.context import context_of
from palm.domain.chain import Condition, Effect, MockNeed
from palm.domain.context import Context, Piece
from scopes import analysed

FILES = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.16)
project(gauge CXX)
add_library(gauge gauge.cpp)
enable_testing()
add_executable(gauge_test tests/gauge_test.cpp)
target_link_libraries(gauge_test gauge)
add_test(NAME gauge COMMAND gauge_test)
""",
    "gauge.h": """\
#define HOT 90
struct Sensor { virtual int read() = 0; };
Sensor *open_sensor(int port);
bool is_hot(Sensor &sensor);
int sign(int x);
int sign(double x);
""",
    "gauge.cpp": """\
#include "gauge.h"
Sensor *open_sensor(int) { return nullptr; }
bool is_hot(Sensor &sensor) {
  int degrees = sensor.read();
  if (degrees > HOT)
    return true;
  return false;
}
int sign(int x) {
  auto negative = [](int value) { return value < 0 ? -1 : 0; };
  return negative(x);
}
int sign(double x) {
  if (x != x)
    return 0;
  return 1;
}
""",
    "tests/gauge_test.cpp": """\
#include "../gauge.h"
int main() { return open_sensor(1) && is_hot(*open_sensor(1)); }
""",
}


@pytest.fixture(scope="module")
def repository(make_repository):
    return make_repository(FILES)


@pytest.fixture(scope="module")
def views(repository):
    with analysed(repository, all=True) as run:
        scanner = run.scope.scanner
        return {each.first_line: (chains_of(scanner, each), context_of(scanner, each)) for each in run.scope.functions}


def test_a_chain_has_its_conditions_mocks_result_and_lines(views):
    chains, _ = views[3]
    (hot,) = (chain for chain in chains if chain.result == "a bool value: true")
    definitions = ("degrees = sensor.read()",)
    assert hot.conditions == (Condition(text="degrees > HOT", value=True, line=5, last_definitions=definitions),)
    effect = Effect(call=1, condition="degrees > HOT", value=True)
    assert hot.mocks == (
        MockNeed(
            function="read",
            owner="Sensor",
            path="gauge.h",
            returns="int",
            virtual=True,
            in_project=True,
            effects=(effect,),
        ),
    )
    assert hot.lines == (4, 5, 6)


def test_a_lambdas_chains_belong_to_the_function_around_it(views):
    chains, _ = views[9]
    assert [[condition.text for condition in chain.conditions] for chain in chains] == [
        [],
        *[["the inner function on line 10 is called", "value < 0"]] * 2,
    ]


def test_context_is_ranked_and_has_a_test_from_another_unit(views):
    _, context = views[3]
    assert [(piece.kind, piece.name) for piece in context.pieces] == [
        ("struct", "Sensor"),
        ("macro", "HOT"),
        ("factory", "open_sensor"),
    ]
    assert (context.includes, context.declared_in) == (('#include "gauge.h"',), "gauge.h")
    assert [(example.kind, example.path) for example in context.examples] == [("test", "tests/gauge_test.cpp")]


@pytest.mark.parametrize(
    ("budget", "texts"), [(0, []), (3, ["f;"]), (6, ["f;", "int;"]), (13, ["f;", "int;"]), (14, ["f() {....}", "int;"])]
)
def test_a_budget_buys_declarations_before_bodies(budget, texts):
    pieces = (
        Piece(kind="function", name="f", path="a.c", line=1, text="f() {....}", brief="f;"),
        Piece(kind="alias", name="t", path="a.c", line=2, text="int;"),
    )
    assert [piece.text for piece in Context(source="", pieces=pieces).within(budget, len).pieces] == texts


def test_analyze_shows_every_overload_and_writes_their_graphs(repository, tmp_path):
    ran = run_palm("analyze", "sign", repository.path, "--dot", tmp_path / "sign.dot")

    assert ran.returncode == 0, ran.stderr
    integer, real = ran.stdout.split("══ int sign(double x)")
    assert "Graph of int sign(int x) lambda at 10:" in integer
    for part in ("Chains: 2 in the minimal cover", "false  x == x", '#include "gauge.h"', "x == x: false"):
        assert part in real
    assert (tmp_path / "sign.dot").read_text().count("digraph") == 3
    assert repository.git("status", "--porcelain") == ""


def test_analyze_shows_prompts_without_a_model(repository):
    ran = run_palm("analyze", "is_hot", repository.path, "--show", "prompt")

    assert ran.returncode == 0, ran.stderr
    assert "Prompt: " in ran.stdout
    assert "degrees > HOT" in ran.stdout
    assert "Graph of" not in ran.stdout


def test_analyze_names_a_function_that_does_not_exist(repository):
    ran = run_palm("analyze", "is_cold", repository.path)

    assert ran.returncode == 2
    assert "matches is_cold" in ran.stderr
