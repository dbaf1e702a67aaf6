"""The errors that callers can catch."""

import sysconfig
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from pathlib import Path


class AttritionError(Exception):
    """Base of every error that Attrition raises on purpose. The message is fit to show to a user."""


class InputError(AttritionError):
    """Bad usage, settings or input. The command line exits with 2."""


class PluginError(AttritionError):
    """A plugin's code failed. It never counts against the assistant."""


class IncompleteError(AttritionError):
    """Work stopped before its end, for a cause that may pass. The command line exits with 3."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence to put after "unknown X": the nearest right name, or else the choices."""
    if not (names := sorted(known)):
        return "There are none."
    nearest = get_close_matches(word, names, n=1) or get_close_matches(word.lower(), names, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(names)}."


def crash_report(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}{own_place(traceback.extract_tb(error.__traceback__))}"


def is_users_file(filename: str) -> bool:
    """Whether it is the user's own code, and not ours, Python's or a library's."""
    return not filename.startswith(_installed_folders())


@cache
def _installed_folders() -> tuple[str, ...]:
    return (str(Path(__file__).parents[1]), *map(sysconfig.get_path, ("stdlib", "purelib")), "<")


def own_place(frames: Iterable[traceback.FrameSummary]) -> str:
    """The innermost of these frames that is in the user's own code, in brackets."""
    own = [frame for frame in frames if is_users_file(frame.filename)]
    return f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
