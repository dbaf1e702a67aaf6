"""One registration for constraints, behaviours and kinds of scenario, built in or not."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.metadata import entry_points
from typing import ClassVar, TypeVar

from attrition.core.errors import InputError, PluginError, crash_report, suggestion
from attrition.core.spelling import word_meant

ENTRY_POINT_GROUP = "attrition.plugins"
_RESERVED = {
    *("startwith", "endwith", "format", "countableItems", "length", "existence", "forbidden", "case", "punctuation"),
    *("emotion", "reader_age", "style", "sentence", "key_points", "phrases", "revision"),
    *("complain", "remind", "distract", "revert", "borrow", "tempt", "press", "correct", "second_request"),
}
"""The built-in ids of release 0.1.0. A plugin may have taken any later one first, so it keeps it."""
_plugins_are_loaded = ContextVar("plugins_are_loaded", default=False)


class Extension:
    id: ClassVar[str]
    """The name that settings and records use. Letters, digits and underscores."""
    _kind: ClassVar[str]
    """What it is, in words for an error."""


E = TypeVar("E", bound=Extension)
_classes: dict[tuple[str, str], type[Extension]] = {}


def register(cls: type[E]) -> type[E]:
    """Class decorator that makes a `Constraint` or a `Behaviour` available under its `id`."""
    if not (isinstance(cls, type) and issubclass(cls, Extension)):
        raise PluginError(f"register takes a subclass of Constraint or Behaviour, not {cls!r}")
    name = getattr(cls, "id", None)
    if not (isinstance(name, str) and name.isidentifier()):
        raise PluginError(f"{cls.__name__} needs an `id` made of letters, digits and underscores")
    taken = _classes.get((cls._kind, name))
    if taken and was_free(name) and is_builtin(taken) != is_builtin(cls):
        _classes[cls._kind, name] = taken if is_builtin(cls) else cls
        return cls
    # The same class may come again: a notebook cell is run twice, or a plugin file is edited.
    if taken and taken.__name__ != cls.__name__ and taken.__module__ != cls.__module__:
        raise PluginError(f"the {cls._kind} id {name!r} is already taken by {taken.__module__}")
    if taken and is_builtin(taken) and not is_builtin(cls):
        raise PluginError(f"the {cls._kind} id {name!r} is built in; choose another")
    # Settings are read before plugins load, and would take such an id for a spelling of the built-in one.
    if (other := word_meant(name, _RESERVED)) != name and (cls._kind, other) in _classes:
        raise PluginError(f"the {cls._kind} id {name!r} is too like the built-in {other!r}; choose another")
    _classes[cls._kind, name] = cls
    return cls


def is_builtin(cls: type) -> bool:
    return cls.__module__.partition(".")[0] == "attrition"


def was_free(name: str) -> bool:
    """Whether a plugin for release 0.1.0 could take this id, so that a stored rule may be its own."""
    return name not in _RESERVED


def registered(base: type[E]) -> dict[str, type[E]]:
    return {name: cls for (_, name), cls in _classes.items() if issubclass(cls, base)}


def id_meant(base: type[Extension], written: str) -> str:
    """The registered id that this is a spelling of, such as `length` for `Length`, or else the text as it is."""
    if (base._kind, written) in _classes or (meant := word_meant(written, registered(base))) == written:
        return written
    if was_free(meant):
        load_entry_points()
    return written if (base._kind, written) in _classes else meant


def id_in_settings(base: type[Extension], written: str) -> str:
    """As `id_meant`, but a name that a plugin could still define stays as it is, outside `plugins_loaded`."""
    meant = id_meant(base, written)
    return written if was_free(meant) and not _plugins_are_loaded.get() else meant


@contextmanager
def plugins_loaded() -> Iterator[None]:
    before = _plugins_are_loaded.set(True)
    try:
        yield
    finally:
        _plugins_are_loaded.reset(before)


def find(base: type[E], name: str) -> type[E] | None:
    """Among those that are loaded already."""
    found = _classes.get((base._kind, name))
    return found if found and issubclass(found, base) else None


def lookup(base: type[E], name: str) -> type[E]:
    if was_free(name) or (base._kind, name) not in _classes:
        load_entry_points()
    if (found := find(base, name)) is None:
        raise InputError(
            f"unknown {base._kind} {name!r}. {suggestion(name, registered(base))} "
            "If a plugin defines it, name the plugin with --plugin."
        )
    return found


@cache
def load_entry_points() -> None:
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry.load()
        except (Exception, SystemExit) as error:
            raise PluginError(f"the installed plugin {entry.name!r} failed to load: {error!r}") from error


@contextmanager
def blaming(extension: Extension) -> Iterator[None]:
    """Report a crash inside a plugin as that plugin's."""
    try:
        yield
    except PluginError:
        raise
    except (Exception, SystemExit) as error:
        if is_builtin(type(extension)):
            raise
        raise PluginError(f"the plugin {extension._kind} {extension.id!r} crashed: {crash_report(error)}") from error


def as_text(returned: object, source: str) -> str:
    """For use under `blaming`, so that a wrong type is reported there and not where it is next used."""
    if not isinstance(returned, str):
        raise TypeError(f"{source} must give text, not {type(returned).__name__}")
    return returned
