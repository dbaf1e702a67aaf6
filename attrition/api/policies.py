"""Listing and rendering service policies, which must not wait for the engine's imports."""

import os
import shlex
from pathlib import Path

from attrition.core.errors import InputError, suggestion
from attrition.core.records import Record
from attrition.scenarios.procedures.loading import load_policies
from attrition.scenarios.procedures.rendering import format_named, render


class PolicyInfo(Record):
    id: str
    title: str
    group: str
    branches: int
    """Those that cases are drawn for."""
    actions: tuple[str, ...]
    deciding_facts: tuple[str, ...]
    languages: tuple[str, ...]
    choices: tuple[str, ...]
    """What the policy's author decided where its source was ambiguous."""


def procedures_list(policies: str | Path | None = None) -> list[PolicyInfo]:
    """The policies in a file or folder, or else the built-in ones. A faulty policy raises `InputError`."""
    policy_set = load_policies(policies)
    translations = policy_set.source.translations
    return [
        PolicyInfo(
            id=policy.id,
            title=policy.title,
            group=policy.text.group,
            branches=len(policy.drawable),
            actions=policy.actions,
            deciding_facts=tuple(policy.everyone),
            languages=tuple(
                sorted({"en", *(code for code in translations if policy.id in translations[code].policies)})
            ),
            choices=tuple(entry.choice for entry in policy.text.ambiguous),
        )
        for policy in policy_set.select()
    ]


def procedures_render(policy: str, format: str = "nested", policies: str | Path | None = None) -> str:
    """One policy as an assistant is given it: `nested` if-then text, `flat` rules, or those rules as `json`.

    `policy` is an id, or the path of a file that holds just one policy.
    """
    policy_set = load_policies(policies)
    if policies is None and policy not in policy_set.policies and os.path.exists(policy):
        path, policy_set = policy, load_policies(policy)
        policy, *others = policy_set.policies
        if others:
            raise InputError(
                f"{path} holds several policies: {', '.join(policy_set.policies)}. "
                f"Name one, as in: attrition procedures render {policy} --policies {shlex.quote(path)}"
            )
    if policy not in policy_set.policies:
        raise InputError(f"unknown policy {policy!r}. {suggestion(policy, policy_set.policies)}")
    return render(policy_set, policy_set.policies[policy], format_named(format))
