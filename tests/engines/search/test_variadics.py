"""A variadic function is called in the ways that the project shows, or as printf is."""

import re

import pytest

from palm.analysis.examples import argument_lists
from palm.domain.api import Callable, ExampleCall, Parameter, Type
from palm.engines.search.variadics import find_forms
from scopes import edited
from searches import searched

FILES = {
    "many.h": """
#pragma once
#include <stddef.h>
int largest(int count, ...);
size_t total_length(const char *first, ...);
int tagged(char *out, size_t size, const char *format, ...);
""",
    "many.c": """
#include "many.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
int largest(int count, ...) {
  va_list values;
  va_start(values, count);
  int best = 0;
  for (int index = 0; index < count; ++index) {
    const int value = va_arg(values, int);
    if (value > best)
      best = value;
  }
  va_end(values);
  return best;
}
size_t total_length(const char *first, ...) {
  va_list texts;
  va_start(texts, first);
  size_t total = 0;
  for (const char *text = first; text; text = va_arg(texts, const char *))
    total += strlen(text);
  va_end(texts);
  return total;
}
int tagged(char *out, size_t size, const char *format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsnprintf(out, size, format, values);
  va_end(values);
  return length;
}
""",
    "examples/use.h": """
#define USE(n) (largest(2, 10, 4) + largest(n, 1) + total_length("a", "b", NULL))
""",
}
EDITS = [
    ("value > best", "value > best + 1"),
    ("return total;", "return +total;"),
    ("return length;", "return +length;"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("many.c", *edit) for edit in EDITS))))


def test_arguments_are_split_at_their_own_commas_and_a_declaration_is_no_call():
    source = b'int f(int n, ...); int x = f(2, g(1, 2), "a,b") + ff(3); // f(4)'
    assert list(argument_lists(source, b"f")) == [("2", "g(1,2)", '"a,b"')]


def test_everything_passes_the_gate(found):
    assert found.failures == {}


def test_a_count_is_kept_and_the_values_are_searched(found):
    calls = re.findall(r"largest\((.*?)\)", re.sub(r"/\*\w+=\*/", "", found.text("largest")))
    assert calls
    assert all(re.fullmatch(r"2, -?\d+, -?\d+", call) for call in calls)
    assert [finding.kind for finding in found.findings("largest")][:1] == ["behaviour_change"]


def test_a_sentinel_is_kept(found):
    assert re.search(r'total_length\("\w+", "\w+", nullptr\)', found.text("total_length"))


def test_a_format_with_no_call_site_gets_a_plain_conversion(found):
    assert re.search(r'"%d", -?\d+\)|"%s", "\w*"\)', found.text("tagged"))


def forms_of(name, lead, *calls):
    text = Type(kind="pointer", spelling="const char *", canonical="const char *")
    number = Type(kind="integer", spelling="int", canonical="int")
    parameter = Parameter(name=lead, type=text if lead == "format" else number)
    function = Callable(id=name, name=name, kind="function", result=number, parameters=(parameter,), variadic=True)
    examples = [ExampleCall(callable=name, arguments=arguments) for arguments in calls]
    return [dict(form.verbatim) for form in find_forms(function, examples)]


def test_no_form_is_guessed_for_pointers_to_fill_an_unknown_count_or_a_hidden_constant():
    assert forms_of("config_scanf", "format", ('"%d"', "&port")) == []
    assert forms_of("largest", "count", ("n", "5", "0"), ("n", "NULL")) == []
    assert forms_of("option", "code", ("PRIVATE_CODE", "5")) == []


def test_plain_conversions_are_tried_however_many_call_sites_have_none():
    assert {0: '"%d"'} in forms_of("note", "format", *((f'"text {number}"',) for number in range(9)))
