"""Every kind of source gives the same events as the clean file."""

import gzip
import os
import shutil
import socket
import sqlite3
import subprocess
import threading
import zipfile
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import fsspec
import pandas as pd
import pytest
import sqlalchemy

from bakeoff.components.errors import PassingError, UserError
from bakeoff.components.sources import limits
from bakeoff.components.sources.intake import Counts
from bakeoff.components.sources.reader import read_table
from bakeoff.scaffold.entries import proposed_entries
from tests import synthetic

LOG = pd.DataFrame(
    {
        "event_id": range(8),
        "user": ["007", "NA", "1234567890123456789", "สมชาย"] * 2,
        "item": ["7", "8"] * 4,
        "rating": [4.5, 3] * 4,
        "time": pd.date_range("2024-03-09", periods=8, freq="D"),
    }
)
SECRET = "s3cret/p@ss"


def ingested(folder, source, **more):
    events = synthetic.EVENTS | {"source": source} | more
    project = synthetic.project_of(
        folder, {"task": "recommend", "events": events}, {"m": {"kind": "ease"}}
    )
    outputs = synthetic.run_stages(project, "ingest")
    return pd.read_parquet(outputs.tables / "events.parquet"), Counts.read(outputs.intake).figures


def assert_is_the_log(folder, source, **more):
    rows, _ = ingested(folder, source, **more)
    rows["time"] = rows["time"].dt.tz_localize(None)
    assert rows[list(LOG)[1:]].to_numpy().tolist() == LOG.iloc[:, 1:].to_numpy().tolist()


@pytest.mark.parametrize(
    "name", ["log.csv.gz", "log.tsv.bz2", "log.csv.xz", "log.zip", "my lög.CSV"]
)
def test_a_compressed_file(tmp_path, name):
    zipped = {"method": "zip", "archive_name": "log.csv"} if name == "log.zip" else "infer"
    LOG.to_csv(tmp_path / name, index=False, sep="\t" if "tsv" in name else ",", compression=zipped)
    assert_is_the_log(tmp_path, name)


@pytest.mark.parametrize("source", ["daily", "daily/*/day-*"])
def test_daily_files_that_overlap_and_differ_in_spelling(tmp_path, source):
    for month in "03", "04":
        (tmp_path / "daily" / month).mkdir(parents=True)
    LOG[:3].to_csv(tmp_path / "daily/03/day-1.csv", index=False, date_format="%d/%m/%Y")
    later = LOG[2:6].rename(columns=str.upper).iloc[:, ::-1]
    later.to_csv(tmp_path / "daily/03/day-2.csv", sep=";", decimal=",", date_format="%d/%m/%Y")
    LOG[5:].to_parquet(tmp_path / "daily/04/day-1.parquet")
    for stray in ".DS_Store", "03/~$day-1.xlsx", "04/_SUCCESS":
        (tmp_path / "daily" / stray).touch()
    assert_is_the_log(tmp_path, source, key="event_id")
    rows, counts = ingested(tmp_path, source, key="event_id", window_days=3)
    assert counts == {
        "Events: rows read": 10,
        "Events: repeats of a key left out": 2,
        "Events: rows before the window left out": 4,
    }
    assert list(rows["file"]) == ["03+day-2.csv"] + ["04+day-1.parquet"] * 3
    entries = proposed_entries(tmp_path, "d", "recommend", {"data": str(tmp_path / source)}, {})
    assert entries["datasets"]["d"]["events"]["source"] == source


@pytest.fixture
def server(tmp_path):
    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if "busy" in self.path or "token=s3cret%2Fp%40ss" not in self.path:
                return self.send_error(503 if "busy" in self.path else 403)
            return super().do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def assert_no_secret_in(folder):
    files = [file for file in folder.rglob("*") if file.is_file()]
    assert not [file for file in files if b"s3cret" in file.read_bytes()]


def test_a_url_with_a_token_from_the_environment(tmp_path, server, monkeypatch):
    LOG.to_parquet(tmp_path / "export")
    with pytest.raises(UserError, match="needs the environment variable TOKEN"):
        ingested(tmp_path, f"{server}/export?token=$TOKEN")
    monkeypatch.setenv("TOKEN", SECRET)
    assert_is_the_log(tmp_path, f"{server}/export?token=$TOKEN")
    assert_no_secret_in(tmp_path)
    for path, kind in ("missing", UserError), ("busy", PassingError):
        with pytest.raises(UserError, match="the server answered") as caught:
            ingested(tmp_path, f"{server}/{path}?token=$TOKEN")
        assert caught.type is kind
        assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize(
    "source",
    [
        "https://example.invalid/a.csv?api_key=s3cret",
        "postgresql://me:s3cret@example.invalid/db SELECT 1",
    ],
)
def test_a_secret_that_is_written_down_is_refused_and_not_repeated(tmp_path, source):
    with pytest.raises(UserError, match="environment variable") as caught:
        proposed_entries(tmp_path, "d", "recommend", {"data": source}, {})
    assert "s3cret" not in str(caught.value)


def test_an_object_store(tmp_path):
    store = fsspec.filesystem("memory")
    for number, part in enumerate([LOG[:4], LOG[4:]]):
        store.pipe(f"/bucket/day={number}/part.csv", part.to_csv(index=False).encode())
    assert_is_the_log(tmp_path, "memory://bucket")
    assert_is_the_log(tmp_path, "memory://bucket/*/*.csv")


