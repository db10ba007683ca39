"""A seeded fault that makes a loop endless is known by its count of steps, without a wait for the clock."""

import pytest

from gate_fixtures import candidate, make_library
from palm.execution.programs import ProgramBuilder
from palm.execution.session import Limits
from palm.execution.variants import mutated_variant

ENDLESS = 6
ALONE = candidate("Alone", "EXPECT_EQ(halvings(4), 3);", "halvings")
THREADED = candidate("Threaded", "std::thread([] { EXPECT_EQ(halvings(4), 3); }).join();", includes=["thread"])


@pytest.fixture
def session(bench):
    project, builder, subject, faults = make_library(bench)
    programs = ProgramBuilder(bench, builder, subject, mutated_variant(project.compilers), overlay=faults.overlay)
    (program,) = programs.assemble([ALONE, THREADED]).programs
    with programs.session(program) as session:
        yield session


def test_a_run_ends_at_its_limit_of_steps_unless_it_has_threads(session):
    def run(test, steps, mutant=0):
        outcome = session.run_quickly(test, Limits(5, 30, steps), mutant)
        return outcome.ending, outcome.steps

    assert run(ALONE, 0) == run(ALONE, 8) == ("finished", 7)
    assert run(ALONE, 1000, ENDLESS) == ("spinning", 1000)
    assert run(THREADED, 2) == ("finished", 7)
