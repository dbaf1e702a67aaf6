import json
from itertools import product

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from attrition.core.errors import InputError
from attrition.scenarios.procedures.loading import load_policies, restore_policies
from attrition.scenarios.procedures.rendering import render
from attrition.scenarios.procedures.schema import PolicyFile

HEAD = """\
facts:
  tier: {type: choice, values: [basic, plus]}
  days: {type: number, max: 100}
  sealed: {type: boolean}
  in_stock: {type: boolean}
  code: {type: text}
actions:
  refund: {arguments: [code]}
  stock: {returns: in_stock, harmless: true}
policies:
  p:
    opening: Hello.
    steps:
"""
FIRST_STEP_LINE = 14


def desk_with(tmp_path, steps):
    path = tmp_path / "policy.yaml"
    path.write_text(HEAD + "".join(f"    {line}\n" for line in steps.splitlines()))
    return load_policies(path)


@pytest.mark.parametrize(
    ("steps", "line", "words"),
    [
        ("- refund\n- {if: teir = plus, then: [refund]}", 1, "unknown fact 'teir'. Did you mean 'tier'"),
        ("- {if: tier = pluss, then: [refund]}", 0, "Did you mean 'plus'"),
        ("- refnud", 0, "unknown action 'refnud'"),
        ("- {do: refund, with: {code: $cod}}", 0, "unknown fact 'cod'"),
        ("- {do: refund, with: {kode: 1}}", 0, "no argument 'kode'"),
        ("- {do: refund, with: {code: $code + $days}}", 0, "code is not a number"),
        ("- {if: days > 5 and, then: [refund]}", 0, "expected the name of a fact at its end"),
        ("- {if: tier > 5, then: [refund]}", 0, "tier is not a number"),
        ("- {if: days > nan, then: [refund]}", 0, "not a number"),
        ("- {if: code = x, then: [refund]}", 0, "free text"),
        ("- {if: " + "not " * 500 + "sealed, then: [refund]}", 0, "nested more than 32"),
        ("- {if: sealed}", 0, "`if` needs `then`"),
        ("- {do: refund, optinal: true}", 0, "optional"),
        ("- go_to: a\nparts:\n  a: [{go_to: b}]\n  b: [refund, {go_to: a}]", 2, "cycle: a -> b -> a"),
        ("- refund\nparts:\n  spare: [refund]", 2, "part 'spare' is unreachable"),
        ("- refuse: No.\n- refund", 1, "unreachable"),
        (
            "- choose:\n  - {when: days > 5, then: [refund]}\n  - {when: days > 9, then: [stock]}\n  otherwise: []",
            2,
            "unreachable",
        ),
        ("- {if: days > 100, then: [refund]}", 0, "unreachable"),
        (
            "- choose:\n  - {when: days < 30, then: [refund]}\n  - {when: days > 30 or tier = plus, then: []}",
            0,
            'uncovered case: nothing says what to do when the days is 30 and the tier is "basic"',
        ),
        ("- {if: in_stock, then: [refund]}\n- stock", 0, "in_stock is used before stock"),
        ("- say: Hi.", -1, "no action"),
    ],
)
def test_a_faulty_policy_is_refused_with_file_line_and_cause(tmp_path, steps, line, words):
    with pytest.raises(InputError) as error:
        desk_with(tmp_path, steps)
    assert words in str(error.value)
    assert "policy.yaml" in str(error.value)
    assert f"line {FIRST_STEP_LINE + line}" in str(error.value)


def test_too_many_branches_are_refused(tmp_path):
    facts = "".join(f"  f{n}: {{type: boolean}}\n" for n in range(40))
    steps = "".join(f"      - {{if: f{n}, then: [act]}}\n" for n in range(40))
    (tmp_path / "p.yaml").write_text(
        f"facts:\n{facts}actions: {{act: {{}}}}\npolicies:\n  p:\n    opening: Hi.\n    steps:\n{steps}"
    )
    with pytest.raises(InputError, match="more than 2000 branches"):
        load_policies(tmp_path / "p.yaml")


def test_a_name_defined_in_two_files_of_a_folder_is_refused(tmp_path):
    desk_with(tmp_path, "- refund")
    (tmp_path / "second.yaml").write_text("facts:\n  days: {type: number}\n")
    with pytest.raises(InputError, match=r"second.yaml.*days is also defined in .*policy.yaml"):
        load_policies(tmp_path)


