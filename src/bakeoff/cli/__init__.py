"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import errno
import gc
import io
import logging
import sys

import typer

from bakeoff.cli import (
    classifying,
    completing,
    operating,
    projects,
    recommending,
    starting,
    touring,
    tuning,
)
from bakeoff.components.errors import UserError

app = typer.Typer(
    help="Train rival models on your data, compare them honestly, and answer from the winner.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(starting.init)
app.command()(projects.run)
app.command()(projects.status)
app.command()(projects.report)
app.command()(projects.up)
app.command()(operating.serve)
app.command()(operating.promote)
app.command()(operating.rollback)
app.command()(operating.clean)
app.command()(tuning.tune)
app.command(context_settings={"allow_extra_args": True})(recommending.recommend)
app.command()(recommending.similar)
app.command()(recommending.rate)
app.command()(completing.complete)
app.command()(classifying.classify)
app.command(context_settings={"allow_extra_args": True})(touring.profile)
app.command(context_settings={"allow_extra_args": True})(touring.route)
app.command(hidden=True)(projects.stage)


def main() -> None:
    # Our libraries make a million lasting objects. Searching them for garbage, again and again as
    # they are imported and then at exit, would take a third of a short command's time.
    gc.set_threshold(2000, 10, 100)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a title that the terminal cannot show
    logger = logging.getLogger("bakeoff")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        app()
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.status)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        sys.exit("error: the disk is full. `bakeoff clean` frees what is no longer needed.")
