"""A client of TMDB's API, version 3, that keeps every answer on disk and so can resume.

TMDB's documentation puts its limit at about 40 requests a second, asks that a 429 be respected,
and answers 404 for an id that it does not have.
"""

import json
import os
import threading
import time
from functools import cached_property
from pathlib import Path
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from bakeoff.components import digests
from bakeoff.components.errors import UserError

API_URL = "https://api.themoviedb.org/3"
REQUESTS_A_SECOND = 30
CONNECTIONS = 8
TIMEOUT_SECONDS = 30
KEPT_SECONDS = 150 * 24 * 3600  # TMDB's terms allow a cache for six months
POSTER_SIZE = "w185"
RETRY = Retry(total=8, connect=2, backoff_factor=0.5, status_forcelist=[429, 500, 502, 503, 504])


class TMDB:
    def __init__(self, cache: Path) -> None:
        self.url = os.environ.get("TMDB_API_URL", API_URL).rstrip("/")
        self.cache = cache / digests.of_text(self.url)
        self.cache.mkdir(parents=True, exist_ok=True)
        self.session = requests.Session()
        for scheme in "http://", "https://":
            self.session.mount(scheme, HTTPAdapter(max_retries=RETRY, pool_maxsize=CONNECTIONS))
        self.pace = threading.Lock()

    def movie(self, tmdb_id: str) -> dict[str, Any] | None:
        """A film's details and credits, or None if TMDB does not have it."""
        body = self._kept(f"{self.url}/movie/{int(tmdb_id)}?append_to_response=credits", api=True)
        return json.loads(body) if body else None

    def poster(self, path: str) -> bytes:
        """Empty if there is no such picture. The image host gets no token."""
        return self._kept(f"{self._poster_url}{path}", api=False)

    @cached_property
    def _poster_url(self) -> str:
        if not (body := self._kept(f"{self.url}/configuration", api=True)):
            raise UserError(f"{self.url} does not answer as TMDB's API does")
        images = json.loads(body)["images"]
        size = POSTER_SIZE if POSTER_SIZE in images["poster_sizes"] else "original"
        return f"{images['secure_base_url']}{size}"

    def _kept(self, url: str, api: bool) -> bytes:
        """A 404 is kept too, as an empty file."""
        file = self.cache / digests.of_text(url)
        if not file.exists() or time.time() - file.stat().st_mtime > KEPT_SECONDS:
            draft = file.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
            draft.write_bytes(self._get(url, api))
            draft.replace(file)
        return file.read_bytes()

    def _get(self, url: str, api: bool) -> bytes:
        headers = {"Authorization": f"Bearer {_token()}"} if api else {}
        with self.pace:
            time.sleep(1 / REQUESTS_A_SECOND)
        try:
            response = self.session.get(url, headers=headers, timeout=TIMEOUT_SECONDS)
            if response.status_code == 401:
                raise UserError("TMDB refused TMDB_TOKEN. It must be the API Read Access Token.")
            if response.status_code == 404:
                return b""
            response.raise_for_status()
            if api:
                response.json()  # so that a proxy's page of HTML is never kept as an answer
        except requests.RequestException as error:
            raise UserError(f"TMDB failed: {error}. Run again to resume from here.") from None
        return response.content


def _token() -> str:
    token = os.environ.get("TMDB_TOKEN", "").strip()
    # Checked here, because the HTTP library would quote a malformed header in its error.
    if not (token and token.isascii() and token.isprintable()):
        raise UserError("set TMDB_TOKEN to the API Read Access Token of your TMDB account")
    return token
