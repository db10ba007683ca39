import re
import textwrap

import pytest

from hand_built import build_program, make_project, run_program
from palm.analysis import Scanner
from palm.builds import Builder, Variant
from palm.domain.api import Api
from palm.domain.function import Function, Subject
from palm.domain.mutant import LOG_VARIABLE, SWITCH_VARIABLE
from palm.mutants import seed_faults, seeding, seeds

GCC = Variant("gcc", "project")
CLANG = Variant("clang", "clang")


def seed(bench, files, *, flags=(), changed_lines=()):
    project = make_project(bench, files, flags=flags)
    scanner = Scanner(bench, project)
    functions = {
        entry["id"]: Function(
            id=entry["id"],
            name=entry["id"],
            signature="",
            path=entry["path"],
            first_line=1,
            last_line=1000,
            unit=unit.id,
            cause="edited",
            changed_lines=changed_lines,
        )
        for unit in project.units
        for entry in scanner.section(unit, "mutants")
    }
    subject = Subject(target="lib", functions=tuple(functions.values()), api=Api())
    return project, subject, seed_faults(bench, scanner, project, subject)


def edits(faults):
    return {(mutant.original, mutant.replacement) for mutant in faults.mutants}


@pytest.fixture
def no_second_try(monkeypatch):
    """A fault that does not compile costs the whole file, so that it cannot go unseen."""
    monkeypatch.setattr(seeding, "PRECISE_ROUNDS", 0)


SCORE = """\
    static long score(int a, int b) {
      long total = 1;  // running, with a ' in a comment
      const char *word = "a%d";
      for (int i = 0; i < 4; i++) {
        if (a > LIMIT && !(b & 1) /* even */
            || a == b) continue;
        total += i * a - 2 * -b;
        if (total >= 40) break;
        total ^= 0x10;
        ++total;
      }
      switch (b) {
        case 1: total = total * 3 + word[0]; break;
        default: total -= TWICE(a + 1) + 'c';
      }
      Mode mode = a < 0 ? Mode::slow : Mode::fast;
      bool flag = true;
      if (b) flag = false;
      total += std::min(a, b) + halve(a) + kStep + (int)(a * 1.5);
      return total + __LINE__ + static_cast<int>(mode) + flag;
    }
"""
SCORE_CONTEXT = """\
#include <algorithm>
#define LIMIT (1 + 2)
#define TWICE(x) ((x) + (x))
enum class Mode { slow, fast };
constexpr int kStep = 7;
extern "C" int halve(int);
"""
INPUTS = "for (int a = -3; a < 12; a++) for (int b = -2; b < 5; b++)"


