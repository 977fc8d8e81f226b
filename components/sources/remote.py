"""Copies what a URL or a SQL query gives into a folder."""

import glob
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

import fsspec
import pandas as pd
import requests
import sqlalchemy

from bakeoff.components.errors import PassingError, UserError
from bakeoff.components.sources import limits
from bakeoff.components.sources.addresses import QUERY, with_secrets
from bakeoff.components.sources.cells import BLOCK_ROWS
from bakeoff.components.sources.formats import is_table, packed_name
from bakeoff.components.sources.writer import writing

SILENCE_SECONDS = 120
CHUNK_BYTES = 2**22
PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
SIGNATURES = {b"PAR1": ".parquet", b"PK\x03\x04": ".xlsx", b"\x1f\x8b": ".csv.gz", b"{": ".jsonl"}


def download(source: str, root: Path, folder: Path) -> None:
    query = QUERY.fullmatch(source)
    with with_secrets(query[1] if query else source) as address:
        if query:
            _run_query(address, query[2], root, folder / "query.parquet")
        elif address.lower().startswith(("http://", "https://")):
            _get(address, folder)
        else:
            _copy_objects(address, folder)


def _get(url: str, folder: Path) -> None:
    """Where the address has no known suffix, as an export's often lacks, the first bytes tell."""
    draft = folder / "download"
    try:
        with (
            requests.get(url, stream=True, timeout=SILENCE_SECONDS) as answer,
            draft.open("wb") as file,
        ):
            if not answer.ok:
                kind = PassingError if answer.status_code in PASSING_STATUSES else UserError
                raise kind(f"the server answered {answer.status_code} {answer.reason}")
            stated = int(answer.headers.get("Content-Length", 0))
            for chunk in answer.iter_content(CHUNK_BYTES):
                limits.refuse_past(limits.FILE_BYTES, max(stated, file.tell()), "it", "bytes")
                file.write(chunk)
    except requests.RequestException as error:
        raise PassingError(f"the download failed ({type(error).__name__})") from None
    with draft.open("rb") as file:
        head = file.read(100)
    if head.lstrip().lower().startswith((b"<!doctype", b"<html")):
        raise UserError("it is a web page, perhaps one to log in, and not a table")
    name = PurePosixPath(unquote(urlsplit(url).path))
    guessed = next((end for start, end in SIGNATURES.items() if head.startswith(start)), ".csv")
    draft.rename(folder / (name.name if is_table(name) else f"download{guessed}"))


def _copy_objects(url: str, folder: Path) -> None:
    """The store's own library finds its credentials, in the environment or wherever it looks."""
    store, path = fsspec.url_to_fs(url)
    found = store.glob(path, detail=True) if glob.has_magic(path) else store.find(path, detail=True)
    files = {name: facts for name, facts in found.items() if is_table(PurePosixPath(name))}
    if not files:
        raise UserError("there is no table there")
    for name, facts in files.items():
        limits.refuse_past(limits.FILE_BYTES, facts["size"], name, "bytes")
        store.get_file(name, str(folder / packed_name(name, list(files))))


def _run_query(url: str, query: str, root: Path, file: Path) -> None:
    """The query goes to the database as it is written, and nothing is committed."""
    address = sqlalchemy.make_url(url)
    if address.get_backend_name() == "sqlite":
        database = (root / (address.database or "")).resolve()  # read-only, so never created
        address = address.set(database=database.as_uri(), query={"mode": "ro", "uri": "true"})
    try:
        engine = sqlalchemy.create_engine(address, poolclass=sqlalchemy.NullPool)
        with engine.connect() as connection, writing(file) as sink:
            options = {"stream_results": True, "no_parameters": True}
            result = connection.execution_options(**options).exec_driver_sql(query)
            headers = list(result.keys())
            sink.add(pd.DataFrame(columns=headers, dtype=object))
            for rows in result.partitions(BLOCK_ROWS):
                sink.add(pd.DataFrame(rows, columns=headers, dtype=object))
    except ModuleNotFoundError as error:
        raise UserError(
            f"install its driver, {error.name} (for PostgreSQL, the `postgres` extra)"
        ) from None
    except sqlalchemy.exc.DBAPIError as error:
        dropped = error.connection_invalidated or "connection refused" in str(error.orig).lower()
        raise (PassingError if dropped else UserError)(str(error.orig)) from None
