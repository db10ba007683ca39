import re

import pytest

from searches import run_strictly, searched

HEADER = """
#pragma once
#include <stddef.h>
#include <stdio.h>

enum { TRIM_LEFT = 1, TRIM_RIGHT = 2 };
typedef struct queue queue_t;
struct reader { char *line; size_t used; };

struct hop { int weight; const struct hop *next; };

struct framing { int width, checked, tag; };
struct packing { struct framing frame; int level; unsigned spare[3]; };

int packed_size(const struct packing *utf8OptionsPtr);
int second_weight(const struct hop *first);
int fare(int age);
int parse_size(const char *text, long long *bytes);
size_t escape(const char *source, size_t source_size, char *target, size_t target_capacity);
char *shout(const char *text);
int is_magic(unsigned word);

queue_t *queue_new(void);
void queue_free(queue_t *queue);
int queue_push(queue_t *queue, int value);
int queue_sum(const queue_t *queue);

int reader_init(struct reader *reader);
void reader_destroy(struct reader *reader);
size_t reader_feed(struct reader *reader, char letter);

void each_word(const char *text, void (*on_word)(const char *, size_t, void *), void *context);
int first_byte(FILE *file);
long stamp(int step);
int sensor_read(void);
int is_hot(void);
int pin_level(void);
extern const int board_revision;
void board_log(const char *format, ...);
int announce(int code);
"""
SOURCE = """
#include "shop.h"
#include <stdlib.h>
#include <string.h>
#include <time.h>

int second_weight(const struct hop *first) { return first->next ? first->next->weight : -1; }

int packed_size(const struct packing *utf8OptionsPtr) { return utf8OptionsPtr->frame.checked ? 12 : 8; }

static int is_senior(int age) { return age >= 67; }
int fare(int age) { return is_senior(age) ? 120 : 340; }

int parse_size(const char *text, long long *bytes) {
    if (text[0] < '0' || text[0] > '9' || strcmp(text + 1, "KiB") != 0) return -1;
    *bytes = (text[0] - '0') * 1024;
    return 0;
}

size_t escape(const char *source, size_t source_size, char *target, size_t target_capacity) {
    size_t used = 0;
    for (size_t i = 0; i < source_size && used + 2 < target_capacity; i++) {
        if (source[i] == '$') target[used++] = '$';
        target[used++] = source[i];
    }
    return used;
}

char *shout(const char *text) {
    char *copy = malloc(strlen(text) + 2);
    return strcat(strcpy(copy, text), "!");
}

int is_magic(unsigned word) { return word == 0xcafef00du; }

struct queue { int values[2], count; };
queue_t *queue_new(void) { return calloc(1, sizeof(queue_t)); }
void queue_free(queue_t *queue) { free(queue); }
int queue_push(queue_t *queue, int value) {
    if (queue->count == 2 || value < 0 || value > 999) return -1;
    queue->values[queue->count++] = value;
    return 0;
}
int queue_sum(const queue_t *queue) { return queue->values[0] + queue->values[1]; }

int reader_init(struct reader *reader) { reader->line = calloc(1, 8); reader->used = 0; return 0; }
void reader_destroy(struct reader *reader) { free(reader->line); }
size_t reader_feed(struct reader *reader, char letter) {
    if (reader->used < 7) reader->line[reader->used++] = letter;
    return reader->used;
}

void each_word(const char *text, void (*on_word)(const char *, size_t, void *), void *context) {
    while (*text) {
        size_t length = strcspn(text, " ");
        if (length) on_word(text, length, context);
        text += length + (text[length] != 0);
    }
}

int first_byte(FILE *file) { return fgetc(file); }
long stamp(int step) { return step < 0 ? -1 : (long)time(NULL); }
int is_hot(void) { return sensor_read() > 80; }
int announce(int code) { board_log("code %d", code); return code > board_revision; }
int pin_level(void) { return *(volatile int *)0x40020010; }
"""


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository({"shop.h": HEADER, "shop.c": SOURCE}), all=True)


