"""Writes an answer in the format that its file name asks for."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from bakeoff.components.errors import UserError, unknown

WORKBOOK_ROWS = 1_048_575


def _write_workbook(table: pd.DataFrame, file: Path) -> None:
    if len(table) > WORKBOOK_ROWS:
        raise UserError(f"a workbook holds {WORKBOOK_ROWS:,} rows, not {len(table):,}; use .csv")
    text_stays_text = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
    table.to_excel(file, index=False, engine="xlsxwriter", engine_kwargs=text_stays_text)


_WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    ".csv": lambda table, file: table.to_csv(file, index=False),
    ".parquet": lambda table, file: table.to_parquet(file, index=False),
    ".jsonl": lambda table, file: table.to_json(
        file, orient="records", lines=True, force_ascii=False
    ),
    ".xlsx": _write_workbook,
}


def write_table(table: pd.DataFrame, file: Path) -> None:
    """The file appears whole or not at all."""
    suffix = file.suffix.lower()
    if suffix not in _WRITERS:
        raise UserError(f"{file}: {unknown('file type', suffix, _WRITERS)}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=file.parent) as folder:
            draft = Path(folder, f"answer{suffix}")
            _WRITERS[suffix](table, draft)
            draft.replace(file)
    except OSError as error:
        raise UserError(f"cannot write {file}: {error.strerror}") from None
