"""Which version of the simulator this is."""

import hashlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_NOT_THE_SIMULATOR = ("cli", "report", "testing")
_SOURCE_SUFFIXES = (".py", ".toml", ".yaml", ".json", ".jsonl", ".txt")


@cache
def simulator_version() -> str:
    """A digest of its code and texts. Nobody has to remember to raise it when a template or a prompt is reworded."""
    digest = hashlib.sha256()
    for file in sorted(_PACKAGE.rglob("*"), key=Path.as_posix):
        if file.suffix in _SOURCE_SUFFIXES and file.relative_to(_PACKAGE).parts[0] not in _NOT_THE_SIMULATOR:
            digest.update(file.read_bytes())
    return digest.hexdigest()[:16]
