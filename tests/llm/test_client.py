import json
import threading
import traceback

import pytest

from palm.domain.errors import InputError
from palm.llm import client as client_module
from palm.llm.client import Client
from palm.llm.endpoint import Endpoint
from palm.llm.errors import BudgetSpent, NoReply, PromptTooLong, ReplyPending, Stopped
from palm.llm.messages import Message, Request, Tool
from palm.settings.model import ModelSettings
from scripted_model import Answer, completion, error, serve

KEY = "sk-secret-0123456789"
PRICES = {"llm_input_price": 2, "llm_output_price": 10}


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(client_module, "FIRST_PAUSE", 0)


@pytest.fixture
def connect(tmp_path):
    def make(model=None, seconds_left=1e9, **settings):
        settings = {"llm_model": "m", "llm_base_url": model.url if model else "", "llm_api_key": KEY, **settings}
        return Client(ModelSettings(**settings), tmp_path / "replies", lambda: seconds_left)

    return make


def ask(text, **fields):
    return Request(messages=(Message(role="user", content=text),), **fields)


def ask_many(client, count):
    return client.each(client.ask, [ask(f"question {number}") for number in range(count)])


def test_a_request_holds_only_what_every_provider_takes(connect):
    with serve(["hello"]) as model:
        client = connect(model, **PRICES)
        assert client.ask(ask("hi")).text == "hello"
    assert model.bodies == [{"model": "m", "messages": [{"role": "user", "content": "hi"}], "max_tokens": 4096}]
    assert model.keys == [f"Bearer {KEY}"]
    usage = client.finish()
    assert (usage.requests, usage.input_tokens, usage.output_tokens) == (1, 100, 20)
    assert usage.cost == pytest.approx(0.0004)


def test_presets_give_the_address_and_the_name_of_the_token_limit():
    def endpoint(**settings):
        return Endpoint.from_settings(ModelSettings(llm_model="m", **settings))

    by_name, by_address = endpoint(llm_provider="openai"), endpoint(llm_base_url="https://api.openai.com/v1/")
    assert by_name == by_address
    assert "max_completion_tokens" in by_name.body(ask("x"))
    assert by_name.lacks_key
    assert not endpoint(llm_provider="llama.cpp").lacks_key
    assert not endpoint(llm_provider="ollama").fits(ask("x" * 20_000))
    assert endpoint(llm_provider="ollama", llm_context_tokens=32_000).fits(ask("x" * 20_000))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"llm_model": ""}, "PALM_LLM_MODEL"),
        ({}, "PALM_LLM_BASE_URL"),
        ({"llm_base_url": "127.0.0.1:1/v1"}, "not an http"),
        ({"llm_base_url": "http://me:word@127.0.0.1:1/v1"}, "login"),
        ({"llm_base_url": "http://127.0.0.1:1/v1", "llm_max_cost": 1}, "prices"),
        ({"llm_base_url": "http://127.0.0.1:1/v1", "llm_api_key": "a\nb"}, "key"),
    ],
)
def test_wrong_settings_are_refused_before_any_request(connect, settings, words):
    with pytest.raises(InputError, match=words):
        connect(**settings)


def test_a_reply_is_paid_for_once_even_by_a_later_run(connect):
    with serve(["first", "second"]) as model:
        client = connect(model)
        assert [reply.text for reply in client.each(client.ask, [ask("q")] * 4)] == ["first"] * 4
        later = connect(model)
        assert later.ask(ask("q")).text == "first"
        assert later.ask(ask("q", sample=1)).text == "second"
    assert len(model.bodies) == 2
    assert later.finish().cached_replies == 1


def test_a_damaged_cache_entry_is_asked_again(connect, tmp_path):
    with serve(["first", "second"]) as model:
        connect(model).ask(ask("q"))
        next(tmp_path.rglob("*.json")).write_text('{"te')
        assert connect(model).ask(ask("q")).text == "second"


