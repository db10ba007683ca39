"""Settings that an init function fills with defaults, and that a user then assigns to."""

import pytest

from searches import run_strictly, searched

FILES = {
    "request.h": """
#pragma once
#include <stddef.h>
#ifdef __cplusplus
extern "C" {
#endif
typedef struct {
  int (*on_url)(const char *at, size_t length);
  int is_lenient;
} request_settings;
void request_settings_init(request_settings *settings);
int request_read(const request_settings *settings, const char *line);
void request_sum(const char *line, unsigned char digest[2]);
#ifdef __cplusplus
}
#endif
""",
    "request.c": """
#include "request.h"
#include <string.h>
void request_settings_init(request_settings *settings) { memset(settings, 0, sizeof *settings); }
int request_read(const request_settings *settings, const char *line) {
  if (strncmp(line, "GET ", 4) != 0)
    return settings->is_lenient ? 7 : -1;
  return settings->on_url && line[4] ? settings->on_url(line + 4, strlen(line + 4)) != 0 : 0;
}
void request_sum(const char *line, unsigned char digest[2]) {
  digest[0] = (unsigned char)strlen(line);
  digest[1] = 200;
}
""",
}


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES), judge=False, all=True)


def test_a_field_is_assigned_after_the_init_function(found):
    (body, *_) = (body for body in found.bodies("request_read") if "), 7);" in body)
    assert body.index("request_settings_init(&settings);") < body.index("settings.is_lenient = ")


def test_what_a_handler_is_told_is_checked_although_it_answers(found):
    bodies = [body for body in found.bodies("request_read") if "settings.on_url = on_url;" in body and "), 1);" in body]
    assert bodies
    assert all("EXPECT_EQ(on_url_calls, std::vector<std::string>{" in body for body in bodies)


def test_a_digest_starts_zeroed(found):
    assert "unsigned char digest[2] = {};" in found.text("request_sum")


def test_they_pass_with_strict_warnings(found, toolchain, tmp_path):
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, "gcc", "-O1")
