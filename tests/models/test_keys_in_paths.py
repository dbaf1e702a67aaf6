"""A key in a URL's path is hidden as one in its query is, and the ids beside it are kept."""

import pytest

import attrition
from tests.support.command import cli
from tests.support.runs import at, files_of


def stopped_run(serve, folder, path):
    server = serve(lambda request: f"You called {request.path}")
    url = f"{server.origin}/{path}/v1"
    attrition.run(**at(server, base_url=url, max_tokens_total=30), out=folder)
    return server, url


def is_stored(text, folder):
    return any(text.encode() in content for content in files_of(folder).values())


@pytest.mark.parametrize(
    ("before", "key"),
    [
        ("proxy", "Zq8vK2mXw7Lp4Rt9Bn3c"),
        ("v3", "9f2c41d07be84a6f93c5d1e8a0b7c642"),
        ("relay", "bot417:Hq2x-9fLw7Pz_k3Vb8Nm5Td1"),
        ("models", "sk-7Gh2kq9Lw"),
        ("bot", "20261231-3a92-4f68-b1d4-7e2f9a6c8b03"),
        ("bots", "q7Xk29ZbLm4Rt8Vw3NcYp6Hd"),
        ("token", "x7k2m9q4"),
        ("webhooks", "5d0c7b1e-3a92-4f68-b1d4-7e2f9a6c8b03"),
    ],
)
def test_a_key_is_not_stored_and_resume_asks_for_it(tmp_path, serve, before, key):
    server, url = stopped_run(serve, tmp_path, f"{before}/{key}")
    refused = cli("resume", tmp_path, "--max-tokens-total", 9999)
    assert refused.code == 2 and "--base-url" in refused.err
    assert cli("resume", tmp_path, "--max-tokens-total", 9999, "--base-url", url).code == 0
    assert {request.path for request in server.requests} == {f"/{before}/{key}/v1/chat/completions"}
    assert not is_stored(key, tmp_path)


def test_a_key_that_a_variable_holds_resumes_by_itself(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("GATEWAY_TOKEN", "purple-walrus-sandwich")
    stopped_run(serve, tmp_path, "purple-walrus-sandwich")
    assert cli("resume", tmp_path, "--max-tokens-total", 9999).code == 0
    assert not is_stored("purple-walrus", tmp_path)


@pytest.mark.parametrize(
    "path",
    [
        "openai/deployments/gpt4o-eastus2-2024-08-06",
        "hf-inference/Mixtral-8x22B-Instruct-v0.1",
        "accounts/0b7e5a3c91d24f86a7c3e9d15b8f2a40/ai",
        "flows/1c9e4f7a-62b8-4d35-9a0e-8f3b7d2c5e61",
        "v2/k3x9q7w2m5z8p1/openai",
    ],
)
def test_ids_and_names_resume_without_being_given_again(tmp_path, serve, path):
    stopped_run(serve, tmp_path, path)
    assert cli("resume", tmp_path, "--max-tokens-total", 9999).code == 0
    assert is_stored(f"You called /{path}/", tmp_path)
