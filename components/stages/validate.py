"""Runs the expectation suite. A failure stops the run here, before any training."""

import logging
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.core import ExpectationSuiteValidationResult, ExpectationValidationResult
from great_expectations.data_context.types.base import ProgressBarsConfig

from bakeoff.components.errors import UserError
from bakeoff.components.params import Params
from bakeoff.components.report.data_docs import render_data_docs
from bakeoff.components.sources.drift import Sketch
from bakeoff.components.sources.intake import Counts
from bakeoff.components.sources.schema import FILE, ROW, Pictures, Table
from bakeoff.components.stages.expectations import Rule, checked_view, suites
from bakeoff.components.tasks.results import Passed

log = logging.getLogger(__name__)
EXAMPLES = 3
LONGEST_EXAMPLE = 60


def run(params: Params, name: str) -> None:
    dataset = params.dataset(name)
    outputs, tables = dataset.outputs, [each for each in dataset.settings.tables() if each.columns]
    frames = {
        each.name: pd.read_parquet(outputs.tables / f"{each.name}.parquet") for each in tables
    }
    results, faults, left_out = {}, [], dict[str, set[int]]()
    counts = Counts.read(outputs.intake).figures
    for table, suite in suites(tables, frames, dataset.settings.validation).items():
        frame = checked_view(table, frames)
        batch = _batch(table, frame)
        results[f"{table.name} ({table.source})"] = outcomes = _validate(batch, table, suite)
        told = set()  # an unreadable cell is also an empty one: tell a column's first fault
        for rule, outcome in _in_order(suite, outcomes):
            if not outcome.success and rule.header not in told:
                told.add(rule.header)
                faults.append(_explain(table, frame, rule, outcome))
            elif outcome.success and rule.lenient and outcome.result.get("unexpected_count"):
                log.warning("left out: %s", _explain(table, frame, rule, outcome))
                if not isinstance(table, Pictures):  # their task keeps the pixels' rows in step
                    whole = batch.validate(rule.expectation, result_format="COMPLETE").result
                    rows = set(whole["unexpected_index_list"]) - left_out.get(table.name, set())
                    left_out.setdefault(table.name, set()).update(rows)
                    reason = f"rows left out because '{rule.header}' {rule.fault}"
                    counts |= {f"{table.name.capitalize()}: {reason}": len(rows)} if rows else {}
    outputs.data_docs.write_text(render_data_docs(name, results), encoding="utf-8")
    if faults:
        hint = "To leave such rows out, see `validation: {tolerate: {COLUMN: PERCENT}}`."
        docs = f"Data Docs: {outputs.data_docs.relative_to(params.project.root)}"
        raise UserError(
            "\n".join([f"the data of '{name}' failed validation.", *faults, hint, docs])
        )
    kept = {key: frame.drop(list(left_out.get(key, ()))) for key, frame in frames.items()}
    for table in tables:
        if kept[table.name].empty:
            raise UserError(f"{table.source}: every row is faulty, and would be left out")
    Sketch.of(tables, kept).save(outputs.sketch)
    met = sum(len(result.results) for result in results.values())
    rows_of = {table: sorted(rows) for table, rows in left_out.items()}
    Passed(expectations=met, counts=counts, left_out=rows_of).write(outputs.validation)
    log.info("all %d expectations are met", met)


def _batch(table: Table, frame: pd.DataFrame) -> Any:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("bakeoff").add_dataframe_asset(table.name)
    return asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": frame})


def _validate(batch: Any, table: Table, suite: list[Rule]) -> ExpectationSuiteValidationResult:
    expectations = [
        rule.expectation.copy(update={"meta": {"rule": number}})
        for number, rule in enumerate(suite)
    ]
    outcomes: ExpectationSuiteValidationResult = batch.validate(
        gx.ExpectationSuite(table.name, expectations), result_format="SUMMARY"
    )
    return outcomes


def _in_order(
    suite: list[Rule], outcomes: ExpectationSuiteValidationResult
) -> list[tuple[Rule, ExpectationValidationResult]]:
    numbered = {
        each.expectation_config.meta["rule"]: each
        for each in outcomes.results
        if each.expectation_config
    }
    return [(suite[number], numbered[number]) for number in sorted(numbered)]


def _explain(
    table: Table, frame: pd.DataFrame, rule: Rule, outcome: ExpectationValidationResult
) -> str:
    where = f"{table.source}, column '{rule.header}'" if rule.header else table.source
    if not (found := outcome.result):
        (cause, *_) = (each["exception_message"] for each in outcome.exception_info.values())
        return f"{where} could not be checked: {cause}"
    if "unexpected_count" not in found:
        return f"{where} {rule.fault}, and has {found.get('observed_value')}"
    lines = [f"{where}: in {found['unexpected_count']:,} of {len(frame):,} rows it {rule.fault}"]
    for _, row in frame.loc[found.get("partial_unexpected_index_list", [])[:EXAMPLES]].iterrows():
        if isinstance(table, Pictures):
            lines.append(f"  {row[[table.columns[0].unreadable, FILE]].dropna().iloc[0]}")
        else:
            file = f"{row[FILE]}, " if FILE in row else ""
            lines.append(f"  {file}row {row[ROW]}: {_cells(table, row)}")
    return "\n".join(lines)


def _cells(table: Table, row: "pd.Series[str]") -> str:
    cells = {}
    for column in table.columns:
        values = row.reindex([column.unreadable, column.name]).dropna()
        cells[column.header] = str(values.iloc[0])[:LONGEST_EXAMPLE] if len(values) else ""
    return ", ".join(f"{header}={value!r}" for header, value in cells.items())
