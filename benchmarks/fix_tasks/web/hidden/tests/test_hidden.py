from web import config, durations, escaping, paging


def test_escapes():
    assert [escaping.unquote(text) for text in ("%E2%82%AC5", "a%20b", "é")] == ["€5", "a b", "é"]


def test_pages():
    assert [paging.page_of(range(size), 1, 5)[1] for size in (0, 5, 6, 10, 11)] == [1, 1, 2, 2, 3]


def test_settings_do_not_leak():
    config.load({"limit": 7, "window": "2m"})
    assert config.load({}) == {"limit": 100, "window": 60, "keep": 0}


def test_durations():
    assert [durations.seconds_in(text) for text in ("90s", "2m5s", "1d1h1m1s")] == [90, 125, 90061]
