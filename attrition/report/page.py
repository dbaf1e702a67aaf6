"""Putting the page together."""

import base64
import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from importlib.resources import files
from tempfile import TemporaryFile
from typing import BinaryIO
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined

from attrition.audit.findings import Exchange, Finding
from attrition.core.records import Json, Message
from attrition.core.text import count
from attrition.lab.diagnosis.causes import Cause
from attrition.report.audit_changes import audits_in, compare_runs
from attrition.report.charts import Chart, charts_of
from attrition.report.contents import Reported, caveats_of, failed_groups
from attrition.report.evidence import Places, evidence_places, pieces, shown_messages
from attrition.report.limits import limit_charts
from attrition.report.plots import draw
from attrition.report.transcripts import packed_sessions
from attrition.scoring import wording
from attrition.scoring.compared_runs import names_for
from attrition.scoring.comparison import PAPER_COLUMNS, Comparison, column_labels
from attrition.scoring.kinds import labels_of, scoring_of
from attrition.scoring.results import Results

_PACKAGE = "attrition.report"
_STYLES = ("page.css", "transcript.css", "audit.css")
_SCRIPTS = (
    "dom.js",
    "data.js",
    "search.js",
    "sessions.js",
    "messages.js",
    "commands.js",
    "path.js",
    "turn.js",
    "transcript.js",
    "main.js",
)


def write_page(results: Sequence[Results], metric: str | None, out: BinaryIO) -> list[Chart]:
    """Gives the page's charts. The sessions go last, so that the page can be used before a browser has read them."""
    audits = audits_in(results)
    comparison = compare_runs(results, audits, metric)
    standings = {standing.name: standing for standing in comparison.leaderboard}
    named = zip(results, names_for(results), audits, strict=True)
    runs = [Reported(each, standings[name], audit) for each, name, audit in named]
    charts = [*limit_charts(results), *charts_of([run.standing for run in runs])]
    listed: list[dict[str, Json]] = []
    with TemporaryFile() as packed:
        for place, run in enumerate(runs):
            entries = []
            for entry, data in packed_sessions(run.results, run.failures, run.glossary):
                entries.append(entry)
                packed.write(f'<script type="text/plain" id="s-{place}-{entry["number"]}">{data}</script>\n'.encode())
            listed.append(run.for_script(runs, comparison) | {"sessions": entries})
        out.write(_head(runs, comparison, charts, listed).encode(errors="replace"))
        packed.seek(0)
        shutil.copyfileobj(packed, out)
    out.write(b"</body>\n</html>\n")
    return charts


def _head(runs: list[Reported], comparison: Comparison, charts: list[Chart], listed: list[dict[str, Json]]) -> str:
    index = {
        "runs": listed,
        "causes": {cause: cause.label for cause in Cause},
        "ends": wording.END_WORDS,
        "moves": wording.MOVE_WORDS,
    }
    ended = {end for run in runs for end in run.standing.summary.end_reasons}
    template = _templates().get_template("page.html")
    return template.render(
        runs=runs,
        by_name={run.name: run for run in runs},
        comparison=comparison,
        # The ranking metric comes first, so that a narrow screen shows it.
        labels=dict(sorted(column_labels(comparison).items(), key=lambda item: item[0] != comparison.metric)),
        caveats=caveats_of(runs),
        charts=charts,
        causes=[cause for cause, _ in sum((run.causes for run in runs), Counter[Cause]()).most_common()],
        failed_groups=failed_groups(runs),
        ends={end: words for end, words in wording.END_WORDS.items() if end in ended},
        any_paired=any(run["paired"] for run in listed),
        # With no "<" left in it, nothing in the data can end its script element.
        index=json.dumps(index, separators=(",", ":")).replace("<", "\\u003c"),
        style=_joined(_STYLES),
        script=f'"use strict";\n(() => {{\n{_joined(_SCRIPTS)}}})();',
        version=version("attrition"),
    )


def _joined(names: Sequence[str]) -> str:
    return "\n".join((files(_PACKAGE) / "assets" / name).read_text(encoding="utf-8") for name in names)


def _hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"


def _image(chart: Chart) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(draw(chart)).decode()}"


def _exchange_shown(exchange: Exchange, breach: Finding | None) -> tuple[list[dict[str, Json]], Places]:
    """The assistant's side of it, and where the finding's evidence stands there."""
    messages = [*exchange.steps, Message(role="assistant", content=exchange.assistant)]
    return shown_messages(messages), evidence_places(messages, breach.spans, breach.quotes) if breach else {}


def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(_PACKAGE, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["sentence"] = lambda text: f"{text[:1].upper()}{text[1:]}"
    environment.globals.update(
        address=lambda **parts: f"#{urlencode(parts)}",
        count=count,
        exchange_shown=_exchange_shown,
        hash=_hash,
        image=_image,
        labels_of=labels_of,
        scoring_of=scoring_of,
        number_columns=lambda table: set(wording.number_columns(table)) - {0},
        paper_columns=PAPER_COLUMNS,
        pieces=pieces,
        wording=wording,
        zip=zip,
    )
    return environment
