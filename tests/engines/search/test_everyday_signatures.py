import pytest

from searches import run_strictly, searched

C_HEADER = """
#pragma once
#include <stddef.h>
#include <stdint.h>
typedef struct { uint32_t words[2]; } digest;
typedef struct { int x; } point;
typedef struct { uint8_t address[6]; } port;
typedef struct box box;
typedef struct { unsigned ready : 1, mode : 3; } control;
"""
C_FUNCTIONS = """
void digest_seed(digest *sum, unsigned char seed) { sum->words[1] = seed + 5u; }
int control_mode(control state) { return state.ready ? state.mode : -1; }
int copy_of(const char *text, char **out) { *out = strdup(text); return 0; }
char *copied(const char *text) { return strdup(text); }
point *point_at(short x) { point *made = malloc(sizeof *made); made->x = x; return made; }
void port_broadcast(port *link) { link->address[5] = 0xff; }
uint8_t *packed(unsigned char tag, size_t *size) { *size = 2; return memset(malloc(2), tag, 2); }
void unpack(const char *text, uint8_t **out, size_t *size) { *size = strlen(text); *out = (void *)strdup(text); }
void scale(double *cells, size_t rows, size_t cols) { for (size_t at = 0; at < rows * cols; ++at) cells[at] *= 2; }
box *box_new(void) { return calloc(1, sizeof(void *)); }
void box_free(box *holder) { free(holder); }
void box_put(box *holder, void *value) { *(void **)holder = value; }
void *box_get(const box *holder) { return *(void *const *)holder; }
long leading_number(const char *text, char **end) { return strtol(text, end, 10) % 100; }
int skip_word(const char **cursor) { int n = 0; for (; **cursor > ' '; ++*cursor) ++n; return n; }
size_t wide_length(const wchar_t *text) { size_t n = 0; while (text[n]) ++n; return n; }
"""
CXX_HEADER = """
#pragma once
#include <chrono>
#include <cstddef>
#include <map>
#include <memory>
#include <vector>
"""
CXX_FUNCTIONS = """
std::vector<std::byte> framed(std::vector<std::byte> payload) { payload.push_back(std::byte(10)); return payload; }
std::chrono::duration<double> halved(std::chrono::duration<double> span) { return span / 2; }
std::multimap<int, double> readings(unsigned char hour) { return {{hour, 1.5}, {hour, 2.5}}; }
std::size_t adopt(std::vector<std::unique_ptr<int>> items) { return items.size(); }
char *initial(char letter) { return new char[2]{letter, 0}; }
int ends(const short (&values)[3]) { return values[0] - values[2]; }
void reverse(short (&values)[2]) { std::swap(values[0], values[1]); }
"""


@pytest.fixture(scope="module")
def found(make_repository):
    def search(source, header, functions):
        prototypes = "".join(f"{line.partition(' {')[0]};\n" for line in functions.split("\n") if line)
        includes = '#include "kit.h"\n#include <stdlib.h>\n#include <string.h>\n'
        return searched(make_repository({"kit.h": header + prototypes, source: includes + functions}), all=True)

    return {"c": search("kit.c", C_HEADER, C_FUNCTIONS), "c++": search("kit.cpp", CXX_HEADER, CXX_FUNCTIONS)}


@pytest.mark.parametrize(
    ("language", "function", "expected"),
    [
        ("c", "digest_seed", "EXPECT_EQ(sum.words[1], "),
        ("c", "control_mode", "control_mode(control{1, "),
        ("c", "copy_of", 'EXPECT_STREQ(out, "abc");\nstd::free(out);'),
        ("c", "copied", "std::free("),
        ("c", "point_at", "std::free("),
        ("c++", "initial", "delete[] "),
        ("c", "port_broadcast", ", 255}"),
        ("c", "packed", "(std::vector<unsigned char>{0x02, 0x02})"),
        ("c", "unpack", 'EXPECT_EQ(std::string(reinterpret_cast<const char*>(out), 3), "abc");'),
        ("c", "box_get", "EXPECT_EQ(box_get(holder), &value);"),
        ("c", "leading_number", "EXPECT_STREQ(end, "),
        ("c", "skip_word", 'const char* cursor = "'),
        ("c", "wide_length", 'EXPECT_EQ(wide_length(L"abc"), 3u);'),
        ("c++", "framed", "std::byte{0x0a}}"),
        ("c++", "halved", "(2.5)).count(), 1.25, "),
        ("c++", "readings", "EXPECT_NEAR(result.begin()->second, 1.5, "),
        ("c++", "adopt", "adopt(std::move(items))"),
        ("c++", "ends", "const short values[] = {"),
        ("c++", "reverse", "EXPECT_EQ(values[0], 3);"),
    ],
)
def test_it_is_written_as_a_person_would(found, language, function, expected):
    assert expected in found[language].text(function)


@pytest.mark.parametrize("language", ["c", "c++"])
def test_all_pass_the_gate_and_build_without_a_warning(found, language, toolchain, tmp_path):
    assert not found[language].failures
    assert not found[language].proposal.findings
    assert "PASSED" in run_strictly(found[language], toolchain, tmp_path, "gcc", "-O2")
