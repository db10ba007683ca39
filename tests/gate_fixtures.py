"""A small library with faults seeded by hand, and candidates for it."""

import itertools
import re
from importlib.resources import files

from hand_built import make_project
from palm.builds import Builder
from palm.domain.api import Api
from palm.domain.candidate import Candidate, Include
from palm.domain.function import Function, Subject
from palm.domain.mutant import Faults, Mutant, Overlay
from palm.gate import Gate, choose, shortlist

HEADER = """\
#pragma once
#ifdef __cplusplus
extern "C" {
#endif
extern int limit;
int clamp(int value);
int halvings(unsigned value);
char* copy(const char* text, int size);
int ticket(void);
void nap(void);
int declared_only(void);
#ifdef __cplusplus
}
#endif
"""

# «a|b» is `a`, with a mutant that makes it `b`.
SOURCE = """\
#include "lib.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int limit = 10;
int clamp(int value) {
  if («value < 0|value < -1»)
    return «0|1»;
  if («value > limit|value > limit + 1») // changed
    return «limit|0»; // changed
  return «value|0»;
}
int halvings(unsigned value) {
  int count = 0;
  for (; «value > 0|1»; value /= 2)
    count += «1|2»;
  return count;
}
char* copy(const char* text, int size) {
  char* result = malloc(size);
  if (!result)
    return 0; /* LCOV_EXCL_LINE */
  strcpy(result, text);
  return result;
}
int ticket(void) {
  static int issued;
  return ++issued;
}
void nap(void) {
  pause();
}
"""

_MARK = re.compile(r"«(.*?)\|(.*?)»")
_SWITCH = (files("palm.mutants") / "switch.h").read_text() + "#line 1\n"


def seeded(path, marked):
    """The plain text, the functions that start in its first column, and its faults."""
    plain = _MARK.sub(r"\1", marked)
    functions = []
    for match in re.finditer(r"^\w[^\n(]*?(\w+)\([^\n]*\{\n.*?^\}", plain, re.M | re.S):
        first = plain.count("\n", 0, match.start()) + 1
        lines = dict(enumerate(match[0].split("\n"), first))
        changed = [number for number, text in lines.items() if text.endswith("// changed")]
        functions.append(
            Function(
                id=match[1], name=match[1], signature="", path=path, first_line=first, last_line=max(lines),
                unit=path, cause="edited", changed_lines=changed,
            )
        )  # fmt: skip
    mutants = []
    for number, match in enumerate(_MARK.finditer(marked), 1):
        line = marked.count("\n", 0, match.start()) + 1
        owner = next(function.id for function in functions if function.first_line <= line <= function.last_line)
        fields = {"operator": "by hand", "original": match[1], "replacement": match[2]}
        mutants.append(Mutant(number=number, function=owner, path=path, line=line, **fields))
    numbers = itertools.count(1)
    switched = _MARK.sub(lambda match: f"(palm_mutant({next(numbers)}) ? ({match[2]}) : ({match[1]}))", marked)
    overlay = Overlay(files={path: (_SWITCH + switched).encode()})
    return plain, tuple(functions), Faults(mutants=tuple(mutants), overlay=overlay)


def make_library(bench, marked=SOURCE, *, path="lib.c", name="the projéct", header=HEADER, **project_fields):
    plain, functions, faults = seeded(path, marked)
    project = make_project(bench, {"include/lib.h": header, path: plain}, name=name).model_copy(update=project_fields)
    return project, Builder(bench, project), Subject(target="lib", functions=functions, api=Api()), faults


def make_gate(bench, *arguments, **options):
    return Gate(bench, *make_library(bench, *arguments, **options))


def keep(bench, gate, candidates):
    return choose([shortlist(bench, gate, candidates)], None)


def candidate(name, body, function="clamp", *, includes=(), engine="model", suite="LibTest", **fields):
    headers = (Include(spelling="lib.h"), *(Include(spelling=spelling, system=True) for spelling in includes))
    return Candidate(function=function, suite=suite, name=name, body=body, engine=engine, includes=headers, **fields)
