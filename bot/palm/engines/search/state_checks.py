"""Choose the views of what a call made or changed."""

import re
from collections.abc import Iterable, Mapping, Sequence

from palm.engines.search import roles
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.observations import (
    is_printed_form,
    reads_a_capacity,
    reads_a_message,
    reads_truth,
)
from palm.engines.search.operations import FieldRead
from palm.engines.search.outcome import call_key, probe_path, same
from palm.engines.search.ranking import is_set, is_taken_from_the_input
from palm.engines.search.results import UNNAMED
from palm.engines.search.sequence import Calls, Datum
from palm.engines.search.shapes.scalars import Truth
from palm.engines.search.words import has_word, words_of

_MOST_STATE_CHECKS = 2
_MOST_FIELD_CHECKS = 4
_ON_TOPIC = 2.5


def _only_reads(name: str) -> bool:
    return has_word(name, roles.LOOKS_UP) or roles.prints(name)


def state_checks(lab: Laboratory, calls: Calls, usable: Mapping[str, Datum], ranks: Mapping[str, float]) -> list[str]:
    """The best views of what the last call made or changed."""
    last = len(calls) - 1
    probes = [key for key in usable if key.startswith("p")]
    if not probes:
        return []
    before = lab.seen_before(calls)
    touched = {slot for _, domain, slot in lab.catalog.objects_in(calls, last) if domain.high}
    operation = lab.catalog.operations[calls[last].operation]
    touched |= {last} if operation.rebinds else set()
    is_new = usable.get(call_key(last, 0), UNNAMED) == UNNAMED and not operation.rebinds
    telling = [
        key
        for key in probes
        if (probe_path(key)[0] == last and is_new and (is_set(usable[key]) or not _has_result(usable, last)))
        or (probe_path(key)[0] in touched and has_changed(before, key, usable[key]))
        if not reads_a_capacity(lab.catalog, key) or has_word(operation.name, roles.ALLOCATES)
    ]
    # Taking an object out shows in what held it, which the call may not be given.
    if not telling and touched and not _only_reads(operation.name):
        changed = (key for key in probes if probe_path(key)[0] != last and has_changed(before, key, usable[key]))
        telling = [key for key in changed if not reads_a_capacity(lab.catalog, key)]
    # A parser's own flags say nothing of what it has handed on to a writer.
    if telling and touched and all(reads_truth(lab.catalog, key) for key in telling):
        written = (key for key in probes if is_printed_form(lab.catalog, key) and probe_path(key)[0] not in touched)
        telling = [key for key in written if key in before and has_changed(before, key, usable[key])] or telling
    # A call that refuses should be seen to leave things as they were.
    is_about_first = has_word(operation.name, roles.PUTS_IN) and all(probe_path(key)[0] == last for key in telling)
    if (not telling or (is_about_first and operation.changes_first)) and touched and not _only_reads(operation.name):
        first = operation.acts_on(calls[last]) if operation.changes_first else min(touched)
        first = last if operation.rebinds else first
        unchanged = [key for key in probes if probe_path(key)[0] == first and not reads_a_message(lab.catalog, key)]
        unchanged = [key for key in unchanged if not reads_a_capacity(lab.catalog, key)]
        best = sorted(unchanged, key=lambda key: (ranks[key] - _ON_TOPIC * _reads_its_topic(lab, calls, key), key))[:1]
        # A writer that only agrees would pass whatever it wrote.
        agrees = isinstance(operation.result.shape, Truth) and usable.get(call_key(last, 0)) == 1
        agrees &= words_of(operation.name)[:1] != ["set"]
        silent = [key for key in unchanged if agrees and usable[key] == b"" and is_printed_form(lab.catalog, key)]
        if checks := [key for key in best if ranks[key] <= 1 or not _has_result(usable, last)] or silent[:1]:
            return checks
    telling.sort(key=lambda key: (ranks[key], key))
    # What a parser understood shows in the pieces of its input that can be read back.
    pieces = {
        usable[key]: key
        for key in reversed(telling)
        if isinstance(usable[key], bytes) and is_taken_from_the_input(calls, usable[key])
    }
    if operation.parses and pieces and not is_printed_form(lab.catalog, telling[0]):
        return [key for key in telling if key in pieces.values()][:_MOST_STATE_CHECKS]
    if operation.parses and (keeper := _keeper_of_a_lost_word(lab, calls, usable, telling)):
        return [keeper]
    if not telling or (isinstance(usable[telling[0]], bytes) and ranks[telling[0]] < 2):
        return telling[:1]
    # Two getters that give one text are two names for one thing.
    texts = [usable[key] if isinstance(usable[key], bytes) else key for key in telling]
    telling = [key for index, key in enumerate(telling) if texts[index] not in texts[:index]]
    telling[1:] = [key for key in telling[1:] if usable[key] != b"" or probe_path(key)[0] != last]
    only_fields = all(isinstance(lab.catalog.observers(key)[0], FieldRead) for key in telling)
    return [
        key
        for key in telling[: _MOST_FIELD_CHECKS if only_fields else _MOST_STATE_CHECKS]
        if ranks[key] <= ranks[telling[0]] + 2
    ]


def _reads_its_topic(lab: Laboratory, calls: Calls, key: str) -> bool:
    """After `delete_attribute`, it is the attributes that should be as they were."""
    noun = words_of(lab.catalog.operations[calls[-1].operation].name)[1:][-1:]
    observers = lab.catalog.observers(key)
    return len(observers) == 2 and bool(noun) and words_of(observers[0].name)[-1:] == noun


def _keeper_of_a_lost_word(lab: Laboratory, calls: Calls, usable: Mapping[str, Datum], views: Sequence[str]) -> str:
    """Where the best view shows no word of a parsed text, the next that does."""

    def words_in(values: Iterable[Datum]) -> set[bytes]:
        return {word for value in values if isinstance(value, bytes) for word in re.findall(rb"\w+", value)}

    given = words_in(calls[-1].arguments)
    keepers = [key for key in views if given & words_in([usable[key]]) and not reads_a_message(lab.catalog, key)]
    return keepers[0] if keepers and keepers[0] != views[0] and is_printed_form(lab.catalog, views[0]) else ""


def has_changed(before: Mapping[str, Datum], key: str, value: Datum) -> bool:
    """Also where the object that it is read from was not there before."""
    parent = key.rpartition(".")[0]
    return not same(before[key], value) if key in before else parent in before and before[parent] is None


def _has_result(usable: Mapping[str, Datum], call: int) -> bool:
    return call_key(call, 0) in usable or bool(usable.get(call_key(call, "x")))
