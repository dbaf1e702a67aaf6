"""The names, flags and JSON keys that the last release's manual shows are kept."""

import pytest

from tests.release import interface, outputs
from tests.release.pinned import assert_kept, expected, lost


def without_required(described):
    """What was required may become optional."""
    methods = {name: without_required(method) for name, method in described.get("methods", {}).items()}
    return {part: value for part, value in described.items() if part != "required"} | (
        {"methods": methods} if methods else {}
    )


@pytest.mark.parametrize("name", expected("names"))
def test_a_public_name_keeps_its_arguments_and_attributes(name):
    then, now = expected("names")[name], interface.describe(name)
    assert name in interface.public_names()
    assert_kept(without_required(then), now)
    assert interface.newly_required(then, now, name) == []


@pytest.mark.parametrize("command", expected("commands"))
def test_a_command_keeps_its_flags(command):
    then, now = expected("commands")[command], interface.help_of(command)
    assert_kept(without_required(then), now)
    assert interface.newly_required(then, now, command) == []


@pytest.mark.parametrize("name", expected("outputs"))
def test_a_command_keeps_its_exit_code_and_json_keys(name, server):
    assert_kept(expected("outputs")[name], outputs.observe(name, server))


def test_an_addition_is_no_loss_but_anything_else_is():
    then = {"a": [1, {"b": 0.5}]}
    assert lost(then, {"a": [1, {"b": 0.5, "c": 1}], "d": 2}) == []
    for now in ({}, {"a": [1]}, {"a": [1, {"b": 0.5}, 2]}, {"a": [1, {"b": 0.6}]}, {"a": [1, {}]}, {"a": None}):
        assert len(lost(then, now)) == 1
