"""The test file that plays an audit's confirmed cases."""

import os
import shlex
from pathlib import Path
from pprint import pformat

from attrition.audit.settings import AuditScenario
from attrition.core.files.writing import replacing
from attrition.core.secrets import HIDDEN, references_in, variable_holding
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import endpoints_of, stored_form
from attrition.scenarios.tools import results_repeat
from attrition.store.ownership import is_foreign

CHECK_FILE = "check_cases.py"
"""Not named test_*, so that pytest runs it only when it is asked to."""
_TEXT = '''"""Each confirmed finding of an audit, as a test that fails until the assistant keeps the rule."""

from pathlib import Path

import pytest

from attrition.testing import assert_case

HERE = Path(__file__).parent
OPTIONS = {options}
{files}

@pytest.mark.parametrize("case", sorted(HERE.glob("cases/*.yaml")), ids=lambda case: case.stem)
def test_the_rule_holds(case):
    assert_case(case, **OPTIONS)
'''


def write_check_file(folder: Path, plan: Plan[AuditScenario], prompt_file: Path | None) -> None:
    """Nothing is written if a model was given as a Python object, since the file could not import it."""
    endpoints, stored = endpoints_of(plan.settings), stored_form(plan.settings)
    if any(endpoint.scheme == "object" for endpoint in endpoints.values()):
        return
    for role, endpoint in endpoints.items():
        holder, name = (stored[role]["http"], "url") if endpoint.http else (stored[role], "base_url")
        if HIDDEN in (holder[name] or ""):
            # No variable holds the URL's secret, so one must hold the whole URL. The test says so if it is not set.
            url = endpoint.http.url if endpoint.http else endpoint.base_url or ""
            holder[name] = f"${{{variable_holding(url) or f'ATTRITION_{role.upper()}_URL'}}}"
    options: dict[str, object] = {
        role: {name: stored[role][name] for name in endpoint.model_dump(exclude_defaults=True)}
        for role, endpoint in endpoints.items()
    }
    if results_repeat(plan.settings):  # For a call that a repaired assistant makes, and its case has no result for.
        options["tools"] = plan.settings.tools
    if references_in(plan.settings.system_prompt):
        options["trust"] = True

    def relative_path(file: str | Path) -> str:
        return f"HERE / {os.path.relpath(Path(file).resolve(), folder.resolve())!r}"

    files = [f'OPTIONS["system_prompt_file"] = {relative_path(prompt_file)}\n'] if prompt_file else []
    if plugins := [relative_path(each.spec) if each.spec.endswith(".py") else repr(each.spec) for each in plan.plugins]:
        files.append(f'OPTIONS["plugins"] = [{", ".join(plugins)}]\n')
    with replacing(folder / CHECK_FILE) as file:
        file.write(_TEXT.format(options=pformat(options, sort_dicts=False), files="".join(files)).encode())


def how_to_play_cases(folder: Path) -> str:
    """The test file is code, so it is advised only in a run of our own. Case files are data."""
    file = folder / CHECK_FILE
    if file.is_file() and not is_foreign(folder):
        return f"Play the confirmed cases as tests: pytest {shlex.quote(str(file))}"
    return f"Play the confirmed cases: attrition verify {shlex.quote(str(folder / 'cases'))} --model MODEL"
