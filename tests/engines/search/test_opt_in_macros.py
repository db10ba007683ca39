"""What a header declares only on request is tested with that request."""

import pytest

from palm.testcode.compose import compose
from palm.testcode.frameworks import GOOGLETEST
from scopes import analysed
from searches import run_strictly, searched

HEADER = """
#ifndef GAUGE_H
#define GAUGE_H
int gauge_clamp(int value);
#ifdef MACRO
int gauge_round(int value);
#endif
#endif
"""
SOURCE = """
#define MACRO  /* for gauge_round */
#include "gauge.h"
int gauge_clamp(int value) { return value > 100 ? 100 : value; }
int gauge_round(int value) { return value > 50 ? 100 : 0; }
"""


def files(macro, header=HEADER):
    return {"gauge.h": header.replace("MACRO", macro), "gauge.c": SOURCE.replace("MACRO", macro)}


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(files("GAUGE_EXPERIMENTAL")), all=True)


def test_only_a_test_that_needs_the_macro_defines_it(found):
    needing, other = (compose(found.tests(name), GOOGLETEST).text for name in ("gauge_round", "gauge_clamp"))
    assert needing.index("#define GAUGE_EXPERIMENTAL\n") < needing.index('#include "gauge.h"')
    assert "gauge_clamp(" in other
    assert "#define" not in other


def test_both_kinds_of_test_build_in_one_file(found, toolchain, tmp_path):
    assert found.failures == {}
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, "gcc", "-O0")


@pytest.mark.parametrize(
    "project",
    [
        files("GAUGE_INTERNAL"),
        files("GAUGE_CODE", HEADER.replace("#endif", "int gauge_count = 1;\n#endif", 1)),
        files("GAUGE_ROUGH", HEADER.replace("#endif", "#else\nint gauge_trace(void);\n#endif", 1))
        | {"trace.c": '#include "gauge.h"\nint gauge_trace(void) { return 1; }\n'},
    ],
    ids=["for the library itself", "defines a symbol", "hides another function"],
)
def test_a_macro_that_is_not_for_users_is_left_alone(make_repository, project):
    with analysed(make_repository(project), all=True) as run:
        assert [header.opt_ins for header in run.subject.api.headers] == [()]
