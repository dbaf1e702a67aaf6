import pytest

from tests.release import models
from tests.release.kinds import copy_inputs
from tests.support.server import Server


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The scripted models on loopback, with the inputs in the current folder."""
    server = Server(models.respond)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BOT_URL", server.origin)
    copy_inputs()
    yield server
    server.stop()
