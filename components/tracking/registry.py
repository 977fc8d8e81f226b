"""Registers a refitted winner as a version, and moves the champion's alias: forward, and back."""

import logging
import subprocess
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Protocol

from bakeoff.components import digests
from bakeoff.components.errors import UserError
from bakeoff.components.params import Dataset
from bakeoff.components.tasks.results import Evaluation
from bakeoff.components.tracking import champion as tags
from bakeoff.components.tracking.champion import ALIAS, files_of, has_files, registered_model
from bakeoff.components.tracking.gate import Decision
from bakeoff.components.tracking.store import Store

log = logging.getLogger(__name__)
REMEMBERED = 100  # earlier champions, and rollbacks


class Contender(Protocol):
    """The part of a submission that needs the models themselves."""

    def save_twin(self, folder: Path) -> None: ...
    def judge(self, champion_files: Path | None, rolled_back: bool) -> Decision: ...


class Case:
    """A dataset's refitted winner, and what the registry has of it."""

    def __init__(self, store: Store, dataset: Dataset, evaluation: Evaluation) -> None:
        name, refit = dataset.name, digests.of_folder(dataset.outputs.refit)
        self.content = digests.of_text(refit, evaluation.features_version)
        self.digest = digests.of_text(self.content, dataset.settings.gate.model_dump_json())
        self.model = registered_model(store, name)
        self.tags: dict[str, str] = self.model.tags if self.model else {}
        live = self.model.aliases.get(ALIAS) if self.model else None
        self.live = str(live) if live and has_files(store, name, live) else None
        query = f"name = '{name}' and tag.`{tags.CONTENT}` = '{self.content}'"
        alike = (str(each.version) for each in store.client.search_model_versions(query))
        self.version = next(iter(_with_files(store, name, alike)), None)
        self.last = tags.find_challenger(store, name)

    @property
    def was_judged(self) -> bool:
        """Other settings of the gate give a second hearing only to a winner that it kept back."""
        if not (self.live and self.last and self.last.version == self.version):
            return False
        passed = self.last.decision.verdict == "promoted"
        return passed or self.tags.get(tags.LAST_CASE) == self.digest


def submit_winner(
    store: Store,
    dataset: Dataset,
    evaluation: Evaluation,
    run_id: str,
    contender: Callable[[], Contender],
) -> None:
    """A winner that was already judged changes nothing, so a person's choice of alias stands."""
    client, name, case = store.client, dataset.name, Case(store, dataset, evaluation)
    if not case.live and (former := _with_files(store, name, tags.lineage(case.tags))):
        _make_live(store, name, former[-1], "the champion had gone missing", former[:-1])
        case = Case(store, dataset, evaluation)
    if case.was_judged:
        log.info("nothing new to register; the champion is version %s", case.live)
        return
    if not case.model:
        client.create_registered_model(name)
    with store.current(name):
        number = case.version or _register(
            store, dataset, evaluation, run_id, case.content, contender()
        )
    if number != case.live:
        barred = case.tags.get(tags.ROLLED_BACK, "").split()
        rolled_back = evaluation.data_version in barred or evaluation.features_version in barred
        champion_files = files_of(store, name, case.live) if case.live else None
        decision = contender().judge(champion_files, rolled_back)
        _record(store, name, number, decision)
        if decision.verdict == "promoted":
            promote(store, name, number, decision.reason)
        log.info(
            "version %s, %s, is %s: %s",
            number,
            evaluation.winner.name,
            decision.verdict,
            decision.reason,
        )
    client.set_registered_model_tag(name, tags.LAST_VERSION, number)
    client.set_registered_model_tag(name, tags.LAST_CASE, case.digest)


def promote(store: Store, dataset: str, number: str, why: str) -> None:
    if not _with_files(store, dataset, [number]):
        raise UserError(f"'{dataset}' has no version {number}, or its files are gone")
    live = tags.find_champion(store, dataset)
    earlier = [each for each in (*live.earlier, live.version) if each != number] if live else []
    _make_live(store, dataset, number, why, earlier)


def roll_back(store: Store, dataset: str) -> None:
    """No model from the data of the one that is taken back is then promoted, but by a person."""
    live = tags.find_champion(store, dataset)
    if not live or not (earlier := _with_files(store, dataset, live.earlier)):
        raise UserError(f"'{dataset}' has no earlier champion to go back to")
    barred = store.client.get_registered_model(dataset).tags.get(tags.ROLLED_BACK, "").split()
    # The same rows, saved anew, have another data version and the same features.
    marks = (live.tags.get(each, "") for each in ("data_version", "features_version"))
    barred = [*barred[-REMEMBERED:], *marks]
    store.client.set_registered_model_tag(dataset, tags.ROLLED_BACK, " ".join(barred))
    _make_live(store, dataset, earlier[-1], f"version {live.version} was rolled back", earlier[:-1])


def _with_files(store: Store, dataset: str, versions: Iterable[str]) -> list[str]:
    present = tags.versions_of(store, dataset)
    return [each for each in versions if each in present and has_files(store, dataset, each)]


def _record(store: Store, dataset: str, number: str, decision: Decision) -> None:
    """An earlier decision on the same version stays, as `gate 1`, `gate 2` and so on."""
    old = store.client.get_model_version(dataset, number).tags
    new = {
        tags.DECISION: decision.model_dump_json(),
        "gate": f"{decision.verdict}: {decision.reason}",
    }
    if old.get("gate", new["gate"]) != new["gate"]:
        new[f"gate {1 + sum(key.startswith('gate ') for key in old)}"] = old["gate"]
    for key, value in new.items():
        store.client.set_model_version_tag(dataset, number, key, value)


def _make_live(store: Store, dataset: str, number: str, why: str, earlier: list[str]) -> None:
    since = tags.Reign(
        version=number, since=datetime.now(UTC), why=why, earlier=earlier[-REMEMBERED:]
    )
    store.client.set_registered_model_tag(dataset, tags.REIGN, since.model_dump_json())
    store.client.set_registered_model_alias(dataset, ALIAS, number)


def _register(
    store: Store,
    dataset: Dataset,
    evaluation: Evaluation,
    run_id: str,
    content: str,
    contender: Contender,
) -> str:
    from bakeoff.components.tracking.packaging import log_pyfunc  # slow to import, seldom needed

    winner, metric, recipe = evaluation.winner, evaluation.metric, evaluation.winner.training.recipe
    model_id = log_pyfunc(winner.name, dataset, contender.save_twin)
    facts = {
        tags.CONTENT: content,
        "model": winner.name,
        "kind": recipe.kind,
        "data_version": evaluation.data_version,
        "features_version": evaluation.features_version,
        "code_version": recipe.all_code,
        "bakeoff_version": version("bakeoff"),
        "git_commit": _git_commit(store.project.root),
        f"validation_{metric}": str(winner.validation.metrics[metric]),
        f"test_{metric}": str(winner.test.metrics[metric]),
    }
    if recipe.mix:
        facts["mix"] = recipe.mix
    description = (
        f"{winner.name}, the best of {len(evaluation.standings)} on validation {metric}, refitted "
        "on all the data. The figures and the linked run are those of its held-out twin."
    )
    if evaluation.note:
        description += f" {evaluation.note}"
    created = store.client.create_model_version(
        dataset.name,
        f"models:/{model_id}",
        run_id,
        facts,
        description=description,
        model_id=model_id,
    )
    return str(created.version)


def _git_commit(root: Path) -> str:
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    described = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    return described.stdout.strip() or "none yet"
