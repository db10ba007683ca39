"""A C library of any size, with one target and one test of its own."""

from collections.abc import Collection

_CMAKE = """cmake_minimum_required(VERSION 3.16)
project(rates C)
add_library(rates {sources})
target_include_directories(rates PUBLIC include)
enable_testing()
add_executable(check_rates tests/check_rates.c)
target_link_libraries(check_rates rates)
add_test(NAME check_rates COMMAND check_rates)
"""
_FUNCTION = """
int rate_{number}(int amount, int level) {{
  if (amount < 0 || amount > {limit})
    return -1;
  if (level > 3)
    return {inner} + {number};
  return amount * 2;
}}
"""
_FILES_PER_MODULE = 10
FUNCTIONS_PER_FILE = 5


def library(files: int, edited: Collection[int] = ()) -> dict[str, str]:
    """Ten files share a header and call the first of them. The functions with an `edited` number get another limit."""
    texts = {}
    for file in range(files):
        module, first = file // _FILES_PER_MODULE, file - file % _FILES_PER_MODULE
        header, source = f"include/module_{module}.h", f"src/rates_{file}.c"
        inner = "amount" if file == first else f"rate_{first * FUNCTIONS_PER_FILE}(amount, 0)"
        texts.setdefault(header, "#pragma once\n")
        texts[source] = f'#include "module_{module}.h"\n'
        for number in range(file * FUNCTIONS_PER_FILE, (file + 1) * FUNCTIONS_PER_FILE):
            texts[header] += f"int rate_{number}(int amount, int level);\n"
            texts[source] += _FUNCTION.format(number=number, limit=500 if number in edited else 1000, inner=inner)
    texts["tests/check_rates.c"] = '#include "module_0.h"\nint main(void) { return rate_5(2, 1) != 4; }\n'
    texts["CMakeLists.txt"] = _CMAKE.format(sources="\n  ".join(path for path in texts if path.startswith("src/")))
    return texts
