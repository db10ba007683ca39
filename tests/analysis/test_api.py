import subprocess

import pytest

from scopes import analysed

C_LIBRARY = {
    "codec.h": """\
#pragma once
#include <stdbool.h>
#include <stdio.h>
#define CODEC_STRICT 1
#define CODEC_TRIM (1 << 1)
#define CODEC_FAST 9
#define CODEC_LIMIT 40
enum { CODEC_OK, CODEC_FULL };
typedef struct codec codec_t;
typedef struct { struct range { int low, high; } range; unsigned on : 1; } options;
typedef enum { RED, BLUE } colour;
struct size { int bytes; };
/* Makes a codec. */
codec_t *codec_new(int flags, const options *settings);
int codec_put(codec_t *codec, const char *text, int level);
bool codec_key(const unsigned char key[16], colour shade, FILE *log, int (*each)(struct range *, void *));
int size(struct size *size);
int board_read(void);
""",
    "raw.h": "int raw_sum(const int values[static 2]);\n",
    "late.h": '#ifdef __cplusplus\nextern "C"\n#endif\nint late(codec_t *codec);\n',
    "codec.c": """\
#include <assert.h>
#include <stdlib.h>
#include "codec.h"
#include "late.h"
#include "raw.h"
struct codec { int flags; };
int count(const char *text);
static int store(codec_t *codec, const char *text) {
    int status = CODEC_OK;
    if (count(text) > CODEC_LIMIT - 1 && (codec->flags & (CODEC_STRICT | CODEC_TRIM))) status = CODEC_FULL;
    return status;
}
static int orphan(struct size *size, _Bool twice) { return size->bytes << twice; }
codec_t *codec_new(int flags, const options *settings) {
    assert(settings != NULL);
    codec_t *codec = malloc(sizeof *codec);
    codec->flags = flags;
    return codec;
}
int codec_put(codec_t *codec, const char *text, int level) { return store(codec, text); }
int raw_sum(const int values[static 2]) { return values[0] + *(volatile int *)0x4000; }
""",
    "count.c": "int count(const char *text) { int n = 0; if (text) while (*text++ != 'x') n++; return n; }\n",
    "tests/check.c": '#include "../codec.h"\nint main(void) { return codec_put(0, "ab" "c", CODEC_FAST); }\n',
}

CXX_LIBRARY = {
    "shop.hpp": """\
#pragma once
#include <array>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>
namespace shop { inline namespace v2 {
struct Empty : std::runtime_error { using runtime_error::runtime_error; };
class Till {
 public:
  virtual ~Till() = default;
  int ring(int cents) { return charge(cents); }
 private:
  virtual int charge(int cents) = 0;
};
class Cart {
 public:
  enum class Size : unsigned char { Small, Large = 200 };
  explicit Cart(Size size = Size::Small);
  Cart(double) = delete;
  int add(const std::string& name, std::array<int, 3> sizes) const;
  explicit operator bool() const noexcept { return true; }
  friend bool operator==(const Cart&, const Cart&) { return true; }
 private:
  int forgotten() const { return 5; }
  int used() const { return 6; }
  std::vector<std::unique_ptr<int>> items_;
};
struct Note { std::string text = "none"; };
template <class T> T larger(T a, T b) { return a < b ? b : a; }
template <class Char> bool blank(const Char* text) { return !*text; }
template <class Range> int total(const Range& range) { int sum = 0; for (int v : range) sum += v; return sum; }
template <class T, int N> struct Ring {
  T first() const { return items[0]; }
  auto broken() { return items[0].size(); }
  T items[N];
};
std::unique_ptr<Till> open_till();
}}
""",
    "shop.cpp": """\
#include "shop.hpp"
namespace {
struct Cash : shop::Till { int charge(int cents) override { return shop::larger<long>(cents, 1); } };
int stray(std::string text) { return text.size(); }
}
shop::Cart::Cart(Size) {}
int shop::Cart::add(const std::string& name, std::array<int, 3>) const {
  if (name == "gift") throw Empty("no");
  return used() * 1.5;
}
std::unique_ptr<shop::Till> shop::v2::open_till() { return std::make_unique<Cash>(); }
""",
}


@pytest.fixture(scope="module")
def c(make_repository):
    with analysed(make_repository(C_LIBRARY), all=True) as run:
        yield run


