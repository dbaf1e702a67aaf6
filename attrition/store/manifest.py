"""What a run says about itself."""

from pydantic import Field

from attrition.core.records import Json, Record

CHECKERS = "the built-in checkers"


def resumed_after(changed: str) -> str:
    """The note that a run keeps. Stored runs hold no other record of the change, so these words must stay."""
    return f"Resumed after a change to {changed}."


class Ancestor(Record):
    """The run that a fork was made from."""

    run_id: str
    name: str
    session: int
    turn: int
    settings: dict[str, Json]
    """What the turns before `turn` were played with."""
    checkers: int = 1
    """The version that scored those turns. Forks that do not say were made when there was only one."""
    simulator: str = ""
    """The version that played those turns."""


class PluginRecord(Record):
    name: str
    spec: str
    digest: str


class Manifest(Record):
    run_id: str
    kind: str
    created: str
    version: str
    checkers: int
    simulator: str = ""
    """The `simulator_version` that played all of the run's own turns. Empty if it is unknown, or several did."""
    settings: dict[str, Json]
    model: str
    deviations: tuple[str, ...] = ()
    """How the run departs from the standard protocol."""
    notes: tuple[str, ...] = ()
    sources: dict[str, str] = Field(default_factory=dict)
    """The input files by their short names, with the SHA-256 that each had."""
    plugins: tuple[PluginRecord, ...] = ()
    lineage: tuple[Ancestor, ...] = ()
    """Oldest first."""
    owner: str = ""
    """Proof that this installation made the run and chose its models."""


def changed_on_resume(manifest: Manifest) -> list[str]:
    """The plugins, and `CHECKERS`, that changed part of the way through the run."""
    names = (*(plugin.name for plugin in manifest.plugins), CHECKERS)
    return [name for name in names if resumed_after(name) in manifest.notes]
