import random
from contextlib import suppress
from pathlib import Path

import pytest

from palm.domain.errors import InputError
from palm.settings import Settings, load_settings

FILE = "seed: 4\nbase: 1.10\nconfigure-args:\n  - -DNAME=größe\n  - -DON=no\nmax_tests:\n"


def test_flags_beat_variables_which_beat_inputs_which_beat_the_file(monkeypatch):
    seeds = [load_settings(file=b"seed: 4").seed]
    for name, value in (("INPUT_SEED", "3"), ("PALM_SEED", "2")):
        monkeypatch.setenv(name, value)
        seeds.append(load_settings({"seed": None}, file=b"seed: 4").seed)
    assert [*seeds, load_settings({"seed": "1"}, file=b"seed: 4").seed] == [4, 3, 2, 1]


def test_an_empty_input_is_not_given_and_a_list_has_one_item_a_line(monkeypatch):
    monkeypatch.setenv("INPUT_SEED", "")
    monkeypatch.setenv("INPUT_CONFIGURE_ARGS", "-DA=x y\r\n\n-DB=[1,2]\n")
    settings = load_settings(file=b"seed: 4")
    assert (settings.seed, settings.configure_args) == (4, ("-DA=x y", "-DB=[1,2]"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_file_reads_the_same_however_it_was_saved(encoding, newline):
    settings = load_settings(file=FILE.replace("\n", newline).encode(encoding))
    assert settings == Settings(seed=4, base="1.10", configure_args=("-DNAME=größe", "-DON=no"))


def test_stored_settings_of_version_1_open_whole():
    stored = (Path(__file__).parents[1] / "stored" / "settings-v1.yml").read_bytes()
    assert load_settings(file=stored, trusted_file=stored) == Settings(
        base="develop",
        configure_args=("-DWITH_UTILS=ON",),
        exclude=("third_party/**",),
        test_command='ctest --test-dir "$PALM_BUILD_DIR"',
        max_tests=12,
        time_budget=600,
        delivery="both",
        dismissed=("behaviour_change:insert_at",),
    )


def test_budgets_come_only_from_the_base_branch():
    warnings = []
    settings = load_settings(
        file=b"time_budget: 9999\nstep_budget: 5\nseed: 2",
        trusted_file=b"time_budget: 60\nseed: 1",
        warn=warnings.append,
    )
    assert (settings.time_budget, settings.step_budget, settings.seed) == (60, None, 2)
    assert len(warnings) == 2


def test_a_pull_request_can_mend_the_base_branchs_file():
    warnings = []
    assert load_settings(file=b"seed: 2", trusted_file=b"sead: 2", warn=warnings.append).seed == 2
    assert "sead" in warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"time_buget: 5", "Did you mean `time_budget`"),
        (b"seed: many", "`seed` in .github/palm.yml is not valid"),
        (b"tools_dir: /bin", "cannot be set in"),
        (b"github_token: dummy", "cannot be set in"),
        (b"version: 2", "Upgrade palm"),
        (b"seed: 1\nseed: 2", "not valid YAML"),
        (b"max_tests: 1\nmax-tests: 2", "twice"),
        (b"- seed", "not a mapping"),
        (b"seed: \xff", "not valid YAML"),
        (b"files: *.c", "Quote values"),
        (b"files: " + b"[" * 5000, "nested more than"),
        (b"#" * 70_000, "larger than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_explained(content, message):
    with pytest.raises(InputError, match=message):
        load_settings(file=content)


def test_a_bad_value_names_where_it_came_from(monkeypatch):
    with pytest.raises(InputError, match="--time-budget is not valid"):
        load_settings({"time_budget": "nan"})
    monkeypatch.setenv("PALM_ENGINE", "serch")
    with pytest.raises(InputError, match=r"PALM_ENGINE is not valid.*'search'"):
        load_settings()


def test_a_damaged_file_is_read_or_refused_and_never_crashes():
    chance, read = random.Random(1), 0
    for _ in range(300):
        content = bytearray(FILE.encode())
        for _ in range(chance.randrange(1, 4)):
            content[chance.randrange(len(content))] = chance.choice(b"[]{}:,-?!&*|>'\"%@\t\n\0\xc3 a")
        with suppress(InputError):
            read += isinstance(load_settings(file=bytes(content)), Settings)
    assert 0 < read < 300


def test_every_setting_is_described():
    assert [name for name, field in Settings.model_fields.items() if not field.description] == []
