"""A key typed into a fork, and a Vercel route that is sent the wrong form of messages."""

import pytest

import attrition
from tests.models.test_streams import ask_service
from tests.support.runs import at
from tests.support.server import Raw

KEY = "sk-proj-4Jq81mVt0aa93KdLw7Yx2"


def test_a_key_typed_into_a_fork_is_sent_and_not_stored(tmp_path, serve, monkeypatch):
    server = serve()
    attrition.run(**at(server, sessions=1, max_turns=1), out=tmp_path / "run")
    monkeypatch.setenv("SHOP_KEY", KEY)
    attrition.fork(
        tmp_path / "run", session=0, turn=1, message=f"Use {KEY}", api_key_env="SHOP_KEY", out=tmp_path / "fork"
    )
    assert KEY in server.requests[-1].messages[-1]["content"]
    assert not [file for file in (tmp_path / "fork").iterdir() if KEY.encode() in file.read_bytes()]


@pytest.mark.usefixtures("quick_retries")
def test_a_route_that_crashes_on_messages_is_told_of_ui_messages(tmp_path, serve):
    assert "{{ui_messages}}" in ask_service(tmp_path, serve, Raw(500)).incomplete[0].detail