def test_a_handle_goes_to_its_own_free_function_even_where_free_leaks_less(make_repository):
    header = """
        typedef struct coder coder;
        coder *coder_new(int pooled);
        void coder_free(coder *self);
        int coder_is_pooled(const coder *self);
    """
    source = """
        #include "coder.h"
        #include <stdlib.h>
        struct coder { int pooled; };
        coder *coder_new(int pooled) { coder *made = malloc(sizeof *made); made->pooled = pooled; return made; }
        void coder_free(coder *self) { if (!self->pooled) free(self); }
        int coder_is_pooled(const coder *self) { return self->pooled != 0; }
    """
    result = searched(make_repository({"coder.h": header, "coder.c": source}), all=True, judge=False)
    assert "coder_free(" in result.text("coder_is_pooled")
    assert "std::free" not in "".join(test.body for test in result.proposal.candidates)


def test_every_proposed_test_passes_the_gate(found):
    assert len(found.proposal.candidates) > 20
    assert found.failures == {}


def test_sound_code_has_no_findings(found):
    assert found.proposal.findings == ()


def test_a_static_function_is_pinned_on_both_sides_through_its_caller(found):
    text = found.text("fare") + found.text("is_senior")
    assert "EXPECT_EQ(fare(67), 120);" in text
    assert "EXPECT_EQ(fare(66), 340);" in text


def test_an_out_parameter_behind_a_keyword_is_checked(found):
    digit, size = re.search(
        r'"([1-9])KiB", &bytes\), 0\);\nEXPECT_EQ\(bytes, (\d+)\)', found.text("parse_size")
    ).groups()
    assert int(size) == int(digit) * 1024


def test_buffers_get_their_own_lengths_and_their_content_is_checked(found):
    assert "source.data(), source.size(), target" in found.text("escape")
    assert re.search(r'EXPECT_STREQ\(target, ".*\$\$', found.text("escape"))


def test_returned_text_is_checked_and_freed(found):
    assert 'EXPECT_STREQ(text, "abc!");\nstd::free(text);' in found.text("shout")


def test_a_linked_struct_is_built_as_long_as_it_needs_to_be(found):
    assert re.search(r"second_weight\(&first\), [2-9]\)", found.text("second_weight"))


def test_of_nested_options_only_the_field_that_matters_is_set(found):
    assert set(re.findall(r"(?m)^(\S+) = ", found.text("packed_size"))) == {"utf8_options.frame.checked"}


def test_a_32_bit_constant_is_found(found):
    assert "EXPECT_EQ(is_magic(0xcafef00du), 1);" in found.text("is_magic")


def test_a_handle_is_filled_until_it_refuses_and_always_released(found):
    bodies = found.bodies("queue_push")
    assert any(body.count("queue_push(") == 3 for body in bodies)
    assert [body for body in bodies if not body.endswith("queue_free(queue);")] == []


def test_a_callers_struct_is_initialised_and_destroyed(found):
    bodies = found.bodies("reader_feed")
    assert bodies
    assert all(
        body.index("reader_init(") < body.index("reader_feed(") < body.index("reader_destroy(") for body in bodies
    )


def test_what_a_callback_is_given_is_checked(found):
    assert 'EXPECT_EQ(on_word_calls, (std::vector<std::string>{"a", "b"}));' in found.text("each_word")


def test_a_file_is_a_temporary_one(found):
    assert "first_byte(file.get())" in found.text("first_byte")


def test_the_clock_is_never_asserted_on(found):
    assert set(found.bodies("stamp")) == {"EXPECT_EQ(stamp(-1), -1);"}


def test_a_function_that_nothing_defines_is_scripted(found):
    assert "sensor_read_fake.result = 80;" in found.text("is_hot")
    assert "sensor_read_fake.result = 81;" in found.text("is_hot")


def test_a_variable_and_a_variadic_function_that_nothing_defines_get_stand_ins(found):
    assert "announce(" in found.text("announce")
    helpers = "\n".join(found.proposal.candidates[0].helpers)
    assert ("extern const int board_revision{};" in helpers, "format, ...) {" in helpers) == (True, True)


def test_a_register_needs_hardware(found):
    assert found.reason("pin_level").startswith("needs hardware")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_tests_pass_with_warnings_as_errors(found, toolchain, tmp_path, compiler, level):
    output = run_strictly(found, toolchain, tmp_path, compiler, level)
    assert f"[  PASSED  ] {len(found.proposal.candidates)} tests." in output
