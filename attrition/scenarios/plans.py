"""A plan: all that a run needs, read and checked before any model is called."""

import hashlib
import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, Self

from typing_extensions import TypeVar

from attrition.core.errors import InputError
from attrition.core.files import Document, read_text
from attrition.core.plugins import Plugin
from attrition.core.records import Json, Role
from attrition.core.secrets import in_every_text, load_references, redact
from attrition.scenarios.keys import without_keys
from attrition.scenarios.layering import place_in
from attrition.scenarios.placeholders import placeholder_note
from attrition.scenarios.settings import RunSettings

S = TypeVar("S", bound=RunSettings, default=RunSettings, covariant=True)


@dataclass(frozen=True)
class Plan(Generic[S]):
    kind: str
    settings: S
    inputs: Mapping[str, Json] = field(default_factory=dict)
    """The content of the input files. It is stored, so the run stands alone."""
    sources: Mapping[str, str] = field(default_factory=dict)
    plugins: tuple[Plugin, ...] = ()
    objects: Mapping[Role, object] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    deviations: tuple[str, ...] = ()
    ours: bool = True
    """False while it holds an address, a key or code that someone else chose."""
    calls_assistant: bool = True
    """False where all its replies are on record."""
    document: Document | None = None
    """The scenario file, if there is one."""

    def where(self, *loc: str | int) -> str:
        """A prefix for an error about that setting."""
        return place_in(self.document, *loc)

    def changing(self, **settings: Any) -> Self:
        """The plan with settings that the kind has worked out. They are not validated."""
        return replace(self, settings=self.settings.model_copy(update=settings))

    def departing(self, *deviations: str) -> Self:
        return replace(self, deviations=tuple(dict.fromkeys((*self.deviations, *filter(None, deviations)))))

    def reading(self, paths: Iterable[Path | None]) -> Self:
        """The plan, remembering these files so that a later change to them is noticed."""
        return replace(self, sources={**self.sources, **{str(p.resolve()): fingerprint(p) for p in paths if p}})

    def hiding_keys(self) -> Self:
        """The plan, with a reference in place of each key that its input files quote."""
        return replace(self, inputs=in_every_text(dict(self.inputs), redact))

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *filter(None, notes)))


@dataclass(frozen=True)
class Rehearsal:
    """What a dry run plays, with stand-ins for the models, to estimate a run."""

    plan: Plan[Any]
    assumptions: tuple[str, ...] = ()
    open_ended: bool = True
    """Whether a session that is still going after some dozens of turns goes on in the same way to `max_turns`."""
    other_calls: int = 0
    """Those made outside any session. They are counted as calls of the average size."""
    most_calls: int | None = None
    """The run stops after so many calls, whatever is left to play."""

    def assuming(self, assumption: str) -> Self:
        return replace(self, assumptions=(*self.assumptions, assumption))


def fingerprint(path: Path) -> str:
    # A pipe cannot be read a second time.
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def with_system_prompt(plan: Plan[S], *, is_sent: bool = True) -> Plan[S]:
    """The plan with its prompt as text, and no key in it. It is the last step for every plan that may call a model."""
    plan = with_prompt_read(plan)
    plan = replace(plan, settings=without_keys(plan.settings))
    if is_sent:
        load_references(plan.settings.system_prompt)
    note = placeholder_note(plan.settings.system_prompt) if is_sent else ""
    if note and note not in plan.notes:
        # It is said at once, since some commands call a model before their run begins.
        logging.getLogger("attrition").warning(note)
        return plan.noting(note)
    return plan


def with_prompt_read(plan: Plan[S]) -> Plan[S]:
    if (file := plan.settings.system_prompt_file) is None:
        return plan
    reads_as_text = " " in str(file) and not file.suffix[1:].isalnum()
    if reads_as_text and not os.path.exists(file):
        raise InputError(
            f"no file is named {str(file)[:60]!r}. --system-prompt takes a file; "
            "the text itself can go under system_prompt in a scenario"
        )
    try:
        text = read_text(file)
    except InputError as error:
        named_at = plan.where("system_prompt_file")
        raise InputError(f"{named_at}system_prompt_file: {error}" if named_at else str(error)) from None
    return plan.changing(system_prompt=text.strip(), system_prompt_file=None).reading([file])
