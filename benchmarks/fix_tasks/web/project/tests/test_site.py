from itertools import count

from web.app import App
from web.paging import page_of
from web.request import Request


def site(**options):
    app, visits = App(**options), count(1)
    app.route("/hello/<text>", lambda request, name: f"Hello {name}")
    app.route("/visits", lambda request: str(next(visits)))
    app.route("/list/<int>", lambda request, number: "".join(page_of("abcdefg", number, 3)[0]))
    return app


def test_limit():
    app = site(limit=2)
    assert [app.handle(Request("/visits")).status for _ in range(3)] == [200, 200, 429]


def test_names_in_any_alphabet():
    assert site().handle(Request("/hello/Zo%C3%AB")).body == "Hello Zoë"


def test_last_page():
    assert site().handle(Request("/list/3")).body == "g"


def test_busy_visitor_is_served():
    app = site()
    assert {app.handle(Request("/visits")).status for _ in range(10)} == {200}


def test_answer_is_reused_for_a_while():
    app = site(keep="1h30m")
    app.handle(Request("/visits"))
    app.clock.advance(5000)
    assert app.handle(Request("/visits")).body == "1"


def test_unknown_path():
    assert site().handle(Request("/nothing")).status == 404
