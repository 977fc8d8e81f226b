"""Runs the expectation suite. A failure stops the run here, before any training."""

import logging

import great_expectations as gx
import pandas as pd
from great_expectations.core import ExpectationSuiteValidationResult, ExpectationValidationResult
from great_expectations.data_context.types.base import ProgressBarsConfig

from bakeoff.components.errors import UserError
from bakeoff.components.params import Params
from bakeoff.components.records import Record
from bakeoff.components.report.data_docs import render_data_docs
from bakeoff.components.sources.schema import FILE, ROW, Pictures, Table
from bakeoff.components.stages.expectations import Rule, checked_view, rules

log = logging.getLogger(__name__)
EXAMPLES = 3
LONGEST_EXAMPLE = 60


class Passed(Record):
    expectations: int


def run(params: Params, name: str) -> None:
    dataset = params.dataset(name)
    outputs, tables = dataset.outputs, dataset.settings.tables()
    frames = {
        each.name: pd.read_parquet(outputs.tables / f"{each.name}.parquet") for each in tables
    }
    results, faults = {}, []
    for table in filter(lambda table: table.columns, tables):
        frame, suite = checked_view(table, frames), list(rules(table, frames))
        outcomes = results[f"{table.name} ({table.source})"] = _validate(table, frame, suite)
        by_rule = {
            result.expectation_config.meta["rule"]: result
            for result in outcomes.results
            if result.expectation_config
        }
        for number, result in by_rule.items():
            if (
                result.success
                and suite[number].column.may_be_unreadable
                and result.result.get("unexpected_count")
            ):
                log.warning("left out: %s", _explain(table, frame, suite[number], result))
        failed = {number for number, result in by_rule.items() if not result.success}
        # An unreadable cell is also an empty one: a column's first fault is the one to tell.
        firsts = {suite[number].column: number for number in sorted(failed, reverse=True)}
        faults += [_explain(table, frame, suite[n], by_rule[n]) for n in sorted(firsts.values())]
    outputs.data_docs.write_text(render_data_docs(name, results), encoding="utf-8")
    if faults:
        docs = f"Data Docs: {outputs.data_docs.relative_to(params.project.root)}"
        raise UserError("\n".join([f"the data of '{name}' failed validation.", *faults, docs]))
    count = sum(len(result.results) for result in results.values())
    Passed(expectations=count).write(outputs.validation)
    log.info("all %d expectations are met", count)


def _validate(
    table: Table, frame: pd.DataFrame, suite: list[Rule]
) -> ExpectationSuiteValidationResult:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("bakeoff").add_dataframe_asset(table.name)
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": frame})
    expectations = [
        rule.expectation.copy(update={"meta": {"rule": number}})
        for number, rule in enumerate(suite)
    ]
    return batch.validate(gx.ExpectationSuite(table.name, expectations), result_format="SUMMARY")


def _explain(
    table: Table, frame: pd.DataFrame, rule: Rule, outcome: ExpectationValidationResult
) -> str:
    where, found = f"{table.source}, column '{rule.column.header}'", outcome.result
    if not found:
        raise RuntimeError(f"{where} could not be checked: {outcome.exception_info}")
    if "unexpected_count" not in found:
        return f"{where} {rule.fault}, and has {found['observed_value']}"
    lines = [f"{where}: in {found['unexpected_count']:,} of {len(frame):,} rows it {rule.fault}"]
    for _, row in frame.loc[found["partial_unexpected_index_list"][:EXAMPLES]].iterrows():
        if isinstance(table, Pictures):
            lines.append(f"  {row[[rule.column.unreadable, FILE]].dropna().iloc[0]}")
        else:
            lines.append(f"  row {row[ROW]}: {_cells(table, row)}")
    return "\n".join(lines)


def _cells(table: Table, row: "pd.Series[str]") -> str:
    cells = {}
    for column in table.columns:
        values = row.reindex([column.unreadable, column.name]).dropna()
        cells[column.header] = str(values.iloc[0])[:LONGEST_EXAMPLE] if len(values) else ""
    return ", ".join(f"{header}={value!r}" for header, value in cells.items())
