import gc
import os
import sys

import pytest
from hypothesis import settings

from attrition.core import registry as _registry
from attrition.core.errors import InputError
from attrition.core.garbage import freeze_loaded_objects
from tests.support.paths import ROOT, SHARED_DATA
from tests.support.server import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--soak", action="store_true", help="run the long loops in place of the tests")


def pytest_configure():
    gc.set_threshold(20_000, 20, 100)  # A full collection walks every library that a test has imported.


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    gc.disable()  # Importing leaves little garbage.
    try:
        return (yield)
    finally:
        freeze_loaded_objects()
        gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if bool(item.get_closest_marker("soak")) == config.getoption("soak")]
    for item in items:
        if "browser" in item.fixturenames or item.path.is_relative_to(ROOT / "tests" / "runner" / "workers"):
            item.add_marker("heavy")


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    """No test sees a real key or writes to the home folder, and a forgotten URL stays on loopback."""
    nobody = Server()
    nobody.stop()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("OPENAI_", "LANGSMITH_", "LANGCHAIN_"))]:
            patch.delenv(name)
        patch.setenv("OPENAI_BASE_URL", nobody.url)
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _no_waiting_for_the_disk():
    """Only a power cut would show the difference. Commands in processes of their own still wait."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("attrition.store.writer._SYNCHRONOUS", "OFF")
        yield


@pytest.fixture(autouse=True)
def _forget_plugins(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    before = dict(_registry._classes)
    yield
    for key, cls in list(_registry._classes.items()):
        if key not in before and not _registry.is_builtin(cls):
            del _registry._classes[key]
    _registry._classes.update(before)


@pytest.fixture
def serve():
    """Starts servers on loopback, and stops them after the test."""
    servers = []

    def start(*respond):
        servers.append(Server(*respond))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("attrition.models.calling.FIRST_WAIT", 0.001)
    monkeypatch.setattr("attrition.models.calling.LONGEST_WAIT", 0.01)


@pytest.fixture(params=["short", pytest.param("full", marks=pytest.mark.soak)])
def conformance_runs(request, monkeypatch):
    """Outside the soak, `check_behaviour` and `check_constraint` play and replay fewer sessions."""
    if request.param == "short":
        monkeypatch.setattr("attrition.testing._conformance._RUN_SIZE", {"sessions": 1, "max_turns": 25})


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the reference data is not beside this checkout")
    return SHARED_DATA


@pytest.fixture
def saved(tmp_path):
    """Writes a file, byte for byte, and returns its path."""

    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def refusal(tmp_path):
    """The message of the InputError that a call raises, without the folder."""

    def message(read, *args, **kwargs):
        with pytest.raises(InputError) as caught:
            read(*args, **kwargs)
        return str(caught.value).removeprefix(str(tmp_path)).lstrip("/\\")

    return message
