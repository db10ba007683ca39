"""How functions are divided among shards and batches, and how the results are joined."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palm.builds.symbols import Symbols, connected
from palm.domain.api import Api
from palm.domain.candidate import Candidate
from palm.domain.coverage import Coverage
from palm.domain.errors import InputError
from palm.domain.function import Function, Subject
from palm.domain.usage import ModelUsage
from palm.domain.verdict import Baseline, Shortlist, Verdict
from palm.domain.work import Part, Shard, Work
from palm.gate import choose
from palm.pipeline.dividing import BATCH_FUNCTIONS, batches_of, cost, shards_of
from palm.pipeline.parts import split
from palm.pipeline.shards import join, read_shards, scope_digest, write_shard
from palm.settings import load_settings

STORED_SHARD = Path(__file__).parents[1] / "stored" / "shard-v1.json"
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=30)


def function(number, path="a.c", lines=1, cause="edited", changed=1):
    first = number * 1000
    return Function(
        id=f"f{number}", name=f"f{number}", signature="", path=path, first_line=first, last_line=first + lines - 1,
        unit=path, cause=cause, changed_lines=range(first, first + min(changed, lines)),
    )  # fmt: skip


shapes = st.tuples(st.sampled_from(["a.c", "b.c", "c.c"]), st.integers(1, 300), st.sampled_from(["edited", "added"]))
scopes = st.lists(shapes, max_size=80).map(lambda rows: [function(number, *row) for number, row in enumerate(rows)])


def part_with(functions, *tests):
    """Each test is the functions that it runs, its own first."""

    def lines(some):
        return Coverage(lines={(each.path, each.first_line) for each in some})

    verdicts = [
        Verdict(
            candidate=Candidate(function=run[0].id, suite="S", name="Runs", body=run[0].name, engine="search"),
            coverage=lines(run),
        )
        for run in tests
    ]
    known = Shortlist(
        functions=functions, baseline=Baseline(), coverable=lines(functions), mutants=(), verdicts=verdicts
    )
    return Part(target="t", shortlist=known)


def shard(index, count, functions, **work):
    commits = {"head_commit": "a" * 40, "base_commit": "b" * 40}
    return Shard(index=index, count=count, scope=scope_digest(functions), work=Work(**work), **commits)


@seeded
@given(scopes, st.integers(1, 9), st.randoms())
def test_shards_share_out_every_function_evenly_in_whatever_order_they_come(functions, count, chance):
    shards = shards_of(functions, count)
    assert sorted(each.id for own in shards for each in own) == sorted(each.id for each in functions)
    dearest = max((cost([each]) for each in functions), default=0)
    assert all(abs(cost(own) - cost(functions) / count) <= dearest for own in shards)
    assert shards_of(chance.sample(functions, len(functions)), count) == shards


@seeded
@given(scopes)
def test_batches_hold_every_function_once_and_none_is_too_large(functions):
    batches = batches_of([Subject(target="t", functions=functions, api=Api())])
    assert sorted(each.id for batch in batches for each in batch.functions) == sorted(each.id for each in functions)
    assert all(0 < len(batch.functions) <= BATCH_FUNCTIONS for batch in batches)


def test_of_500_functions_the_most_edited_go_first_and_the_unedited_last():
    functions = [function(number, f"{number // 10}.c", 20, "added") for number in range(400)]
    functions += [function(number, "user.c", 20, "uses_change", 0) for number in range(400, 450)]
    functions += [function(number, "old.c", 20, "edited", 1 + 9 * (number % 2)) for number in range(450, 500)]
    first, second, *_, last = batches_of([Subject(target="t", functions=functions, api=Api())])
    assert (first.functions, second.functions) == (tuple(functions[451::2]), tuple(functions[450::2]))
    assert {each.cause for each in last.functions} == {"uses_change"}


def test_a_whole_library_is_one_batch():
    functions = [function(number, cause="requested") for number in range(100)]
    assert len(batches_of([Subject(target="t", functions=functions, api=Api())])) == 1


def test_files_part_unless_a_test_runs_both_and_the_figures_stay_the_same():
    a, b, c = (function(number, path) for number, path in enumerate(("a.c", "b.c", "c.c")))
    whole = part_with([a, b, c], [a, c], [b])
    parts = split(whole)
    assert [part.shortlist.functions for part in parts] == [(a, c), (b,)]
    assert set(choose([part.shortlist for part in parts], None).functions) == set(
        choose([whole.shortlist], None).functions
    )


def test_code_is_connected_to_its_callees_its_callers_and_what_its_tests_use():
    calls = {"own": "callee", "callee": "deep", "caller": "own other", "deep": "", "other": "", "factory": ""}
    symbols = {unit: Symbols(frozenset([unit]), frozenset(needed.split())) for unit, needed in calls.items()}
    assert connected(["own"], ["factory"], symbols) == calls.keys() - {"other"}


def test_joining_keeps_equal_names_apart_adds_up_usage_and_explains_a_missing_shard():
    functions = [function(number) for number in range(3)]
    one, other = (part_with([each], [each]) for each in (functions[0], functions[2]))
    usage = ModelUsage(model="m", requests=2, cost=0.5)
    shards = [
        shard(1, 3, functions, parts=[one], model=usage),
        shard(3, 3, functions, parts=[other.model_copy(update={"pinning": {"S.Runs"}})], model=usage),
    ]
    work = join(shards, functions)
    assert [part.shortlist.verdicts[0].candidate.id for part in work.parts] == ["S.Runs", "S.Runs2"]
    assert [part.pinning for part in work.parts] == [set(), {"S.Runs2"}]
    assert (work.model.requests, work.model.cost) == (4, 1.0)
    assert [(gap.function, gap.reason) for gap in work.unreached] == [("f1", "its shard, 2/3, is missing")]
    with pytest.raises(InputError, match="other functions"):
        join(shards, functions[:2])


def test_the_stored_sample_reads_with_a_byte_order_mark_and_given_twice(tmp_path):
    (tmp_path / "shard-1-of-2.json").write_text(STORED_SHARD.read_text(), "utf-8-sig", newline="\r\n")
    (read,) = read_shards([str(STORED_SHARD), str(tmp_path)])
    assert choose([part.shortlist for part in read.work.parts], None).tests


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"format_version": 2}, "format version 2"),
        ({"work": 3}, "not a palm shard"),
        ({"index": 3}, "claims to be shard 3/2"),
        ({"index": 2, "head_commit": "c" * 40}, "different runs"),
        ({"work": {"warnings": ["other"]}}, "both shard 1"),
    ],
)
def test_a_shard_that_does_not_belong_is_refused_by_name(tmp_path, fields, message):
    write_shard(shard(1, 2, []), tmp_path / "good")
    (tmp_path / "shard-x-of-2.json").write_text(json.dumps(shard(1, 2, []).model_dump(mode="json") | fields))
    with pytest.raises(InputError, match=message) as refusal:
        read_shards([str(tmp_path)])
    assert "shard-x-of-2.json" in refusal.value.cause


def test_a_folder_without_shards_is_refused(tmp_path):
    with pytest.raises(InputError, match="no shard in"):
        read_shards([str(tmp_path)])


@pytest.mark.parametrize("text", ["0/2", "3/2", "2", "1/0", "a/b", "1/257"])
def test_a_wrong_shard_flag_says_how_to_write_it(text):
    with pytest.raises(InputError, match="--shard is not valid: write it as I/N"):
        load_settings({"shard": text})
