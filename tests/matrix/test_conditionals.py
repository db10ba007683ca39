from palm.matrix.auto import options_behind
from palm.matrix.conditionals import guarding_macros, telling_condition

SOURCE = """#if defined(OUTER) /* not COMMENT */
#  ifdef EARLIER
#  endif
int f() {
#  if LEVEL > 1 && \\
      SECOND
#  elif OTHER
#  endif
}
#endif
#ifdef LATER
#endif
"""


def test_macros_around_and_inside_a_function_guard_it():
    assert guarding_macros(SOURCE, [range(4, 10)]) == ["LEVEL", "SECOND", "OTHER", "OUTER"]


def test_a_condition_holds_here_and_not_there():
    assert telling_condition(["SAME", "A"], {"SAME": "1", "A": ""}, {"SAME": "1"}) == "defined(A)"
    assert telling_condition(["A"], {}, {"A": "1"}) == "!defined(A)"
    assert telling_condition(["A"], {"A": "0"}, {"A": "1"}) == "A == 0"
    assert telling_condition(["A"], {"A": "1", "B": "1"}, {"A": "1"}) is None


def test_options_are_found_by_name_by_line_and_by_block():
    cmake = """option(SAME "" OFF)
        option(BY_BLOCK "" OFF)
        set(BY_LINE OFF CACHE BOOL "")
        option(UNRELATED "" OFF)
        if(BY_BLOCK)
          add_definitions(-DINNER=1)
        endif()
        if(UNRELATED)
          # INNER
        endif()
        target_compile_definitions(x PRIVATE $<$<BOOL:${BY_LINE}>:LINED>)"""
    meson = [
        "option('zlib', type: 'boolean')\noption('x', type: 'boolean')",
        "if get_option('zlib')\n a += '-DZ'\nendif",
    ]

    assert options_behind({"SAME", "INNER", "LINED"}, "cmake", [cmake]) == ["SAME", "BY_BLOCK", "BY_LINE"]
    assert options_behind({"Z"}, "meson", meson) == ["zlib"]
