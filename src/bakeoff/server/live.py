"""Keeps each dataset's champion loaded, and swaps in a new one only once it has loaded."""

import json
import logging
import threading
from dataclasses import dataclass
from typing import Any

from bakeoff.components.params import Params
from bakeoff.components.sources.writer import write_text
from bakeoff.components.tasks.saved import load_answers
from bakeoff.components.tracking.champion import CONTENT, SAVED_MODEL, files_of, find_champion
from bakeoff.components.tracking.store import Store

log = logging.getLogger(__name__)
POLL_SECONDS = 2


@dataclass(frozen=True)
class Loaded:
    version: str
    model: str
    content: str | None  # a registry that is made anew counts its versions from 1 again
    answers: Any


class Live:
    def __init__(self, params: Params) -> None:
        self.params, self.store = params, Store(params.project)
        self.loaded: dict[str, Loaded] = {}
        self.faults: dict[str, str] = {}
        self.unavailable_file = params.project.local("unavailable.json")
        exists = self.unavailable_file.exists()
        self.unavailable: dict[str, list[str]] = (
            json.loads(self.unavailable_file.read_bytes()) if exists else {}
        )
        self.lock = threading.Lock()

    def watch(self, stopped: threading.Event) -> None:
        while not stopped.wait(POLL_SECONDS):
            self.refresh()

    def refresh(self) -> None:
        for name in self.params.datasets:
            try:
                self._refresh(name)
                self.faults.pop(name, None)
            except Exception as error:  # whatever it was, the old champion goes on answering
                if self.faults.get(name) != (fault := f"the champion cannot be loaded: {error}"):
                    log.error("%s: %s", name, fault)
                self.faults[name] = fault

    def set_unavailable(self, name: str, items: list[str]) -> None:
        with self.lock:
            changed = self.unavailable | {name: items}
            write_text(json.dumps(changed, ensure_ascii=False), self.unavailable_file)
            self.unavailable = changed

    def _refresh(self, name: str) -> None:
        champion, old = find_champion(self.store, name), self.loaded.get(name)
        if not champion:
            return
        content = champion.tags.get(CONTENT)
        if old is None or (old.version, old.content) != (champion.version, content):
            answers = load_answers(files_of(self.store, name, champion.version) / SAVED_MODEL)
            self.loaded[name] = Loaded(champion.version, champion.model, content, answers)
            log.info("%s: serving version %s, %s", name, champion.version, champion.model)