@pytest.mark.parametrize("variant", [GCC, CLANG], ids=["gcc", "clang"])
def test_each_switch_behaves_as_the_diff_that_is_shown_for_it(bench, variant, no_second_try):
    source = SCORE_CONTEXT + textwrap.dedent(SCORE)
    project, subject, faults = seed(bench, {"include/score.h": source, "a.cpp": '#include "score.h"'})
    lines, context = source.split("\n"), SCORE_CONTEXT.count("\n")
    copies, calls = [], []
    for mutant in (None, *faults.mutants):
        number, edited = mutant.number if mutant else 0, list(lines)
        if mutant:
            span = slice(mutant.line - 1, mutant.line + mutant.before.count("\n"))
            assert "\n".join(lines[span]) == mutant.before
            padding = "\n" * (mutant.before.count("\n") - mutant.after.count("\n"))
            edited[span] = [mutant.after + padding]
        copies.append(f"namespace edit{number} {{\n#line {context + 1}\n" + "\n".join(edited[context:]) + "}")
        calls.append(f"compare({number}, edit{number}::score);")
    program = f"""#define PALM_EXTERNAL_MUTANT_SWITCH
        #include <stdio.h>
        #include "score.h"
        int chosen;
        extern "C" bool palm_mutant(int number) {{ return number == chosen; }}
        int halve(int value) {{ return value / 2; }}
        {chr(10).join(copies)}
        void compare(int number, long (*edited)(int, int)) {{
          int unlike_diff = 0, unlike_original = 0;
          chosen = number;
          {INPUTS} unlike_diff += score(a, b) != edited(a, b), unlike_original += score(a, b) != edit0::score(a, b);
          printf("%d %d %d\\n", number, unlike_diff, unlike_original);
        }}
        int main() {{ {" ".join(calls)} }}"""

    built = build_program(bench, Builder(bench, project), subject, variant, program, faults.overlay)
    rows = [[int(word) for word in line.split()] for line in run_program(bench, built).text.splitlines()]

    assert len(rows) == len(faults.mutants) + 1 > 70
    assert [number for number, unlike_diff, _ in rows if unlike_diff] == []
    assert sum(unlike_original > 0 for *_, unlike_original in rows) >= 0.9 * len(rows)
    assert edits(faults) >= {
        ("a > LIMIT", "a >= LIMIT"),
        ("LIMIT", "LIMIT + 1"),
        ("a > LIMIT && !(b & 1)", "a > LIMIT"),
        ("a + 1", "a - 1"),
        ("continue", "break"),
        ("break", ""),
        ("0x10", "0x11"),
        ("'c'", "'d'"),
        ('"a%d"', '"X%d"'),
        ("Mode::slow", "Mode::fast"),
        ("true", "false"),
        ("std::min(a, b)", "std::max(a, b)"),
        ("halve(a)", "a"),
        ("kStep", "(kStep + 1)"),
        ("++total", "--total"),
        ("total ^= 0x10", ""),
    }


def test_default_switch_logs_what_is_reached_and_keeps_errno_in_c89(bench, no_second_try):
    source = b"\xef\xbb\xbfint sign(int n) {\r\n  if (n < 0) /* caf\xe9 */\r\n    return -1;\r\n  return 1;\r\n}\r\n"
    project, subject, faults = seed(bench, {"é.c": source}, flags=("-std=c89",))
    text = (
        '#include <errno.h>\nextern "C" int sign(int);\nint main() { errno = 0; sign(0); return sign(0) + 10 + errno; }'
    )
    program = build_program(bench, Builder(bench, project), subject, GCC, text, faults.overlay)
    boundary = next(mutant for mutant in faults.mutants if mutant.operator == "boundary")
    log = bench.workspace.scratch("logs") / "reached"

    assert run_program(bench, program, {LOG_VARIABLE: str(log)}, [log.parent]).status == 11
    assert sorted(map(int, log.read_text().split())) == [mutant.number for mutant in faults.mutants if mutant.line != 3]
    assert run_program(bench, program, {SWITCH_VARIABLE: str(boundary.number), LOG_VARIABLE: "missing/log"}).status == 9
    assert (boundary.line, boundary.after) == (2, "  if (n <= 0) /* caf\ufffd */")


def test_a_returned_condition_has_a_fault_for_each_answer(bench, no_second_try):
    files = {"a.c": "int less(int a, int b) { return a < b; }", "b.cpp": "bool both(bool a, bool b) { return a && b; }"}
    *_, faults = seed(bench, files)
    assert edits(faults) >= {
        *(("return a < b", f"return {answer}") for answer in "01"),
        *(("return a && b", f"return {answer}") for answer in ("true", "false")),
    }


def test_a_macros_argument_keeps_its_value_where_the_macro_also_tests_it(bench, no_second_try):
    source = """#define ADD(sum, n) if (n) sum_up(&(sum), n)
        static void sum_up(int *sum, int n) { *sum += n; }
        int twice(int n) { int sum = n; ADD(sum, n); return sum; }"""
    project, subject, faults = seed(bench, {"a.c": source})
    program = 'extern "C" int twice(int);\n#include <stdio.h>\nint main() { printf("%d", twice(21)); }'

    built = build_program(bench, Builder(bench, project), subject, GCC, program, faults.overlay)

    assert faults.mutants
    assert run_program(bench, built).text == "42"


