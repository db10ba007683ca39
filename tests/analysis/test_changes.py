import pytest

from palm.domain.errors import InputError, ProjectError
from scopes import analysed, edited

OVEN = {
    "oven.h": """\
#pragma once
#define MAX_HEAT 250
#define SAFE_HEAT (MAX_HEAT - 30)
#define GETTER(name, value) int name() { return value; }
enum Mode { Bake, Grill, ModeCount };
constexpr int kRacks = 2;
constexpr int kTrays = kRacks * 2;
using Minutes = int;
inline int celsius(int f) { return (f - 32) * 5 / 9; }
inline int kelvin(int f) { return celsius(f) + 273; }
class Oven {
 public:
  Oven() {}
  int heat() const { return clamp(heat_); }
 private:
  int clamp(int v) const { return v < 0 ? 0 : v; }
  int heat_ = 20;
};
int scale(int);
int scale(double);
int is_safe(int heat);
""",
    "oven.cpp": """\
#include "oven.h"
GETTER(door_count, 1)
GETTER(fan_count, 2)
int scale(int v) { return v * 2; }
int scale(double v) { return int(v) * 3; }
int is_safe(int heat) {
  if (heat < 0)
    return -1;
#ifdef _WIN32
  heat += 1;
#endif
  return heat <= SAFE_HEAT;
}
int twice(int v) { return scale(v); }
int trays() { return kTrays; }
int is_mode(int v) { return v < ModeCount; }
int is_grill(Mode mode) { return mode == Grill; }
long wait(Minutes m) { return m; }
""",
    "probe.cpp": '#include "oven.h"\nint far(int f) { return kelvin(f); }\nint near(int f) { return celsius(f); }\n',
}
USES = "uses_change"


@pytest.mark.parametrize(
    ("replacements", "expected"),
    [
        ([("oven.cpp", "  if (heat < 0)\n    return -1;", "  if(heat<0) return -1; // cold")], {}),
        ([("oven.cpp", "  if (heat < 0)\n    return -1;\n", "")], {"is_safe": "edited"}),
        ([("oven.cpp", "int twice(int v) { return scale(v); }\n", "")], {}),
        ([("oven.cpp", "twice(int v)", "twice(short v)")], {"twice": "edited"}),
        ([("oven.cpp", "fan_count, 2", "fan_count, 3")], {"fan_count": "edited"}),
        ([("oven.h", "return value;", "return value + 1;")], {"door_count": USES, "fan_count": USES}),
        ([("oven.h", "250", "300")], {"is_safe": USES}),
        ([("oven.h", "kRacks = 2", "kRacks = 3")], {"trays": USES}),
        ([("oven.h", "Bake, Grill", "Bake, Steam, Grill")], {"is_mode": USES}),
        ([("oven.h", "Minutes = int", "Minutes = short")], {"wait": USES}),
        ([("oven.h", "int is_safe(int heat);", "int is_safe(int degrees = 0);")], {}),
        ([("oven.h", "v < 0 ? 0", "v < 5 ? 5"), ("oven.h", "= 20;", "= 20, on_ = 0;")], {"Oven::clamp": "edited"}),
        ([("oven.h", "* 5 / 9", "* 10 / 18")], {"celsius": "edited", "kelvin": USES, "near": USES, "far": USES}),
        (
            [
                ("oven.cpp", "int trays() { return kTrays; }\n", ""),
                ("probe.cpp", "int far", "int trays() { return kTrays; }\nint fresh() { return 1; }\nint far"),
            ],
            {"fresh": "added"},
        ),
    ],
    ids=[
        "layout", "deleted lines", "deleted function", "signature", "macro's argument", "defining macro",
        "nested macro", "derived constant", "renumbered enumerator", "typedef", "prototype",
        "private method and new field", "inline function", "moved function",
    ],
)  # fmt: skip
def test_an_edit_marks_exactly_the_functions_that_it_affects(make_repository, replacements, expected):
    with analysed(make_repository(OVEN, edited(OVEN, *replacements))) as run:
        assert run.causes == expected


