"""Decides whether a challenger replaces the champion. It reads nothing: the evidence is given."""

from dataclasses import dataclass
from typing import Literal

from bakeoff.components.records import Record
from bakeoff.components.tasks.dataset import Gate
from bakeoff.components.tasks.results import Interval

Verdict = Literal["promoted", "held", "awaiting approval"]
LOST_LEAD = 0.5  # of its recorded lead over the naive baseline, for a champion to have collapsed
KEPT_LEAD = 0.25  # unless it still has this much of that lead over the baseline on the same rows


@dataclass(frozen=True)
class NewRows:
    """Figures on rows that neither model has trained on. Higher is better in each."""

    units: int
    gain: Interval  # the challenger's score less the champion's
    champion: Interval
    naive: float
    recorded: float  # the champion's own score, when it was a challenger
    recorded_naive: float

    @property
    def collapsed(self) -> bool:
        lead = self.recorded - self.recorded_naive
        lost = self.recorded - self.champion.value
        fallen = self.champion.high < self.recorded and lost > LOST_LEAD * lead
        return lead > 0 and fallen and self.champion.value - self.naive < KEPT_LEAD * lead


@dataclass(frozen=True)
class Evidence:
    """Each interval is the challenger's gain, so that higher is better."""

    over_naive: Interval
    has_champion: bool = False
    same_model: bool = False  # of the same kind, with the same settings
    below_record: bool = False  # its validation score is far below the champion's own
    rolled_back: bool = False  # a person took back a model from this very data
    collapse: str | None = None  # of the data, since the champion's
    same_rows: Interval | None = None  # over the champion's twin, on the validation rows they share
    new_rows: NewRows | None = None


class Decision(Record):
    verdict: Verdict
    reason: str
    drift: list[str] = []


def decide(evidence: Evidence, gate: Gate) -> tuple[Verdict, str]:
    passed, reason = _weigh(evidence, gate)
    return ("held" if not passed else "awaiting approval" if gate.approval else "promoted"), reason


def _weigh(evidence: Evidence, gate: Gate) -> tuple[bool, str]:
    if evidence.over_naive.high < 0:
        return False, f"it is clearly below the naive baseline: {evidence.over_naive}"
    if evidence.rolled_back:
        return False, "a model from this data was rolled back"
    if not evidence.has_champion:
        return True, "there was no champion"
    if evidence.collapse:
        return False, f"the data has collapsed: {evidence.collapse}"
    if gain := evidence.same_rows:
        verdict = "not clearly better" if gain.high >= 0 else "clearly worse"
        verdict = "clearly better" if gain.low > 0 else verdict
        return gain.low > 0, f"on the same validation rows it is {verdict}: {gain}"
    new = evidence.new_rows
    if new is None or new.units < gate.fewest_new:
        few = f"there are too few new cases to compare on ({new.units if new else 0})"
        if evidence.same_model and evidence.below_record:
            return False, f"{few}, and its validation score is far below the champion's"
        kin = "a refresh of the same model" if evidence.same_model else "another model"
        return evidence.same_model, f"{few}, and it is {kin}"
    if new.collapsed:
        scores = f"{abs(new.champion.value):.4f} against a record of {abs(new.recorded):.4f}"
        return False, f"the champion's score on the new rows has collapsed, to {scores}"
    verdict = "clearly worse" if new.gain.high < 0 else "not clearly worse"
    return new.gain.high >= 0, f"on {new.units:,} new cases it is {verdict}: {new.gain}"
