"""State that a library keeps for each thread is a global like any other."""

import pytest

from scopes import edited
from searches import searched

KEYED = """
static pthread_key_t key;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static void make_key(void) { pthread_key_create(&key, free); }
static int *width(void) {
  pthread_once(&once, make_key);
  if (!pthread_getspecific(key)) {
    int *own = malloc(sizeof *own);
    *own = 72;
    pthread_setspecific(key, own);
  }
  return pthread_getspecific(key);
}
"""
STANDARD = """
#include <threads.h>
static tss_t key;
static once_flag once = ONCE_FLAG_INIT;
static void make_key(void) { tss_create(&key, free); }
static int *width(void) {
  call_once(&once, make_key);
  if (!tss_get(key)) {
    int *own = malloc(sizeof *own);
    *own = 72;
    tss_set(key, own);
  }
  return tss_get(key);
}
"""
LOCAL = """
static int *width(void) {
  static __thread int *own;
  if (!own)
    *(own = malloc(sizeof *own)) = 72;
  return own;
}
"""


def library(state):
    return {
        "wrap.h": "int wrap_lines(int length);\nvoid wrap_set_width(int columns);\n",
        "wrap.c": f"""
#include "wrap.h"
#include <pthread.h>
#include <stdlib.h>
{state}
void wrap_set_width(int columns) {{ *width() = columns; }}
int wrap_lines(int length) {{
  if (length > *width())
    return 2;
  return 1;
}}
""",
    }


@pytest.mark.parametrize("state", [KEYED, STANDARD, LOCAL], ids=["key", "tss", "thread_local"])
def test_it_is_no_leak_and_starts_afresh_for_each_input(make_repository, state):
    files = library(state)
    found = searched(make_repository(files, edited(files, ("wrap.c", "length > *width()", "*width() < length"))))
    assert found.proposal.findings == ()
    assert "wrap_lines(72), 1" in found.text("wrap_lines")
    assert "), 2);" in found.text("wrap_lines")
    assert found.failures == {}


def test_state_that_is_made_on_first_use_does_not_pass_for_an_installed_callback(make_repository):
    files = library(KEYED)
    files["wrap.h"] += "int wrap_each(int length, int (*accept)(int));\n"
    files["wrap.c"] += "int wrap_each(int length, int (*accept)(int)) { return accept(length % *width()) ? 7 : 8; }\n"
    found = searched(make_repository(files, edited(files, ("wrap.c", "? 7 : 8", "? +7 : 8"))))
    assert found.tests("wrap_each")
    assert found.failures == {}
