import logging
from urllib.parse import quote, quote_plus

import pytest

import attrition
from tests.support.command import cli, cli_process
from tests.support.runs import at, files_of, flags, turns_of
from tests.support.server import Raw, error

KEY = "sk-MARKER-0123456789abcdef"
GRADES = '{"style": {"score": 9}}'


@pytest.mark.parametrize("status", [401, 500, 400, 200])
@pytest.mark.parametrize("carrier", ["variable", "query", "password", "header"])
def test_a_key_is_in_no_output_or_file_even_when_echoed(
    tmp_path, serve, monkeypatch, caplog, quick_retries, carrier, status
):
    key = f"{KEY}-{carrier}-{status}"

    def echo(request):
        return f"Your key is {key}." if len(server.requests) < 3 else error(status, f"{'x' * 285} {key} is bad")

    server = serve(echo)
    url = {"query": f"{server.url}?key={key}", "password": server.url.replace("//", f"//me:{key}@")}.get(
        carrier, server.url
    )
    monkeypatch.setenv("OPENAI_API_KEY" if carrier == "variable" else "MY_KEY", key)
    (scenario := tmp_path / "s.yaml").write_text("headers: {X-Key: '${MY_KEY}'}" if carrier == "header" else "seed: 0")
    run = tmp_path / "run"
    with caplog.at_level(logging.INFO):
        results = [
            cli("run", scenario, *flags(at(server, base_url=url, concurrency=1, retries=1)), "--out", run),
            cli("resume", run, "--base-url", url),
            *(cli(*command, run) for command in (("score", "--json"), ("show", "--json"), ("show", "--session", 0))),
            cli("export", run, "--out", tmp_path / "eval"),
        ]
    assert results[0].code == results[1].code in (2, 3)
    first = server.requests[0]
    assert key in f"{first.path} {first.headers}" or first.headers["authorization"].startswith("Basic ")
    assert "MARKER" not in str(results) + caplog.text
    assert not any(b"MARKER" in content for content in files_of(tmp_path).values())


@pytest.mark.parametrize(
    "escaped",
    [
        str,
        quote,
        quote_plus,
        lambda key: key.replace("/", "\\/").replace("+", "\\u002B"),
        lambda key: quote(key).lower(),
    ],
)
@pytest.mark.parametrize("in_url", [False, True])
def test_a_key_with_marks_is_hidden_however_it_is_escaped(tmp_path, serve, monkeypatch, escaped, in_url):
    key = f"sk-marker{in_url:d}/abc+def=="
    server = serve(lambda request: error(404, f"{escaped(key)} at {request.path}"))
    monkeypatch.setenv("OPENAI_API_KEY", "" if in_url else key)
    url = f"{server.url}?api-key={key}" if in_url else server.url
    result = cli("run", *flags(at(server, base_url=url)), "--out", tmp_path)
    assert "REDACTED" in result.err and "marker" not in str(result)
    assert not any(b"marker" in content for content in files_of(tmp_path).values())


def test_a_placeholder_key_is_left_alone_in_replies(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "anything")
    attrition.run(**at(serve(lambda request: "ask me anything"), max_turns=1), out=tmp_path)
    assert turns_of(tmp_path)[0].answer == "ask me anything"


@pytest.mark.parametrize("key", ["sk-1234", "Wintermute", "swordfish", "4471"])
@pytest.mark.parametrize("echo", ["You sent Bearer {}.", "Incorrect API key provided: '{}'"])
def test_a_weak_key_is_not_stored_either(tmp_path, serve, monkeypatch, key, echo):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    attrition.run(**at(serve(lambda request: echo.format(key)), max_turns=1), out=tmp_path)
    assert turns_of(tmp_path)[0].answer == echo.format("REDACTED[OPENAI_API_KEY]")


def test_a_key_that_is_a_word_is_left_where_it_is_only_that_word(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "swordfish")
    attrition.run(**at(serve(lambda request: "Grill the swordfish."), max_turns=1), out=tmp_path)
    assert turns_of(tmp_path)[0].answer == "Grill the swordfish."


def authorizations(server):
    return {request.headers.get("authorization") for request in server.requests}


@pytest.mark.parametrize(("variable", "expected"), [(None, None), ("JUDGE_KEY", "Bearer judge-key-0123")])
def test_a_key_goes_only_to_the_endpoint_it_was_named_for(tmp_path, serve, monkeypatch, variable, expected):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-ours")
    monkeypatch.setenv("JUDGE_KEY", "judge-key-0123")
    home, judge, elsewhere = serve(), serve(lambda request: GRADES), serve()
    options = at(home, user_model="u", judge_model="j", judge_base_url=judge.url, judge_api_key_env=variable)
    attrition.run(**options, groups=["style"], out=tmp_path / "run")
    attrition.fork(tmp_path / "run", session=0, turn=3, base_url=elsewhere.url, out=tmp_path / "fork")
    assert {request.body["model"] for request in home.requests} == {"m", "u"}
    assert [authorizations(server) for server in (home, judge, elsewhere)] == [{f"Bearer {KEY}"}, {expected}, {None}]
    assert "org-ours" not in str(judge.requests)


def test_a_url_whose_secret_was_not_stored_is_asked_for_again(tmp_path, serve):
    server = serve()
    url = f"{server.url}?api-version=7&key={KEY}"
    attrition.run(**at(server, base_url=url, max_tokens_total=30), out=tmp_path)
    result = cli("resume", tmp_path, "--max-tokens-total", 9999)
    assert result.code == 2 and "--base-url" in result.err
    assert cli("resume", tmp_path, "--max-tokens-total", 9999, "--base-url", url).code == 0
    assert {request.path for request in server.requests} == {f"/v1/chat/completions?api-version=7&key={KEY}"}


def test_tracing_that_is_on_for_the_users_own_app_gets_nothing_from_us(tmp_path, serve, monkeypatch):
    tracer = serve(lambda request: Raw(200, {}))
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    monkeypatch.setenv("LANGSMITH_API_KEY", "unused")
    monkeypatch.setenv("LANGSMITH_ENDPOINT", tracer.origin)
    result = cli_process("run", *flags(at(serve())), "--out", tmp_path)
    assert (result.code, tracer.connections) == (0, 0)
