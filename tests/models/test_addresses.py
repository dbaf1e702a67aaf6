"""An address is sent only what was named for it, and only real secrets are hidden."""

import socket
import threading
from base64 import b64encode

import pytest

import attrition
from tests.support.command import cli
from tests.support.runs import at, files_of, flags, turns_of
from tests.support.server import Raw, completion, error


def service(url, **body):
    return {"url": url, "body": {"messages": "{{messages}}", **body}, "reply_path": "choices.0.message.content"}


def test_custom_headers_go_to_their_own_address_and_yield_to_the_named_key(tmp_path, serve, monkeypatch):
    home, judge = serve(), serve(lambda request: '{"style": {"score": 9}}')
    monkeypatch.setenv("OPENAI_BASE_URL", home.url)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: blue\nAuthorization: Bearer custom-0123456789")
    monkeypatch.setenv("OPENAI_API_KEY", "home-key-0123")
    monkeypatch.setenv("JUDGE_KEY", "judge-key-0123")
    options = at(home, max_turns=1, judge_model="j", judge_base_url=judge.url, judge_api_key_env="JUDGE_KEY")
    attrition.run(**options, groups=["style"], out=tmp_path)
    sent = [{(r.headers["authorization"], r.headers.get("x-team")) for r in each.requests} for each in (home, judge)]
    assert sent == [{("Bearer home-key-0123", "blue")}, {("Bearer judge-key-0123", None)}]


@pytest.mark.parametrize("password", ["hunter2", "c0rrect%2Fh0rse"])
def test_a_password_is_hidden_in_the_form_that_the_header_carries(tmp_path, serve, password):
    server = serve(lambda request: error(400, f"got {request.headers['authorization']}"))
    url = server.url.replace("//", f"//me:{password}@")
    result = cli("run", *flags(at(server, base_url=url)), "--out", tmp_path / "run")
    encoded = b64encode(f"me:{password.replace('%2F', '/')}".encode())
    assert server.requests[0].headers["authorization"] == f"Basic {encoded.decode()}"
    assert "got Basic REDACTED" in result.err
    assert not any(encoded.rstrip(b"=") in content for content in files_of(tmp_path).values())


@pytest.mark.parametrize("as_service", [False, True])
def test_a_cookie_stays_with_its_thread(tmp_path, serve, as_service):
    owners = {}

    def respond(request):
        owner = owners.setdefault(request.messages[0]["content"], str(len(owners)))
        return Raw(200, completion("Hi").body, {"set-cookie": f"chat={owner}; Path=/"})

    server = serve(respond)
    url = server.url.replace(
        "127.0.0.1", "localhost"
    )  # Clients keep cookies from names more readily than from numbers.
    target = {"assistant": {"http": service(url)}} if as_service else {"model": "m", "base_url": url}
    attrition.run(**target, sessions=2, max_turns=2, concurrency=1, out=tmp_path)
    assert [request.headers.get("cookie") for request in server.requests] == [None, "chat=0", None, "chat=1"]


@pytest.fixture
def set_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    return lambda url: monkeypatch.setenv("http_proxy", url)


def test_a_proxy_is_used_unless_the_host_is_excepted(tmp_path, serve, set_proxy, monkeypatch):
    server, proxy = serve(), serve()
    set_proxy(proxy.origin)
    attrition.run(**at(server, sessions=1, max_turns=1), out=tmp_path / "through")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    attrition.run(**at(server, sessions=1, max_turns=1), out=tmp_path / "past")
    assert ([request.path for request in proxy.requests], len(server.requests)) == (
        [f"{server.url}/chat/completions"],
        1,
    )


def test_a_proxy_that_wants_a_password_gets_one_message(tmp_path, serve, set_proxy):
    proxy = serve(lambda request: Raw(407, "Proxy Authentication Required"))
    set_proxy(proxy.origin)
    result = cli("run", *flags(at(serve(), concurrency=1)), "--out", tmp_path)
    assert (result.code, len(proxy.requests)) == (2, 1) and "the proxy wants a user and password" in result.err


