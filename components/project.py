"""Where things live in a project. dvc.yaml names the same paths."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bakeoff.components.errors import UserError

FROZEN = "BAKEOFF_FROZEN"  # set in the environment, it makes the snapshots stand for the sources


class Outputs:
    """What the stages write for one dataset."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.raw = folder / "raw"
        self.tables = folder / "tables"
        self.intake = self.tables / "intake.json"
        self.validation = folder / "validation.json"
        self.sketch = folder / "sketch.safetensors"
        self.data_docs = folder / "data_docs.html"
        self.features = folder / "features"
        self.models = folder / "models"
        self.evaluation = folder / "evaluation.json"
        self.winner = folder / "winner.json"
        self.metrics = folder / "metrics.json"
        self.leaderboard = folder / "leaderboard.csv"
        self.curves = folder / "curves"
        self.refit = folder / "refit"
        self.registered = folder / "registered"


@dataclass(frozen=True)
class Project:
    """A folder with a params.yaml and a dvc.yaml."""

    root: Path

    @classmethod
    def find(cls, start: Path | str = ".") -> Self:
        """The project that holds `start`."""
        start = Path(start).resolve()
        for folder in (start, *start.parents):
            if (folder / "params.yaml").is_file() and (folder / "dvc.yaml").is_file():
                return cls(folder)
        raise UserError(f"{start} is not in a project. Go to one, or make one with `bakeoff init`.")

    @property
    def params_file(self) -> Path:
        return self.root / "params.yaml"

    @property
    def generated(self) -> Path:
        """DVC deletes a stage's outputs before it runs, so they stay apart from users' files."""
        return self.root / "data" / "bakeoff"

    @property
    def fingerprints(self) -> Path:
        return self.generated / "_fingerprints"

    def fingerprint(self, stage: str, name: str) -> Path:
        return self.fingerprints / f"{stage}-{name}.json"

    def outputs(self, dataset: str) -> Outputs:
        return Outputs(self.generated / dataset)

    def local(self, name: str) -> Path:
        """A path for state that belongs to this machine, and that neither git nor DVC tracks."""
        folder = self.root / ".bakeoff"
        folder.mkdir(exist_ok=True)
        return folder / name
