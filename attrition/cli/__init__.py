"""The command line: parse, call the library, print."""

import importlib
import pkgutil
import signal
import sys
from typing import Annotated

import typer

from attrition.cli import commands
from attrition.cli.gating import INCOMPLETE
from attrition.cli.terminal import guard_streams, output_failure, show_notices, tell
from attrition.core.errors import AttritionError, IncompleteError
from attrition.core.garbage import collect_less_often

BAD_INPUT = 2


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"attrition {version('attrition')}")
        raise typer.Exit


def build_app() -> typer.Typer:
    # Plain help, because importing rich would double the time that --help takes.
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback()
    def attrition(
        version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
    ) -> None:
        """Find out how long an AI assistant keeps following instructions."""

    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in sorted(names, key=lambda name: name != "running"):
        importlib.import_module(f"{commands.__name__}.{name}").register(app)
    return app


def main() -> None:
    collect_less_often()
    show_notices()
    guard_streams()
    # Being told to stop is the same as Ctrl-C: all is saved, and a local server is stopped.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        build_app()(prog_name="attrition")
    except AttritionError as error:
        from attrition.core.secrets import redact

        tell(f"Error: {redact(str(error))}")
        sys.exit(INCOMPLETE if isinstance(error, IncompleteError) else BAD_INPUT)
    except SystemExit as stop:
        if failure := output_failure():
            tell(f"Error: cannot write to standard output: {failure}")
            sys.exit(stop.code or BAD_INPUT)
        raise