def test_no_file_of_a_folder_is_skipped_for_the_case_of_its_suffix(tmp_path):
    (tmp_path / "DESK.YAML").write_text("extends: abcd\npolicies:\n  mine: {opening: Hi., steps: [pull-up-account]}\n")
    assert list(load_policies(tmp_path).policies) == ["mine"]


def test_a_file_can_borrow_the_facts_and_actions_of_abcd(tmp_path):
    (tmp_path / "p.yaml").write_text("extends: abcd\npolicies:\n  mine: {opening: Hi., steps: [pull-up-account]}\n")
    policy_set = load_policies(tmp_path / "p.yaml")
    assert list(policy_set.policies) == ["mine"]
    assert policy_set.policies["mine"].facts == ("customer_name", "account_id")


def test_the_three_formats_state_the_same_policy(tmp_path):
    policy_set = desk_with(tmp_path, "- if: tier = plus or days <= 30\n  then: [refund]\n  else: [{refuse: Too late.}]")
    policy = policy_set.policies["p"]
    assert nx.is_directed_acyclic_graph(policy.graph)
    assert render(policy_set, policy, "nested").splitlines() == [
        '1. If the tier is "plus" OR the days is at most 30:',
        "      1. Call refund with code = the code.",
        "   Otherwise:",
        "      1. Decline, and take no further action: Too late.",
    ]
    refund, decline = ["Call refund with code = the code."], ["Decline, and take no further action: Too late."]
    assert json.loads(render(policy_set, policy, "json")) == [
        {"conditions": ['the tier is "plus"'], "actions": refund},
        {"conditions": ['the tier is "basic"', "the days is at most 30"], "actions": refund},
        {"conditions": ['the tier is "basic"', "the days is more than 30"], "actions": decline},
    ]
    assert 'If the tier is "basic" AND the days is more than 30:\n  1. Decline' in render(policy_set, policy, "flat")


def test_a_desk_survives_being_stored_as_json():
    policy_set = load_policies()
    again = restore_policies(json.loads(policy_set.source.model_dump_json(exclude_defaults=True)))
    assert [render(again, p, "json") for p in again.select()] == [
        render(policy_set, p, "json") for p in policy_set.select()
    ]


# Each of these is also Python, which gives an independent reading.
TESTS = st.sampled_from(["sealed", "tier == 'plus'", "tier != 'plus'", "days > 10", "days <= 30.5", "days in [10, 31]"])
CONDITIONS = st.recursive(
    TESTS,
    lambda inner: st.one_of(
        st.builds("not {}".format, inner),
        st.builds("({} and {})".format, inner, inner),
        st.builds("{} or {}".format, inner, inner),
    ),
    max_leaves=14,
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(CONDITIONS)
def test_branches_divide_all_customers_as_the_condition_does(condition):
    step = {"if": f"in_stock or {condition}", "then": ["refund"]}
    facts = {
        "tier": {"type": "choice", "values": ["basic", "plus"]},
        "days": {"type": "number"},
        "sealed": {"type": "boolean"},
        "in_stock": {"type": "boolean"},
    }
    source = PolicyFile(facts=facts, actions={"refund": {}}, policies={"p": {"opening": "Hi.", "steps": [step]}})
    policy = restore_policies(source.model_dump(mode="json", by_alias=True, exclude_defaults=True)).policies["p"]
    for tier, days, sealed in product(("basic", "plus"), (0, 9, 10, 11, 30, 31, 32, 1000), (True, False)):
        customer = {"tier": tier, "days": days, "sealed": sealed, "in_stock": False}
        (branch,) = policy.possible(customer)
        assert bool(branch.steps) == eval(condition, {}, customer)


@pytest.mark.parametrize(
    ("step", "unknown"), [("refund", "action 'refund'"), ("{if: sealed, then: []}", "fact 'sealed'")]
)
def test_a_file_that_declares_nothing_is_offered_no_empty_choice(tmp_path, step, unknown):
    path = tmp_path / "policy.yaml"
    path.write_text(f"policies: {{p: {{opening: Hello., steps: [{step}]}}}}")
    with pytest.raises(InputError, match=rf"unknown {unknown}\. There are none\.$"):
        load_policies(path)