def test_sqlite_is_only_read(tmp_path):
    with closing(sqlite3.connect(tmp_path / "my shop.db")) as database:
        LOG.to_sql("log", database)
    assert_is_the_log(
        tmp_path, "sqlite:///my shop.db SELECT * FROM log WHERE item NOT LIKE '%:x $y%'"
    )
    with pytest.raises(UserError, match="readonly"):
        ingested(tmp_path, "sqlite:///my shop.db WITH x AS (SELECT 1) DELETE FROM log")
    with pytest.raises(UserError, match="no such table"):
        ingested(tmp_path, "sqlite:///my shop.db SELECT * FROM lgo")


@pytest.fixture
def postgres():
    """Debian's server, on a free port of loopback. It will not run as root."""
    (tools,) = sorted(Path("/usr/lib/postgresql").glob("*/bin"))[-1:] or [None]
    if tools is None:
        pytest.skip("needs Debian's postgresql package")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with TemporaryDirectory() as folder:
        user = {"user": "postgres"} if os.geteuid() == 0 else {}
        Path(folder, "password").write_text(SECRET)
        if user:
            shutil.chown(folder, "postgres")
        run = partial(subprocess.run, check=True, cwd=folder, stdout=subprocess.DEVNULL, **user)
        run(
            [
                tools / "initdb",
                "-N",
                "-E",
                "UTF8",
                "-U",
                "me",
                "-A",
                "password",
                "--pwfile=password",
                "data",
            ]
        )
        options = f"-p {port} -h 127.0.0.1 -k {folder}"
        run([tools / "pg_ctl", "-D", "data", "-o", options, "-l", "log", "-w", "start"])
        yield port
        run([tools / "pg_ctl", "-D", "data", "-m", "immediate", "stop"])


@pytest.mark.slow
def test_postgresql(tmp_path, postgres, monkeypatch):
    url = sqlalchemy.URL.create("postgresql", "me", SECRET, "127.0.0.1", postgres, "postgres")
    LOG.to_sql("log", sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool))
    source = f"postgresql://me:$PASSWORD@127.0.0.1:{postgres}/postgres"
    source += " SELECT * FROM log WHERE item NOT LIKE 'x%' ORDER BY time"
    monkeypatch.setenv("PASSWORD", SECRET)
    assert_is_the_log(tmp_path, source)
    monkeypatch.setenv("SHOP", url.render_as_string(hide_password=False))
    assert_is_the_log(tmp_path, "$SHOP select * from log order by time")
    assert_no_secret_in(tmp_path)
    monkeypatch.setenv("PASSWORD", "s3cret but wrong")
    with pytest.raises(UserError, match="password authentication failed") as caught:
        ingested(tmp_path, source)
    assert "s3cret" not in str(caught.value)


RATED = {
    "userId": ["1", "2"],
    "movieId": ["10", "20"],
    "rating": ["5", "3"],
    "timestamp": ["97", "98"],
}
FILM = {"movieId": ["10"], "title": ['"Léon": Uncut (1994)'], "genres": ["Action|Drama"]}


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("ratings.dat", "1::10::5::97\n2::20::3::98\n", RATED),
        ("u.data", "1\t10\t5\t97\n2\t20\t3\t98\n", RATED),
        (
            "ml.inter",
            "userId:token\tmovieId:token\trating:float\ttimestamp:float\n"
            "1\t10\t5\t97\n2\t20\t3\t98\n",
            RATED,
        ),
        ("movies.dat", '10::"Léon": Uncut (1994)::Action|Drama\n', FILM),
        ("u.item", '10|"Léon": Uncut (1994)|1994||url|0|1|0|0|0|0|0|0|1' + "|0" * 10, FILM),
        (
            "ml.item",
            "movieId:token\ttitle:token_seq\tgenres:token_seq\n"
            '10\t"Léon": Uncut (1994)\tAction Drama\n',
            FILM,
        ),
    ],
)
def test_movielens_and_recbole_files_work_as_they_are(tmp_path, name, content, expected):
    (tmp_path / name).write_bytes(content.encode("latin-1"))
    assert read_table(tmp_path / name)[list(expected)].to_dict("list") == expected


def test_an_id_that_a_spreadsheet_has_rounded_is_refused(tmp_path):
    LOG.assign(user=1234567890123456789).to_excel(tmp_path / "log.xlsx", index=False)
    LOG.assign(user="1.23457E+18").to_csv(tmp_path / "log.csv", index=False)
    for name in "log.xlsx", "log.csv":
        with pytest.raises(UserError, match="a spreadsheet has rounded"):
            ingested(tmp_path, name)


def test_a_workbook_is_read_from_the_sheet_with_the_data(tmp_path):
    with pd.ExcelWriter(tmp_path / "log.xlsx") as workbook:
        pd.DataFrame({"About": ["Sales"]}).to_excel(workbook, sheet_name="cover")
        pd.concat([LOG] * 5).to_excel(workbook, sheet_name="data", index=False)
    assert len(read_table(tmp_path / "log.xlsx")) == 40


def test_input_past_a_limit_is_refused(tmp_path, monkeypatch):
    (tmp_path / "cell.csv").write_text("a,b\n1,2\n3," + "x" * (limits.CELL_CHARACTERS + 1))
    (tmp_path / "wide.csv").write_text(",".join("a" * (limits.COLUMNS + 2)))
    (tmp_path / "bomb.csv.gz").write_bytes(gzip.compress(b"a,b\n" * 2_000_000))
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        archive.writestr("a.csv", "a\n1")
        archive.writestr("b.csv", "a\n1")
    monkeypatch.setattr(limits, "FILE_BYTES", 2_000_000)
    causes = {
        "cell.csv": "characters",
        "wide.csv": "columns",
        "bomb.csv.gz": "bytes",
        "two.zip": "one table",
    }
    for name, cause in causes.items():
        with pytest.raises(UserError, match=f"{name}.*{cause}"):
            read_table(tmp_path / name)