@pytest.mark.parametrize(
    "fault",
    [
        error(500),
        error(429, "slow down", {"Retry-After": "0"}),
        Answer("<html>proxy</html>"),
        Answer({"error": {"message": "busy"}}),
        Answer({"choices": []}),
        None,
    ],
)
def test_a_passing_fault_is_retried(connect, fault):
    with serve([fault, fault, "at last"]) as model:
        client = connect(model)
        assert client.ask(ask("q")).text == "at last"
    assert client.finish().requests == 3


def test_a_slow_reply_is_given_up_and_asked_again(connect):
    release = threading.Event()
    with serve(lambda _: "late" if len(model.bodies) == 1 and release.wait(60) else "prompt") as model:
        reply = connect(model, llm_timeout=1, llm_retries=10).ask(ask("q"))
        release.set()
    assert reply.text == "prompt"


@pytest.mark.parametrize(
    ("refusal", "name"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "model key"),
        (error(429, "pay up", type="insufficient_quota"), "model quota"),
        (error(429, code="project_spend_limit_exceeded"), "model quota"),
        (error(402, "Insufficient Balance"), "model quota"),
        (error(404, "no such model"), "model endpoint"),
        (error(400, param="temperature", code="unsupported_value"), "model endpoint"),
    ],
)
def test_a_lasting_refusal_is_sent_once_and_never_shows_the_key(connect, refusal, name):
    with serve([refusal]) as model:
        client = connect(model)
        failures = ask_many(client, 8)
    assert len(model.bodies) == 1
    assert all(isinstance(failure, Stopped) for failure in failures)
    assert KEY not in "".join(traceback.format_exception(failures[0]))
    assert client.finish().stopped_by == name


def test_an_endpoint_that_never_answers_stops_the_run_after_one_request(connect):
    with serve([error(503)]) as model:
        failures = ask_many(connect(model, llm_retries=2), 8)
    assert len(model.bodies) == 3
    assert all(isinstance(failure, Stopped) for failure in failures)


def test_one_refused_request_does_not_cost_the_others(connect):
    with serve(lambda prompt: error(400, "filtered") if prompt.endswith("0") else "fine") as model:
        answers = ask_many(connect(model), 4)
    assert [isinstance(answer, NoReply) for answer in answers] == [True, False, False, False]


def test_an_echoed_key_reaches_neither_the_reply_nor_the_cache(connect, tmp_path):
    with serve([f"your key is {KEY}"]) as model:
        assert connect(model).ask(ask("q")).text == "your key is ***"
    assert KEY not in next(tmp_path.rglob("*.json")).read_text()


@pytest.mark.parametrize(
    "overflow",
    [
        error(400, code="context_length_exceeded"),
        error(400, "This model's maximum context length is 8 tokens", code="invalid_request_error"),
        error(400, type="exceed_context_size_error"),
        error(400, "prompt is too long"),
    ],
)
def test_a_long_prompt_is_replaced_by_a_shorter_one(connect, overflow):
    with serve(lambda prompt: overflow if len(prompt) > 10 else "fits") as model:
        client = connect(model)
        request, reply = client.ask_fitting([ask("x" * 50), ask("short")])
        with pytest.raises(PromptTooLong):
            client.ask_fitting([ask("x" * 50)])
    assert (request, reply.text) == (ask("short"), "fits")
    assert client.stopped is None


def test_no_more_requests_are_open_than_allowed(connect):
    open_now, peak, both = [], [], threading.Barrier(2)

    def script(prompt):
        open_now.append(prompt)
        peak.append(len(open_now))
        if prompt != "first":
            both.wait(30)
        open_now.remove(prompt)
        return "ok"

    with serve(script) as model:
        client = connect(model, llm_concurrency=2)
        client.ask(ask("first"))
        ask_many(client, 6)
    assert max(peak) == 2