@pytest.fixture(scope="module")
def cxx(make_repository):
    with analysed(make_repository(CXX_LIBRARY), all=True) as run:
        yield run


def named(items, name):
    (found,) = (item for item in items if item.name == name)
    return found


def body(run, name):
    function = named(run.scope.functions, name)
    return next(each for each in run.subject.api.bodies if each.id == function.id)


def names(items):
    return [item.name for item in items]


def assert_compiles(run, text, *flags, compiler="g++", language="c++"):
    command = [compiler, f"-I{run.head.root}", *flags, "-fsyntax-only", f"-x{language}", "-"]
    done = subprocess.run(command, input=text, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr


def test_c_types_are_spelled_as_cxx_reads_them(c):
    function = named(c.subject.api.callables, "codec_key")
    types = [parameter.type for parameter in function.parameters]
    assert [each.spelling for each in (function.result, *types)] == [
        "bool", "const unsigned char *", "colour", "FILE *", "int (*)(struct options::range *, void *)",
    ]  # fmt: skip
    assert (types[0].length, types[1].kind, types[2].element.canonical) == (16, "enum", "FILE")
    assert named(c.subject.api.callables, "size").parameters[0].type.spelling == "struct size *"
    checks = "".join(
        f"static_assert(std::is_same<{each.type.spelling}, {each.type.canonical}>::value);\n"
        for function in c.subject.api.callables
        for each in function.parameters
    )
    assert_compiles(c, '#include <type_traits>\n#include "codec.h"\n' + checks)


def test_a_structure_defined_only_in_a_source_is_opaque(c):
    records = c.subject.api.records
    assert not named(records, "codec").complete
    assert [(each.name, each.bit_width) for each in named(records, "options").fields] == [("range", None), ("on", 1)]


def test_facts_follow_a_parameter_into_other_units_but_not_into_assertions(c):
    codec, text, _ = named(c.subject.api.callables, "codec_put").parameters
    assert (text.null_checked, text.indexed, codec.null_checked, codec.indexed) == (True, True, False, False)
    assert not named(c.subject.api.callables, "codec_new").parameters[1].null_checked


def test_constants_come_from_masks_results_and_the_projects_tests(c):
    flags = named(c.subject.api.callables, "codec_new").parameters[0]
    assert (names(flags.constants), flags.is_flag_set) == (["CODEC_STRICT", "CODEC_TRIM"], True)
    assert names(named(c.subject.api.callables, "codec_put").parameters[2].constants) == ["CODEC_FAST"]
    assert names(body(c, "codec_put").returned_constants) == ["CODEC_OK", "CODEC_FULL"]
    assert {39, 40} <= set(body(c, "store").integers)
    assert ord("x") in body(c, "count").integers
    assert c.subject.api.example_strings == ("abc",)


def test_c_headers_are_checked_as_cxx(c):
    headers = {header.path: header for header in c.subject.api.headers}
    assert (headers["codec.h"].valid_cxx, headers["codec.h"].needs_extern_c) == (True, True)
    assert not headers["raw.h"].valid_cxx
    assert headers["late.h"].valid_cxx
    assert headers["late.h"].prerequisites == ('"codec.h"',)


def test_a_header_that_holds_a_sources_definitions_is_not_included_unless_a_macro_guards_them(make_repository):
    files = {
        "sum-inl.h": "int sum(int a, int b) { return a + b; }\n",
        "half.h": "int half(int a);\n#ifdef HALF_BODY\nint half(int a) { return a / 2; }\n#endif\n",
        "both.cpp": '#include "sum-inl.h"\n#define HALF_BODY\n#include "half.h"\n',
    }
    with analysed(make_repository(files), all=True) as run:
        assert {header.path: header.valid_cxx for header in run.subject.api.headers} == {
            "sum-inl.h": False,
            "half.h": True,
        }


def test_undefined_and_headerless_functions_are_callable(c):
    callables = c.subject.api.callables
    assert (named(callables, "board_read").symbol, named(callables, "count").header) == ("board_read", None)
    assert named(callables, "codec_new").comment.strip() == "Makes a codec."
    assert (body(c, "raw_sum").touches_hardware, body(c, "store").touches_hardware) == (True, False)


def test_only_a_static_function_without_a_public_caller_gets_a_wrapper(c):
    (shim,) = c.subject.shims
    assert named(c.subject.api.callables, "exposed_orphan").header is None
    assert not {"store", "orphan"} & set(names(c.subject.api.callables))
    assert_compiles(c, '#include "codec.c"\n' + shim.text, compiler="gcc", language="c")


@pytest.mark.parametrize(("mode", "wrapped", "unreached"), [("always", 2, 0), ("never", 0, 1)])
def test_white_box_access_can_be_forced_or_forbidden(make_repository, mode, wrapped, unreached):
    source = "static int a(void) { return 1; }\nstatic int b(void) { return 2; }\nint c(void) { return a(); }\n"
    with analysed(make_repository({"a.c": source}), all=True, white_box=mode) as run:
        assert (len(run.subject.shims), len(run.scope.unreached)) == (wrapped, unreached)


def test_members_are_described(cxx):
    callables = cxx.subject.api.callables
    constructor = named(callables, "shop::Cart")
    assert (constructor.kind, constructor.explicit, constructor.parameters[0].has_default) == (
        "constructor",
        True,
        True,
    )
    assert (named(callables, "shop::Till::charge").access, named(callables, "shop::Till::charge").pure) == (
        "private",
        True,
    )
    assert named(callables, "shop::Cart::operator bool").noexcept
    assert named(callables, "shop::Note").inline
    assert {"operator==", "shop::Empty"} <= set(names(callables))
    assert "shop::Cart::used" not in names(callables)


def test_standard_types_have_a_template_and_no_record(cxx):
    text, sizes = (each.type for each in named(cxx.subject.api.callables, "shop::Cart::add").parameters)
    assert (text.spelling, text.element.template, text.element.const) == (
        "const std::string &",
        "std::basic_string",
        True,
    )
    assert (sizes.canonical, sizes.length, sizes.arguments[0].kind) == ("std::array<int, 3>", 3, "integer")
    records = cxx.subject.api.records
    assert not [name for name in names(records) if name.startswith("std::")]
    assert named(records, "shop::Empty").bases == ("std::runtime_error", "std::exception")
    assert (named(records, "shop::Cart").copyable, named(records, "shop::Note").copyable) == (False, True)
    assert named(cxx.subject.api.enumerations, "shop::Cart::Size").constants[1].value == 200


def test_templates_appear_as_used_or_else_plain(cxx):
    written = {each.name + each.template_arguments for each in cxx.subject.api.callables}
    assert {"shop::larger<long>", "shop::blank<char>", "shop::total<std::vector<int>>"} <= written
    assert {name for name in written if "Ring" in name} == {"shop::Ring<int, 4>", "shop::Ring<int, 4>::first"}
    assert "shop::larger<int>" not in written
    assert named(cxx.subject.api.callables, "shop::larger").id == named(cxx.scope.functions, "shop::larger").id


def test_bodies_know_overriders_literals_and_exceptions(cxx):
    assert named(cxx.scope.functions, "Cash::charge").id in body(cxx, "shop::Till::ring").callees
    add = body(cxx, "shop::Cart::add")
    assert (add.strings, add.reals, add.thrown) == (("gift", "no"), (1.5,), ("shop::Empty",))


def test_hidden_cxx_functions_without_a_caller_are_exposed(cxx):
    (shim,) = cxx.subject.shims
    assert named(cxx.subject.api.callables, "shop::Cart::forgotten").access == "public"
    text = '#include "shop.cpp"\n' + shim.text + 'int sum = shop::Cart().forgotten() + exposed_stray("a");'
    assert_compiles(cxx, text, *cxx.subject.extra_test_flags)


def test_a_header_whose_inline_members_lie_elsewhere_needs_the_umbrella_first(make_repository):
    files = {
        "include/node.hpp": "#pragma once\nstruct Node { int size() const; bool empty() const { return !size(); } };\n",
        "include/node_impl.hpp": '#pragma once\n#include "node.hpp"\ninline int Node::size() const { return 0; }\n',
        "include/all.hpp": '#include "node.hpp"\n#include "node_impl.hpp"\n',
    }
    with analysed(make_repository(files), all=True) as run:
        needs = {header.spelling: header.prerequisites for header in run.subject.api.headers}
        assert needs == {"node.hpp": ('"all.hpp"',), "node_impl.hpp": (), "all.hpp": ()}