@pytest.mark.parametrize("configure_base", [True, False])
def test_one_overload_changes_without_its_caller(make_repository, configure_base):
    head = edited(OVEN, ("oven.cpp", "v * 2", "v * 4"), ("oven.cpp", "int trays() { return kTrays; }\n", ""))
    with analysed(make_repository(OVEN, head), configure_base=configure_base) as run:
        assert [(each.signature, each.changed_lines) for each in run.scope.functions] == [("int scale(int v)", (4,))]


def test_the_limit_keeps_the_nearest_users_and_says_so(make_repository):
    with analysed(make_repository(OVEN, edited(OVEN, ("oven.h", "- 32", "- 30"))), max_dependents=2) as run:
        assert list(run.causes) == ["celsius", "kelvin", "near"]
        assert "--max-dependents" in run.warnings[0]


TWO_FORMS = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.15)
project(scale CXX)
add_library(scale src/scale.cpp)
target_include_directories(scale PUBLIC include)
add_library(scale_headers INTERFACE)
target_include_directories(scale_headers INTERFACE include)
target_compile_definitions(scale_headers INTERFACE SCALE_HEADERS_ONLY)
""",
    "include/scale.h": """\
#pragma once
int twice(int v);
int four_times(int v);
#ifdef SCALE_HEADERS_ONLY
#define SCALE_FUNCTION inline
#include "scale-inl.h"
#endif
""",
    "include/scale-inl.h": """\