@pytest.mark.parametrize(
    ("limit", "sent"),
    [
        ({"llm_max_requests": 3}, 3),
        # A reply costs 120 tokens, and a request reserves 1.2 times its 15 and the longest reply's 200.
        ({"llm_max_tokens": 500}, 3),
        ({"llm_max_tokens": 257}, 0),
        ({"llm_max_cost": 0.003}, 2),
    ],
)
def test_a_limit_is_never_passed_however_many_ask_at_once(connect, limit, sent):
    with serve(["ok"]) as model:
        client = connect(model, llm_reply_tokens=200, llm_concurrency=8, **PRICES, **limit)
        answers = ask_many(client, 8)
    assert len(model.bodies) == sent
    assert sum(isinstance(answer, BudgetSpent) for answer in answers) == 8 - sent
    assert [client.finish().stopped_by] == list(limit)


def test_nothing_is_sent_once_the_time_is_up(connect):
    with serve(["ok"]) as model:
        client = connect(model, seconds_left=0)
        with pytest.raises(BudgetSpent, match="time-budget"):
            client.ask(ask("q"))
    assert (model.bodies, client.stopped) == ([], None)


def test_usage_that_the_provider_omits_stays_unknown(connect):
    with serve([completion(None, usage=None, finish="length"), "ok"]) as model:
        client = connect(model, **PRICES)
        reply = client.ask(ask("a"))
        client.ask(ask("b"))
    usage = client.finish()
    assert (reply.text, reply.truncated) == ("", True)
    assert (usage.input_tokens, usage.output_tokens, usage.cost, usage.stopped_by) == (None, None, None, "")
    assert usage.estimated_tokens > 0


def test_omitted_usage_stops_a_run_with_a_cost_limit(connect):
    with serve([completion("ok", usage=None)]) as model:
        client = connect(model, llm_max_cost=100, **PRICES)
        assert client.ask(ask("a")).text == "ok"
        with pytest.raises(BudgetSpent, match="does not report usage"):
            client.ask(ask("b"))


def test_a_conversation_carries_tool_calls_and_their_results(connect):
    call = {"id": "c1", "type": "function", "function": {"name": "view", "arguments": '{"path": "a.c"}'}}
    request = ask("fix it", tools=(Tool(name="view", description="Shows a file.", parameters={"type": "object"}),))
    with serve([completion(None, tool_calls=[call]), "done"]) as model:
        client = connect(model)
        reply = client.ask(request)
        result = Message(role="tool", content="int a;", tool_call_id=reply.tool_calls[0].id)
        client.ask(request.model_copy(update={"messages": (*request.messages, reply.as_message(), result)}))
    assert model.bodies[0]["tools"][0]["function"]["name"] == "view"
    assert model.bodies[1]["messages"][1]["tool_calls"] == [call]
    assert model.bodies[1]["messages"][2] == {"role": "tool", "content": "int a;", "tool_call_id": "c1"}


def test_requests_go_out_and_answers_come_back_as_batch_files(connect, tmp_path):
    requests, answers = tmp_path / "requests.jsonl", tmp_path / "my answers.jsonl"
    client = connect(llm_batch_requests=requests)
    assert all(isinstance(answer, ReplyPending) for answer in ask_many(client, 2))
    assert client.finish().pending_requests == 2
    first, second = sorted(map(json.loads, requests.read_text().splitlines()), key=lambda line: str(line["body"]))
    assert (first["method"], first["url"], first["body"]["model"]) == ("POST", "/v1/chat/completions", "m")
    assert KEY not in requests.read_text()

    lines = [
        {"custom_id": first["custom_id"], "response": {"status_code": 200, "body": completion("größer\u2028").body}},
        {"custom_id": second["custom_id"], "response": None, "error": {"code": "batch_expired"}},
    ]
    answers.write_bytes("".join(json.dumps(line, ensure_ascii=False) + "\r\n" for line in lines).encode("utf-8-sig"))
    client = connect(llm_batch_requests=requests, llm_batch_answers=answers)
    answered, waiting = ask_many(client, 2)
    client.finish()
    assert answered.text == "größer\u2028"
    assert isinstance(waiting, ReplyPending)
    assert [json.loads(line)["custom_id"] for line in requests.read_text().splitlines()] == [second["custom_id"]]
    with pytest.raises(InputError, match=r"Line 1 of .*requests\.jsonl"):
        connect(llm_batch_requests=answers, llm_batch_answers=requests)
