"""The TMDB source, against a server on loopback that answers as the API's documentation says."""

import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
from PIL import Image

from bakeoff.components.errors import UserError
from bakeoff.components.sources import tmdb_api
from tests import synthetic

TOKEN = "secret.read-token"
FILMS = 12
SOURCES = {
    "items": {
        "source": "tmdb:links.csv",
        "item": "movieId",
        "title": "title",
        "text": ["overview"],
        "tags": {"genres": "|", "director": "|", "cast": "|"},
        "numbers": ["year", "runtime"],
    },
    "images": {"source": "tmdb:links.csv"},
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, self.path.partition("?")[0]
        server.requests.append((path, self.headers["Authorization"]))
        if path.startswith("/t/p/w185/"):
            picture = io.BytesIO()
            Image.new("RGB", (4, 6), "red").save(picture, "JPEG")
            self.answer(200, picture.getvalue())
        elif self.headers["Authorization"] != f"Bearer {TOKEN}":
            self.answer(401, {"status_code": 7, "success": False})
        elif statuses := server.faults.get(path):
            self.answer(statuses.pop(), {"success": False})
        elif path == "/3/configuration":
            base = f"http://127.0.0.1:{server.server_port}/t/p/"
            self.answer(200, {"images": {"secure_base_url": base, "poster_sizes": ["w92", "w185"]}})
        else:
            self.answer(200, film(int(path.removeprefix("/3/movie/")), "credits" in self.path))

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


def film(number, with_credits):
    crew = [{"name": "Writer", "job": "Screenplay"}, {"name": "Director", "job": "Director"}]
    return {
        "title": f"Film {number}",
        "overview": 'A plot, with "quotes"\nand two lines.',
        "genres": [{"id": 1, "name": "Drama"}, {"id": 2, "name": "War"}],
        "release_date": "1999-10-15" if number != 101 else "",
        "runtime": 100,
        "poster_path": f"/p{number}.jpg" if number != 101 else None,
    } | ({"credits": {"cast": [{"name": "Lead"}], "crew": crew}} if with_credits else {})


@pytest.fixture
def server(tmp_path, monkeypatch):
    rows = "".join(f"i{number},0,{100 + number}\n" for number in range(FILMS))
    (tmp_path / "links.csv").write_text(f"movieId,imdbId,tmdbId\n{rows}i99,0,\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults = [], {}
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("TMDB_API_URL", f"http://127.0.0.1:{server.server_port}/3")
        monkeypatch.setenv("TMDB_TOKEN", TOKEN)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(tmdb_api, "RETRY", tmdb_api.RETRY.new(backoff_factor=0))
        yield server
        server.shutdown()


def run(folder):
    return synthetic.run_stages(synthetic.write_project(folder, **SOURCES), "features")


def test_it_waits_out_a_429_passes_over_a_404_and_keeps_the_token_to_itself(
    server, tmp_path, caplog
):
    server.faults = {"/3/movie/102": [429, 429, 503], "/3/movie/103": [404]}
    with caplog.at_level("DEBUG"):
        outputs = run(tmp_path)
    films = pd.read_csv(outputs.raw / "items/films.csv", index_col="movieId", dtype=str)
    assert set(films.index) == {f"i{number}" for number in range(FILMS)} - {"i3"}
    assert list(films.loc["i2"])[2:] == ["Drama|War", "Director", "Lead", "1999", "100"]
    assert set(pd.read_parquet(outputs.tables / "images.parquet")["item"]) == set(films.index) - {
        "i1"
    }
    assert "TMDB has 11 of 13 films; 1 have no tmdbId" in caplog.text

    assert not [token for path, token in server.requests if token and path.startswith("/t/")]
    assert TOKEN not in caplog.text
    files = filter(lambda path: path.is_file(), tmp_path.rglob("*"))
    assert not [file for file in files if TOKEN.encode() in file.read_bytes()]


def test_it_resumes_after_a_failure(server, tmp_path):
    server.faults = {"/3/movie/111": [503] * 100}
    with pytest.raises(UserError, match="Run again to resume") as caught:
        run(tmp_path)
    assert TOKEN not in str(caught.value)
    server.faults, server.requests = {}, []
    run(tmp_path)
    assert [path for path, _ in server.requests if "/movie/" in path] == ["/3/movie/111"]


@pytest.mark.parametrize(("token", "message"), [("", "set TMDB_TOKEN"), ("wrong", "TMDB refused")])
def test_a_missing_or_wrong_token_is_named(server, tmp_path, monkeypatch, token, message):
    monkeypatch.setenv("TMDB_TOKEN", token)
    with pytest.raises(UserError, match=message):
        run(tmp_path)
