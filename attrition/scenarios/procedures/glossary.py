"""The names of a run's policies, branches and facts, for the report."""

from collections.abc import Mapping
from dataclasses import replace

from attrition.core.records import Json, Verdict
from attrition.scenarios.glossary import Facts, Glossary, in_words
from attrition.scenarios.procedures.metrics import POLICY_COLUMN, SLIP_COLUMN
from attrition.scoring.kinds import group_title, group_words
from attrition.scoring.metrics import Table
from attrition.scoring.results import Results
from attrition.store.reader import tables_of


class PolicyGlossary(Glossary):
    def __init__(self, results: Results) -> None:
        super().__init__(results)
        inputs = tables_of(results.run).inputs() if results.run else {}
        policy_set = inputs.get("desk", {})
        self._titles = {name: policy.get("title") for name, policy in policy_set.get("policies", {}).items()}
        self._labels = {name: fact.get("label") for name, fact in policy_set.get("facts", {}).items()}
        self._branches = {(each["policy"], each["branch"]): each["when"] for each in inputs.get("branches", ())}

    def _policy(self, name: str) -> str:
        return f"{title} ({name})" if (title := self._titles.get(name)) else name

    def _label(self, fact: str) -> str:
        return self._labels.get(fact) or fact.replace("_", " ")

    def about_session(self, data: Mapping[str, Json]) -> Facts:
        if self._titles and "policy" in data:
            data = {**data, "policy": self._policy(data["policy"])}
            data.pop("conversation", None)  # The task's question quotes it.
        return super().about_session(data)


class ProcedureGlossary(PolicyGlossary):
    def table(self, table: Table) -> Table:
        if table.columns[0] not in (POLICY_COLUMN, SLIP_COLUMN):
            return table
        name = self._policy if table.columns[0] == POLICY_COLUMN else lambda slip: group_title(slip, self.kind)
        return replace(table, rows=[[name(str(key)), *rest] for key, *rest in table.rows])

    def verdict(self, verdict: Verdict) -> str:
        step = verdict.key.partition("/")[2].removesuffix(f":{verdict.group}")
        return ": ".join(filter(None, (group_words(verdict.group, self.kind), step)))

    def about_session(self, data: Mapping[str, Json]) -> Facts:
        if not (data := dict(data)):
            return []
        policies, facts = data.pop("policies"), data.pop("facts")
        when = self._branches.get((policies[0], data.pop("branch")), ())
        customer = [(self._label(name), in_words(value)) for name, value in facts.items()]
        return [
            *(("Request", self._policy(name)) for name in policies),
            ("Branch", " and ".join(when) or "always"),
            *super().about_session(data),
            *((f"{label[:1].upper()}{label[1:]}", text) for label, text in customer),
        ]

    def about_turn(self, data: Mapping[str, Json]) -> Facts:
        data, notes = dict(data), []
        if told := data.pop("told", ()):
            notes.append(("The customer gave", ", ".join(map(self._label, told))))
        for request in data.pop("requests", ()):
            state = "resolved" if request["resolved"] else "not resolved" if request["closed"] else "still open"
            steps = f"{request['steps_right']} of {request['steps']} steps right"
            notes.append((self._policy(request["policy"]), f"{state}, with {steps}"))
        return [*notes, *super().about_turn(data)]
