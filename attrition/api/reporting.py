"""Writing the HTML report."""

from contextlib import ExitStack
from pathlib import Path
from typing import get_args

from attrition.core.errors import InputError, suggestion
from attrition.core.files.writing import replacing
from attrition.report.page import write_page
from attrition.report.plots import PlotFormat, draw
from attrition.runner.opening import open_results


def report(
    *sources: str | Path,
    out: str | Path = "report.html",
    metric: str | None = None,
    plots: str | Path | None = None,
    plot_format: PlotFormat = "svg",
) -> list[Path]:
    """Write one self-contained page about runs and EvolIF eval folders. The first is the baseline, as in `compare`.

    With `plots`, each plot is also saved in that folder. Returns the files written, the page first.
    """
    written = [Path(out)]
    if not sources:
        raise InputError("name the runs to report on")
    # An earlier page is replaced, so a slip such as `--out RUN/run.sqlite` must not get that far.
    if written[0].suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report's name must end in .html; got {out}")
    if plot_format not in get_args(PlotFormat):
        raise InputError(f"unknown plot format {plot_format!r}. {suggestion(plot_format, get_args(PlotFormat))}")
    with ExitStack() as stack:
        results = [stack.enter_context(open_results(source)) for source in sources]
        with replacing(written[0]) as file:
            charts = write_page(results, metric and metric.lower(), file)
    if plots is not None:
        for chart in charts:
            written.append(Path(plots) / f"{chart.name}.{plot_format}")
            with replacing(written[-1]) as file:
                file.write(draw(chart, plot_format, alone=True))
    return written