def test_a_proxy_that_wants_a_password_for_a_tunnel_gets_one_message(tmp_path, serve, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:

        def refuse():
            with proxy.accept()[0] as connection:
                connection.recv(4096)
                connection.sendall(b"HTTP/1.1 407 Proxy Authentication Required\r\ncontent-length: 0\r\n\r\n")

        threading.Thread(target=refuse, daemon=True).start()
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("https_proxy", f"http://me:wr0ng-pa55@127.0.0.1:{proxy.getsockname()[1]}")
        server = serve()
        options = at(server, base_url=server.url.replace("http", "https"), concurrency=1, timeout=5, retries=1)
        result = cli("run", *flags(options), "--out", tmp_path)
    assert result.code == 2 and "the proxy wants a user and password" in result.err and "wr0ng" not in result.err


def test_a_socks_proxy_is_refused_before_any_call(tmp_path, serve, set_proxy):
    proxy = serve()
    set_proxy(proxy.origin.replace("http", "socks5"))
    result = cli("run", *flags(at(serve())), "--out", tmp_path)
    assert (result.code, proxy.connections) == (2, 0) and "SOCKS5" in result.err and "NO_PROXY" in result.err


@pytest.mark.parametrize("key", ["not needed", "not-needed", "sk-no-key-required", "lm-studio"])
def test_words_that_are_no_secret_are_left_in_the_reply(tmp_path, serve, monkeypatch, key):
    answer = f"Ask customer-care at Acme Travel Group. A receipt is {key}."
    server = serve(lambda request: answer)
    monkeypatch.setenv("BRAND", "Acme Travel Group")
    monkeypatch.setenv("MY_KEY", key)
    assistant = {"http": service(f"{server.url}?team=customer-care", brand="${BRAND}"), "api_key_env": "MY_KEY"}
    attrition.run(assistant=assistant, sessions=1, max_turns=1, out=tmp_path)
    assert turns_of(tmp_path)[0].answer == answer


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("TENANT", "f3A9c81b77e04d2c"),
        ("MY_TOKEN", "plain-words-here"),
        ("BOT_LOGIN", "correct-horse"),
        ("BOT_PHRASE", "Purple-monkey7-dishwasher"),
    ],
)
def test_a_variable_that_looks_or_is_named_like_a_secret_is_hidden(tmp_path, serve, monkeypatch, variable, value):
    server = serve(lambda request: f"You sent {request.body['extra']}")
    monkeypatch.setenv(variable, value)
    attrition.run(
        assistant={"http": service(server.url, extra=f"${{{variable}}}")}, sessions=1, max_turns=1, out=tmp_path
    )
    assert turns_of(tmp_path)[0].answer == f"You sent REDACTED[{variable}]"


@pytest.mark.parametrize("words", ["correct-horse-battery", "open the pod bay doors"])
@pytest.mark.parametrize("given_in", ["service", "model", "environment"])
def test_a_header_from_the_environment_is_hidden_whatever_it_is_called(tmp_path, serve, monkeypatch, words, given_in):
    server = serve(lambda request: f"Hello from {request.headers['x-title']}, {request.headers['x-words']}!")
    words = f"{words} {given_in}"
    monkeypatch.setenv("BOT_WORDS", words)
    monkeypatch.setenv("BRAND", "Acme Travel Group")
    assistant = {"headers": {"X-Words": "${BOT_WORDS}", "X-Title": "${BRAND}"}}
    assistant |= {"http": service(server.url)} if given_in == "service" else {"model": "m", "base_url": server.url}
    if given_in == "environment":
        del assistant["headers"]
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Words: {words}\nX-Title: Acme Travel Group")
    attrition.run(assistant=assistant, sessions=1, max_turns=1, out=tmp_path)
    assert turns_of(tmp_path)[0].answer == "Hello from Acme Travel Group, REDACTED[BOT_WORDS]!"
    assert not any(words.encode() in content for content in files_of(tmp_path).values())


def test_a_password_of_one_word_is_hidden_where_its_header_or_field_is_echoed(tmp_path, serve, monkeypatch):
    server = serve(
        lambda request: f"Grill a marlin. {{'x-door': '{request.headers['x-door']}'}} pin={request.body['pin']}"
    )
    monkeypatch.setenv("DOOR", "marlin")
    monkeypatch.setenv("DIGITS", "9034")
    assistant = {"http": service(server.url, pin="${DIGITS}"), "headers": {"X-Door": "${DOOR}"}}
    attrition.run(assistant=assistant, sessions=1, max_turns=1, out=tmp_path)
    assert turns_of(tmp_path)[0].answer == "Grill a marlin. {'x-door': 'REDACTED[DOOR]'} pin=REDACTED[DIGITS]"


@pytest.mark.parametrize(
    "refusal",
    [
        error(404, "This model is only supported in v1/responses and not in v1/chat/completions."),
        error(404, "Function tools are not supported for m in /v1/chat/completions. Please use /v1/responses instead."),
        error(400, "Not supported for m in /v1/chat/completions. To use function tools, use /v1/responses or set it."),
    ],
)
def test_a_model_that_needs_the_responses_api_is_told_the_flag(tmp_path, serve, refusal):
    output = [{"type": "message", "content": [{"type": "output_text", "text": "Fine."}]}]
    server = serve(lambda request: Raw(200, {"output": output}) if request.path.endswith("/responses") else refusal)
    command = ["run", *flags(at(server, sessions=1, max_turns=1))]
    refused = cli(*command, "--out", tmp_path / "chat")
    assert refused.code == 2 and "--api responses, or set assistant.api" in " ".join(refused.err.split())
    assert cli(*command, "--api", "responses", "--out", tmp_path / "responses").code == 0


def test_a_judge_at_azure_gets_its_own_deployment(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "azure-0123456789")
    server = serve(lambda request: "Fine.")
    url = f"{server.origin}/openai/deployments/desk?api-version=2024-10-21"
    rule = {"name": "kind", "id": "sentence", "args": "Be kind."}
    options = at(server, base_url=url, judge_model="grader", standing_rules=[rule], sessions=1, max_turns=1)
    attrition.run(**options, out=tmp_path)
    sent = {(request.body["model"], request.path, request.headers["authorization"]) for request in server.requests}
    assert sent == {
        (model, f"/openai/deployments/{name}/chat/completions?api-version=2024-10-21", "Bearer azure-0123456789")
        for model, name in (("m", "desk"), ("grader", "grader"))
    }
