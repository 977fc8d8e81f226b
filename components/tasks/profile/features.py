"""The features of a `profile` dataset: each user's type, and a split by user."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save_file

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.classes import PARTS, TRAINING, stratified
from bakeoff.components.tasks.profile.panel import UNKNOWN, Panel, Types
from bakeoff.components.tasks.profile.schema import LABEL, Dataset
from bakeoff.components.tasks.recommend import filters
from bakeoff.components.tasks.recommend.assembly import assemble
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Histories, Ints
from bakeoff.components.tasks.task import SPLITS, Metric, Split

Data = Panel


@dataclass(frozen=True)
class Features:
    everything: Panel
    parts: Ints  # [users], and UNKNOWN for one with no type
    metric: Metric

    @classmethod
    def build(cls, tables: Path, settings: Dataset) -> Self:
        split = settings.split
        corpus, _ = assemble(tables, settings, split.seed, lambda histories: histories.lengths)
        if settings.category:
            shown = corpus.histories.lengths // 2
            types = _favourites(corpus, settings.category, shown, split.seed)
        else:
            shown = corpus.histories.lengths
            users = pd.read_parquet(tables / "users.parquet").set_index("user")
            types = users[LABEL].reindex(corpus.user_ids)
            spellings = types.value_counts().index.to_series()  # `Nature` and `nature` are one
            types = types.str.casefold().map(spellings.groupby(spellings.str.casefold()).first())
        labels, names = pd.factorize(types, sort=True)
        typed, parts = labels != UNKNOWN, np.full(len(labels), UNKNOWN)
        shares = split.validation_percent / 100, split.test_percent / 100
        parts[typed] = stratified(labels[typed], *shares, split.seed)
        if len(names) < 2 or min(np.count_nonzero(parts == part) for part in PARTS.values()) < 2:
            raise UserError(
                f"{typed.sum():,} users have a type, of {len(names):,} different ones. "
                "It takes two or more types, with three or more users each."
            )
        panel = Panel(corpus, Types(names=list(names), given=not settings.category), labels, shown)
        return cls(panel, parts, Metric(name=settings.metric, sign=1))

    def save(self, folder: Path) -> None:
        self.everything.save(folder)
        self.metric.write(folder / "metric.json")
        save_file({"parts": self.parts}, folder / "parts.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        parts = load_file(folder / "parts.safetensors")["parts"]
        return cls(Panel.load(folder), parts, Metric.read(folder / "metric.json"))

    @property
    def training(self) -> Panel:
        whole = self.everything
        return replace(whole, labels=np.where(self.parts == TRAINING, whole.labels, UNKNOWN))

    def held_out(self, split: Split, most: int | None = None) -> tuple[Histories, Ints]:
        users = np.flatnonzero(self.parts == PARTS[split])
        return self.everything.cases(np.random.default_rng(0).permutation(users)[:most])

    @property
    def summary(self) -> dict[str, str]:
        panel = self.everything
        counts = {
            "Users": len(self.parts),
            "Users with no type": np.count_nonzero(self.parts == UNKNOWN),
            "Training users": np.count_nonzero(self.parts == TRAINING),
            **{f"{split.capitalize()} users": len(self.held_out(split)[1]) for split in SPLITS},
            "Types": len(panel.types.names),
            "Events": len(panel.corpus.histories.items),
            "Items": panel.corpus.n_items,
        }
        source = "a column" if panel.types.given else "the later half of each user's visits"
        return {label: f"{count:,}" for label, count in counts.items()} | {"Types from": source}


def _favourites(corpus: Corpus, category: str, shown: Ints, seed: int) -> "pd.Series[str]":
    """[users] the category that each rates highest in the visits after `shown`, or visits most."""
    later = corpus.histories.take(corpus.histories.users, start=shown)
    visits = pd.DataFrame({"user": later.rows, "item": later.items, "rating": later.ratings})
    visits = visits.join(filters.values_of(corpus.catalogue, category).rename("type"), on="item")
    liking = visits.groupby(["user", "type"], as_index=False)["rating"].agg(["mean", "size"])
    shuffled = liking.sample(frac=1, random_state=seed)
    best = shuffled.sort_values(["mean", "size"], ascending=False).drop_duplicates("user")
    return best.set_index("user")["type"].reindex(range(len(shown)))
