"""Run the search in rounds until it stalls or a budget ends.

The number of lanes and the length of each round do not depend on the machine, so one seed gives one corpus.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from palm.engines.search.runtime import Entry, EntryKind, Runtime, Standing
from palm.workbench import Deadline, Workbench

LANES = 2
_FIRST_ROUND_STEPS = 1500
_LONGEST_ROUND_STEPS = 25_000
_LEAST_PATIENCE = 12_000
_PATIENCE_PER_SURVIVOR = 400
_PATIENCE_FOR_A_DIFFERENCE = 60_000
"""Saying that a change alters nothing takes more looking than showing that it does."""
_NOTABLE_EDGE_SHARE = 50
"""Edges out of scope count as progress only by the fiftieth, since a large library always has one more."""
_MOST_FAULTS_PER_FIND = 48
_STEPS_PER_FUNCTION = 40_000
_LEAST_DEFAULT_STEPS = 200_000
_MOST_DEFAULT_STEPS = 6_000_000


@dataclass(frozen=True)
class Exploration:
    entries: list[Entry]
    steps: int
    compared: int
    stopped_by: str


def default_step_budget(function_count: int) -> int:
    return min(max(_LEAST_DEFAULT_STEPS, _STEPS_PER_FUNCTION * function_count), _MOST_DEFAULT_STEPS)


def explore(
    bench: Workbench, lanes: Sequence[Runtime], mutant_count: int, step_budget: int, deadline: Deadline, step_cost: int
) -> Exploration:
    """`step_cost` is how many ordinary steps one step takes the time of."""
    found: list[list[Entry]] = [[] for _ in lanes]
    everything: list[Entry] = []
    standings: list[Standing | None] = []
    best, steps, last_gain, round_number, stopped_by = (0, 0), 0, 0, 0, ""
    while True:
        round_steps = min(
            _FIRST_ROUND_STEPS * (round_number + 1) // step_cost,
            _LONGEST_ROUND_STEPS,
            -(-(step_budget - steps) // len(lanes)),
        )
        seeds = [(bench.settings.seed * 100_003 + round_number) * len(lanes) + lane for lane in range(len(lanes))]
        # A lane that lost its corpus takes in all that was ever found, and the others only their peers' last finds.
        imports = [
            everything
            if standings and standings[lane] is None
            else [e for other, own in enumerate(found) if other != lane for e in own]
            for lane in range(len(lanes))
        ]
        rounds = [(lane, seed, round_steps, entries) for lane, seed, entries in zip(lanes, seeds, imports, strict=True)]
        standings = bench.map(lambda job: job[0].explore(job[1], job[2], _MOST_FAULTS_PER_FIND, job[3]), rounds)
        found = [standing.entries if standing else [] for standing in standings]
        everything += [entry for own in found for entry in own]
        steps += round_steps * len(lanes)
        round_number += 1

        reached = [(standing.edges, standing.caught) for standing in standings if standing]
        progress = (max((edges for edges, _ in reached), default=0), max((caught for _, caught in reached), default=0))
        if progress[1] > best[1] or progress[0] > best[0] + best[0] // _NOTABLE_EDGE_SHARE:
            best, last_gain = progress, steps
        bench.progress.stage(f"Searching: {steps:,} inputs, {best[1]} of {mutant_count} seeded faults caught")
        patience = _LEAST_PATIENCE + _PATIENCE_PER_SURVIVOR * (mutant_count - best[1])
        compared = sum(standing.compared for standing in standings if standing)
        if compared and all(entry.kind != EntryKind.DIFFERENCE for entry in everything):
            patience = max(patience, _PATIENCE_FOR_A_DIFFERENCE)
        if steps - last_gain >= max(patience // step_cost, last_gain // 3):
            break
        if steps >= step_budget or deadline.remaining() == 0:
            stopped_by = "step_budget" if steps >= step_budget else "time_budget"
            break

    lanes[0].explore(0, 0, 0, [entry for own in found[1:] for entry in own])
    merged = lanes[0].corpus()
    return Exploration(merged.entries if merged and merged.entries else everything, steps, compared, stopped_by)
