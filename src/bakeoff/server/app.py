"""The HTTP interface: a path for each query of each dataset, and a health check."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from bakeoff.components.errors import UserError
from bakeoff.components.params import Dataset, Params
from bakeoff.components.settings import Settings
from bakeoff.server.guard import Guard
from bakeoff.server.live import Live
from bakeoff.server.verbs import VERBS, Rows, Verb


class Answer(BaseModel):
    dataset: str
    version: str
    model: str
    note: str | None
    rows: Rows


class Unavailable(Settings):
    """The whole list, which replaces the last. It outlives the server."""

    items: list[str]


def create_app(params: Params, token: str | None) -> FastAPI:
    live = Live(params)
    live.refresh()

    @asynccontextmanager
    async def watching(_: FastAPI) -> AsyncIterator[None]:
        stopped = threading.Event()
        threading.Thread(target=live.watch, args=[stopped], daemon=True).start()
        yield
        stopped.set()

    # FastAPI's own pages for the schema load their scripts from other hosts.
    app = FastAPI(
        title="bakeoff",
        version=version("bakeoff"),
        lifespan=watching,
        docs_url=None,
        redoc_url=None,
    )
    app.add_middleware(Guard, token=token)
    app.state.live = live

    @app.exception_handler(UserError)
    @app.exception_handler(UnicodeError)  # JSON can spell half a character
    def refuse(_: Request, error: Exception) -> JSONResponse:
        return _refusal(str(error), 400)

    @app.exception_handler(RequestValidationError)
    def explain(_: Request, error: RequestValidationError) -> JSONResponse:
        causes = (
            f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5]
        )
        return _refusal("; ".join(causes).replace("Value error, ", ""), 422)

    @app.get("/health")
    def health() -> JSONResponse:
        """200 once any champion is loaded. `stale` has those whose newest champion cannot be."""
        versions = {name: each.version for name, each in live.loaded.copy().items()}
        return JSONResponse(
            {"versions": versions, "stale": list(live.faults)}, 200 if versions else 503
        )

    for dataset in params.datasets.values():
        for verb in dataset.settings.verbs:
            _add_query(app, live, dataset, verb)
        if {"recommend", "route"} & set(dataset.settings.verbs):
            _add_unavailable(app, live, dataset.name)
    return app


def _refusal(cause: str, status: int) -> JSONResponse:
    return JSONResponse({"detail": cause.encode(errors="replace").decode()}, status)


def _add_query(app: FastAPI, live: Live, dataset: Dataset, verb: str) -> None:
    name = dataset.name

    def answer(request: Verb) -> JSONResponse:
        if not (loaded := live.loaded.get(name)):
            raise HTTPException(503, f"'{name}' has no champion that can be served yet")
        about = {"dataset": name, "version": loaded.version, "model": loaded.model}
        found = request.ask(loaded.answers, live.unavailable.get(name, []))
        return JSONResponse(about | {"note": dataset.settings.note} | found)

    answer.__annotations__["request"] = VERBS[verb]
    app.post(f"/{name}/{verb}", response_model=Answer, name=f"{name} {verb}")(answer)


def _add_unavailable(app: FastAPI, live: Live, name: str) -> None:
    @app.put(f"/{name}/unavailable", name=f"{name} unavailable")
    def unavailable(request: Unavailable) -> dict[str, Any]:
        """`unknown` has the items that the champion does not know, perhaps because they are new."""
        live.set_unavailable(name, request.items)
        loaded = live.loaded.get(name)
        known = set(loaded.answers.known_items(request.items)) if loaded else set()
        return {
            "items": len(request.items),
            "unknown": [each for each in request.items if each not in known],
        }
