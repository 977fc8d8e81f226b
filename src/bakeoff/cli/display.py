"""Tables for people at a terminal."""

import re
import shlex
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Column, Table

from bakeoff.components.report.leaderboard import metric_label
from bakeoff.components.tasks.results import Evaluation, Result

if TYPE_CHECKING:
    from bakeoff.components.tracking.champion import Champion
    from bakeoff.components.tracking.status import Status

SHOWN_ROWS = 200
SAMPLE_ARGUMENTS = {
    "recommend": "--user {user}",
    "rate": "PAIRS.csv",
    "complete": "TABLE.csv --out filled.csv",
    "classify": "PICTURE.jpg --explain",
    "profile": "--all",
}
CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def _print_table(headers: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    columns = (Column(header, overflow="fold") for header in headers)
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(CONTROL_CHARACTERS.sub(" ", str(cell)) for cell in row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 500  # a row stays on one line for grep
    console.print(table)


def show_answer(answer: pd.DataFrame, total: int | None = None) -> None:
    """`total` is the number of rows, if `answer` has only the first."""
    shown = answer.head(SHOWN_ROWS).round(4).astype(object).fillna("")
    shown = shown.loc[:, (shown != "").any() | shown.empty]
    _print_table(list(map(str, shown.columns)), shown.itertuples(index=False))
    if (more := (total or len(answer)) - len(shown)) > 0:
        print(f"... and {more:,} more rows. --out FILE writes them all.")


def show_status(status: "Status") -> None:
    if status.evaluation:
        _show_leaderboard(status.evaluation)
    if status.champion:
        show_champion(status.champion)
    if waiting := status.passed_over:
        print(f"\nVersion {waiting.version}, {waiting.model}, is {waiting.decision.verdict}:")
        print(f"  {waiting.decision.reason}\n  `bakeoff promote` makes it the champion.")
    if status.challenger and (drift := status.challenger.decision.drift):
        lines = (CONTROL_CHARACTERS.sub(" ", line) for line in drift)
        print("\nThe data, against that of the champion before it:", *lines, sep="\n  ")


def show_champion(champion: "Champion") -> None:
    print(f"\nChampion: {champion.uri} is version {champion.version}, {champion.model}")
    print(f"  live since {champion.since:%Y-%m-%d %H:%M} UTC", end="")
    print(f", from data version {champion.tags.get('data_version', 'unknown')}")
    print(f"  because {champion.why}")


def _show_leaderboard(evaluation: Evaluation) -> None:
    metric = evaluation.metric

    def cell(result: Result) -> str:
        score = result.metrics[metric]
        spread = "" if result.seed_spread is None else f" ±{result.seed_spread:.3f}"
        return f"{score.value:.3f} [{score.low:.3f}, {score.high:.3f}]{spread}"

    print(f"\n{evaluation.dataset}: {metric_label(metric)}, with 95% intervals")
    rows = [
        (each.name, cell(each.validation), cell(each.test), f"{each.fit_seconds:.1f} s")
        for each in evaluation.standings
    ]
    _print_table(["model", "validation", "test", "fit"], rows)
    if any(each.test.seed_spread is not None for each in evaluation.standings):
        print("± is the standard deviation over seeds.")
    for recipe in (each.training.recipe for each in evaluation.standings):
        if recipe.mix:
            print(f"{recipe.name} is {recipe.mix}")
    for label, fact in evaluation.summary.items():
        if "left out" in label and fact != "0":
            print(f"{label}: {fact}")
    if evaluation.note:
        print(evaluation.note)
    for name, reason in evaluation.declined.items():
        print(f"{name} was not trained: {reason}")


def show_next_steps(evaluation: Evaluation, name_dataset: bool) -> None:
    user = shlex.quote(evaluation.showcase.get("user", ""))
    query = f"bakeoff {evaluation.task} {SAMPLE_ARGUMENTS[evaluation.task].format(user=user)}"
    print(f"\nNext:\n  {query}{f' --dataset {evaluation.dataset}' if name_dataset else ''}")
    print("  bakeoff report    # the results, as one HTML page")
    print("  bakeoff up        # the MLflow and Prefect UIs")
