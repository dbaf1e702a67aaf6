"""One registration for constraints, behaviours and kinds of scenario, built in or not."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import entry_points
from typing import ClassVar, TypeVar

from attrition.core.errors import InputError, PluginError, crash_report, suggestion
from attrition.core.spelling import word_meant

ENTRY_POINT_GROUP = "attrition.plugins"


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
    for (kind, other), taken in _classes.items():
        # Settings take ids in any spelling, so a plugin's must not be a spelling of a built-in one.
        if kind == cls._kind and is_builtin(taken) != is_builtin(cls) and word_meant(name, [other]) == other:
            plugins_id, built_in = (name, other) if is_builtin(taken) else (other, name)
            raise PluginError(f"the {kind} id {plugins_id!r} is too like the built-in {built_in!r}; choose another")
    # The same class may come again: a notebook cell is run twice, or a plugin file is edited.
    if (
        (same := _classes.get((cls._kind, name)))
        and same.__name__ != cls.__name__
        and same.__module__ != cls.__module__
    ):
        raise PluginError(f"the {cls._kind} id {name!r} is already taken by {same.__module__}")
    _classes[cls._kind, name] = cls
    return cls


def is_builtin(cls: type) -> bool:
    return cls.__module__.partition(".")[0] == "attrition"


def registered(base: type[E]) -> dict[str, type[E]]:
    return {name: cls for (_, name), cls in _classes.items() if issubclass(cls, base)}


def id_meant(base: type[Extension], written: str) -> str:
    """The registered id that this is a spelling of, such as `length` for `Length`, or else the text as it is."""
    return written if (base._kind, written) in _classes else word_meant(written, registered(base))


def find(base: type[E], name: str) -> type[E] | None:
    """Among those that are loaded already."""
    found = _classes.get((base._kind, name))
    return found if found and issubclass(found, base) else None


def lookup(base: type[E], name: str) -> type[E]:
    if (base._kind, name) not in _classes:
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
