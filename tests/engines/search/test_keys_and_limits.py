"""Texts that are keys, inputs that are too short, and numbers at a named limit."""

import pytest

from searches import searched

FILES = {
    "users.h": """
#pragma once
#include <stddef.h>
#define MAX_QUOTA 2000000000
int delete_user(const char *name);
int load_key(const char *secret, size_t secret_size);
int quota_size(int quota);
""",
    "users.c": """
#include "users.h"
#include <string.h>
int delete_user(const char *name) { return strcmp(name, "root") == 0 ? -1 : 0; }
int load_key(const char *secret, size_t secret_size) {
  const size_t whole_words = secret_size / 8;
  return whole_words ? (int)whole_words + (secret[0] & 0) : 0;
}
int quota_size(int quota) {
  if (quota > MAX_QUOTA)
    return 0;
  if (quota < 16)
    return 16;
  return quota;
}
""",
}


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES), all=True)


def test_a_function_that_deletes_by_name_is_given_a_text(found):
    assert 'delete_user("abc")' in found.text("delete_user")


def test_a_text_that_matters_only_by_its_length_is_named_by_that(found):
    assert "ReturnsZeroWhenSecretIsTooShort" in found.names("load_key")
    assert not any("Abc" in name or "PlainText" in name for name in found.names("load_key"))


def test_a_number_at_a_named_limit_is_named_by_that_limit(found):
    assert "ReturnsSizeWhenQuotaIsMaxQuota" in found.names("quota_size")


def test_everything_passes_the_gate(found):
    assert found.failures == {}
