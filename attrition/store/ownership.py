"""Telling this installation's runs from other people's.

A run names Python targets, addresses and key variables. Playing someone else's as stored would run their code, or
send our keys to their server.
"""

import hashlib
import hmac
import json
import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from attrition.core.errors import InputError
from attrition.core.records import Json
from attrition.store.reader import is_run, open_run, tables_of
from attrition.store.schema import DATABASE


def state_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "attrition"


def _installation_id() -> bytes | None:
    try:
        file = state_folder() / "installation"
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            # Linked into place, so that two first runs at once agree.
            draft = file.with_name(secrets.token_hex(8))
            draft.touch(0o600)
            draft.write_text(secrets.token_hex(32))
            with suppress(FileExistsError):
                os.link(draft, file)
            draft.unlink()
        return file.read_bytes()
    except (OSError, RuntimeError):
        return None


def signature(settings: Mapping[str, Json]) -> str:
    """Empty where there is no home folder to keep an id in. Such runs count as someone else's."""
    if not (installation := _installation_id()):
        return ""
    return hmac.new(installation, json.dumps(settings, sort_keys=True).encode(), "sha256").hexdigest()


def is_ours(settings: Mapping[str, Json], owner: str) -> bool:
    return bool(owner) and owner == signature(settings)


def is_foreign(folder: Path) -> bool:
    """Whether the run in this folder was made elsewhere. Every other file in the folder then counts as foreign too."""
    # A link to one of our own runs would lend the folder that run's signature.
    if (folder / DATABASE).is_symlink():
        return True
    try:
        with open_run(folder) as run:
            return not is_ours(tables_of(run).manifest()["settings"], run.manifest.owner)
    except InputError:
        return True


def foreign_run_around(file: Path) -> Path | None:
    """The folder of someone else's run that holds this file, at any depth, or a link to it."""
    folders = (*Path(os.path.abspath(file)).parents, *Path(os.path.realpath(file)).parents)
    return next((folder.resolve() for folder in dict.fromkeys(folders) if is_run(folder) and is_foreign(folder)), None)


def check_has_no_links(folder: Path) -> None:
    """Call it before writing into an existing run. We never make a link there, and one would lead the write outside."""
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in (*folders, *files)):
            if path.is_symlink():
                raise InputError(f"{path} is a symbolic link, and no link in a run's folder is followed. Remove it.")


def _approval(scenario: Path, file: Path) -> Path:
    pair = json.dumps([os.path.realpath(scenario), os.path.realpath(file)])
    return state_folder() / "approved" / hashlib.sha256(pair.encode()).hexdigest()[:32]


def approve(scenario: Path, file: Path) -> None:
    """Remember that the user named this file for this scenario, which may then read it on this machine."""
    # With no home folder, the scenario will ask for --trust.
    with suppress(OSError, RuntimeError):
        _approval(scenario, file).parent.mkdir(parents=True, exist_ok=True)
        _approval(scenario, file).touch()


def is_approved(scenario: Path, file: Path) -> bool:
    with suppress(OSError, RuntimeError):
        return _approval(scenario, file).exists()
    return False