inline int times(int v, int n) { return v * n; }
SCALE_FUNCTION int twice(int v) { return times(v, 2); }
SCALE_FUNCTION int four_times(int v) { return twice(twice(v)); }
""",
    "include/extra.h": '#pragma once\n#include "scale.h"\n',
    "src/scale.cpp": '#include "scale.h"\n#define SCALE_FUNCTION\n#include "scale-inl.h"\n',
}


def test_a_library_that_is_also_offered_as_headers_is_tested_in_one_form(make_repository):
    head = edited(TWO_FORMS, ("include/scale-inl.h", "v * n", "v + n"))
    with analysed(make_repository(TWO_FORMS, head)) as run:
        assert run.causes == {"times": "edited", "twice": USES, "four_times": USES}
        assert run.subject.target == "scale"


def test_lines_that_are_switched_off_are_reported_and_mark_nothing(make_repository):
    with analysed(make_repository(OVEN, edited(OVEN, ("oven.cpp", "heat += 1", "heat += 2")))) as run:
        assert run.causes == {}
        assert run.warnings == ["oven.cpp:10 gets no tests: this configuration does not compile it."]


def test_a_static_function_keeps_its_id_on_the_base_across_a_rename_and_new_line_ends(make_repository):
    text = "/* Maße */\n" + "".join(f"static int f{n}(void) {{ return {n}; }}\n" for n in range(9))
    text += "int sum(void) { return f1() + f8(); }\n"
    saved = b"\xef\xbb\xbf" + ("\n" + text.replace("return 8", "return 80")).encode()
    for head in (saved, saved.replace(b"\n", b"\r\n")):
        with analysed(make_repository({"old.c": text}, {"old.c": None, "größe neu.c": head})) as run:
            (function,) = run.scope.functions
            assert (function.name, function.path, function.changed_lines) == ("f8", "größe neu.c", (11,))
            if head == saved:
                (earlier,) = run.subject_on_base().functions
                assert (earlier.id, earlier.path, earlier.first_line) == (function.id, "old.c", 10)


FOREIGN = {
    "main.c": "int own(void) { return 1; }\n",
    "tests/check.c": "int check(void) { return 1; }\n",
    "third_party/zip.c": "int zip(void) { return 1; }\n",
    "table.c": "/* Generated by mktable. Do not edit. */\nint table(void) { return 1; }\n",
    "legacy/old.c": "int old(void) { return 1; }\n",
}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"own", "old"}),
        ({"include": ["third_party/"], "exclude": ["legacy/**"]}, {"own", "zip"}),
        ({"files": ["legacy/*.c"]}, {"old"}),
    ],
)
def test_only_the_products_own_code_is_in_scope(make_repository, options, expected):
    head = {path: text.replace("1", "2") for path, text in FOREIGN.items()}
    with analysed(make_repository(FOREIGN, head), **options) as run:
        assert set(run.causes) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"classes": ["Oven"]}, {"Oven::Oven", "Oven::heat", "Oven::clamp"}),
        ({"classes": ["Oven"], "functions": ["heat"]}, {"Oven::heat"}),
        ({"all": True, "files": ["./probe.cpp"]}, {"far", "near"}),
    ],
)
def test_functions_can_be_named(make_repository, options, expected):
    with analysed(make_repository(OVEN), **options) as run:
        assert run.causes == dict.fromkeys(expected, "requested")


@pytest.mark.parametrize("options", [{"functions": ["bake"]}, {"files": ["*.cc"]}])
def test_a_name_that_matches_nothing_is_an_error(make_repository, options):
    with pytest.raises(InputError, match="matches"), analysed(make_repository(OVEN), **options):
        pass


def test_a_file_that_does_not_parse_ends_the_run_only_if_it_is_alone(make_repository):
    base = {"a.c": "int a(void) { return 1; }\n", "b.c": "int b(void) { return 1; }\n"}
    broken = {"a.c": "int a(void) { return missing; }\n"}
    with analysed(make_repository(base, broken | {"b.c": "int b(void) { return 2; }\n"})) as run:
        assert run.causes == {"b": "edited"}
        assert "a.c does not parse (a.c:1:22: error: use of undeclared identifier 'missing')" in run.warnings[0]
    with pytest.raises(ProjectError, match=r"a\.c does not parse"), analysed(make_repository(base, broken)):
        pass


def test_a_newer_llvm_is_suggested_for_new_syntax_and_not_for_a_missing_file(make_repository):
    files = {
        "box.cpp": "struct Box { int side; int area(this const Box &self) { return self.side; } };\n",
        "lid.hpp": "struct Lid { int side; int area(this const Lid &self) { return self.side; } };\n",
        "lost.c": '#include "lost.h"\nint lost(void) { return 1; }\n',
        "old.c": "int old(void) { return 1; }\n",
    }
    with analysed(make_repository(files), all=True) as run:
        suggested = {text.split()[0]: "llvm_version: 22" in text for text in run.warnings}
    assert suggested == {"box.cpp": True, "lid.hpp": True, "lost.c": False}


def test_a_header_that_nothing_includes_is_seen_through_a_probe(make_repository):
    base = {"include/mid.hpp": "template <class T> T mid(T a, T b) { return (a + b) / 2; }\n"}
    with analysed(make_repository(base, edited(base, ("include/mid.hpp", "(a + b)", "a + (b - a)")))) as run:
        assert run.causes == {"mid": "edited"}
        assert [each.name + each.template_arguments for each in run.subject.api.callables] == ["mid<int>"]
        assert [each.name for each in run.subject_on_base().functions] == ["mid"]


def test_a_second_run_sees_an_edited_header(make_repository):
    repository = make_repository({"a.h": "#define N 1\n", "a.c": '#include "a.h"\nint a(void) { return N; }\n'})
    for value in (7, 8):
        repository.write({"a.h": f"#define N {value}\n"})
        with analysed(repository, all=True) as run:
            assert run.subject.api.bodies[0].integers == (value,)


@pytest.mark.slow
def test_subjects_prefer_libraries_and_fold_into_the_one_that_links_the_rest(make_repository):
    base = {name + ".c": f"int {name}(void) {{ return 1; }}\n" for name in ("core", "utils", "alone", "unused")}
    base["app.c"] = "int main(void) { return 1; }\n"
    head = {path: text.replace("1", "2") for path, text in base.items()}
    base["CMakeLists.txt"] = """cmake_minimum_required(VERSION 3.16)
project(p C)
add_executable(app app.c alone.c)
add_library(core core.c)
add_library(utils utils.c)
add_library(alone alone.c)
target_link_libraries(utils PUBLIC core)
"""
    with analysed(make_repository(base, head)) as run:
        groups = {each.target: {function.name for function in each.functions} for each in run.scope.subjects}
        assert groups == {"utils": {"core", "utils"}, "alone": {"alone"}}
        assert "main" in run.causes
        assert run.warnings == ["unused.c gets no tests: this configuration does not compile it."]
