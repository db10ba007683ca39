"""Say in a test's comment what the base gave."""

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.literals import text_literal
from palm.engines.search.operations import Operation
from palm.engines.search.outcome import call_key, probe_path
from palm.engines.search.sequence import Calls, Datum
from palm.engines.search.shapes.containers import Container, count_words
from palm.engines.search.shapes.files import OpenFile, Path
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.spoken_texts import edits_between
from palm.engines.search.words import unqualified

_LONGEST_SHOWN = 48


def show_old_value(catalog: Catalog, calls: Calls, key: str, value: Datum, seen: Datum) -> str:
    """Empty where that would not be short."""
    operation = catalog.observer(key) if key.startswith("p") else catalog.operations[calls[-1].operation]
    effects = {call_key(len(calls) - 1, place): member for place, member in enumerate(operation.members.items, 1)}
    if key == call_key(len(calls) - 1, "x"):
        return f"`{operation.name}` used to throw {f'`{unqualified(value[0].decode())}`' if value else 'nothing'}"
    if key == call_key(len(calls) - 1, "o"):
        lead, text = f"`{operation.name}` used to print", text_literal(value)
    elif key in effects:
        is_file = isinstance(without_null(effects[key].shape), OpenFile | Path)
        if is_file and value == b"":
            return "the file used to be left empty"
        lead = "the file used to hold" if is_file else f"`{effects[key].name}` used to end up as"
        text = effects[key].shape.show_effect(value)
    elif key.startswith("r"):
        channel = catalog.channels[int(key[1:])]
        if not value:
            return f"`{channel.name}` was not called before"
        lead, text = "it used to call", channel.show(value)
    elif not key.startswith("p") and key != call_key(len(calls) - 1, 0):
        return ""
    elif operation.result.shape is None and value is not None:
        return f"`{operation.name}` used to {'return non-null' if seen is None else 'give another object'}"
    elif key.startswith("p") and isinstance(value, bytes) and _prints_its_argument(operation):
        # The printer only shows the change, so naming it would put the blame in the wrong place.
        lead = f"the {'result' if probe_path(key)[0] == len(calls) - 1 else 'object'} used to print as"
        text = value.decode(errors="backslashreplace")
    else:
        parts = "".join(f" of its `{one.name}`" for one in catalog.observers(key)[-2:-1])
        lead, text = f"`{operation.name}`{parts} used to give", operation.result.show(value)
    if len(text) > _LONGEST_SHOWN and (lines := _lost_lines(value, seen)):
        lead, text = "the text used to have", text_literal(lines)
    if len(text) > _LONGEST_SHOWN and isinstance(value, tuple) and isinstance(operation.result.shape, Container):
        is_the_news = key not in effects and len(value) != len(seen or ())
        return f"{lead} {count_words(len(value)).removeprefix('has ')}" if is_the_news else ""
    return f"{lead} `{text}`" if 1 <= len(text.strip("…")) <= _LONGEST_SHOWN and text.isprintable() else ""


def _lost_lines(old: Datum, new: Datum) -> bytes:
    """Where two texts differ in one place."""
    if not isinstance(old, bytes) or not isinstance(new, bytes):
        return b""
    lines = old.splitlines()
    edits = edits_between(lines, new.splitlines())
    return b"\n".join(lines[edits[0][1] : edits[0][2]]) if len(edits) == 1 else b""


def _prints_its_argument(observer: Operation) -> bool:
    return roles.prints(observer.name) and observer.members.items[0].name != "this"