TEMPLATES = """\
#pragma once
#include <cassert>
#include <memory>
#include <string>
#include <vector>
#define NAME_OF(x) #x
#define SQUARE(x) x * x
struct Pair { unsigned char small; double real; static const int kNoStorage = 4; };
constexpr int twice(int n) { return n < 0 ? 0 : n * 2; }
static_assert(twice(2) == 4, "");
template <class T> T first_above(const std::vector<T>& all, T limit) {
  T none = 0;
  for (const T& item : all) if (limit < item && item != 0) return item;
  return none;
}
template <class T> bool before(const T& a, const T& b) { return a + b < b; }
inline std::unique_ptr<int> boxed(int n) { std::unique_ptr<int> box(new int(n)); if (box) return box; return 0; }
inline std::string label(const std::string& name, int n) {
  assert(n > 1001);
  const int size = 1002;
  static int once = 1003;
  char buffer[size + 1004] = "1005";
  Pair pair{106, 1007};
  int* nothing = 0;
  switch (n) { case 1008: return NAME_OF(n + 1009); }
  if (sizeof(n + 1010) > SQUARE(n + 1011)) throw std::string("1012");
  int low = n < pair.small ? n : pair.small;
  auto add = [n](int m) { return m + n + Pair::kNoStorage; };
  return name.front() == buffer[add(low) + once] && !nothing ? name + "!" : name;
}
"""


@pytest.mark.parametrize("standard", ["c++11", "c++20"])
def test_constants_templates_and_assertions_still_compile_untouched(bench, standard, no_second_try):
    files = {"include/all.h": TEMPLATES, "a.cpp": '#include "all.h"'}
    project, subject, faults = seed(bench, files, flags=(f"-std={standard}",))
    later_instantiations = """#include "all.h"
        struct Word { Word operator+(Word) const { return {}; } bool operator<(Word) const { return false; } };
        int main() { return !first_above<const char*>({"a"}, nullptr) + before(Word{}, Word{}) + !boxed(1); }"""

    program = build_program(bench, Builder(bench, project), subject, GCC, later_instantiations, faults.overlay)

    assert run_program(bench, program).status == 0
    assert [text for text, _ in edits(faults) if re.fullmatch(r'(n [+>] )?"?10\d\d?"?', text)] == []
    assert ("n < pair.small", "n <= pair.small") not in edits(faults)
    assert edits(faults) >= {
        ("limit < item", "limit <= item"),
        ("n * 2", "n + 2"),
        ("name.front()", "name.back()"),
        ('name + "!"', '"!" + name'),
        ("Pair::kNoStorage", "(Pair::kNoStorage + 1)"),
    }


def test_only_the_faults_on_a_line_that_does_not_compile_are_taken_back(bench):
    source = """#define ONLY_CONSTANT(x) sizeof(struct { int bits : (x); }) + (x)
        int width(int n) {
          if (n > 5) return 0;
          return ONLY_CONSTANT(3);
        }"""

    _, _, faults = seed(bench, {"a.c": source})

    assert {mutant.line for mutant in faults.mutants} == {3}
    assert bench.progress.warnings == []


def test_changed_lines_get_their_faults_first(bench, monkeypatch):
    monkeypatch.setattr(seeds, "PER_FUNCTION", 8)
    source = "int f(int n) {\n" + "".join(f"  n = n * {factor};\n" for factor in range(2, 12)) + "  return n;\n}"

    _, _, faults = seed(bench, {"a.c": source}, changed_lines=(9,))

    lines = [mutant.line for mutant in faults.mutants]
    assert (len(lines), lines.count(9), len(set(lines))) == (8, 4, 5)
