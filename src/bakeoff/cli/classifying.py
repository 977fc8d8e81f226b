"""The command that labels pictures."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bakeoff.cli.query import Dataset, Model, Out, Query
from bakeoff.components import digests
from bakeoff.components.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


def classify(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Pictures, or folders of them.")],
    k: Annotated[int, Option("-k", min=1, help="How many labels each.")] = 1,
    explain: Annotated[bool, Option("--explain", help="Draw where the model looks.")] = False,
    dataset: Dataset = None,
    model: Model = None,
    out: Out = None,
) -> None:
    """Label pictures, with a confidence."""
    query = Query("classify", dataset, out)
    answer = query.load(model).classify(paths, k=k, explain=explain)
    if explain:
        # In a hidden folder, where no later run can take them for pictures to learn from.
        folder = query.project.local("heat-maps")
        answer["heat_map"] = _save_heat_maps(answer, folder)
        log.info("The heat maps are in %s", folder)
    query.deliver(answer)


def _save_heat_maps(answer: "pd.DataFrame", folder: Path) -> list[str | None]:
    def save(path: str, content: bytes) -> str:
        file = folder / f"{Path(path).stem[:50]}-{digests.of_bytes(content)[:6]}.png"
        file.write_bytes(content)
        return str(file)

    try:
        folder.mkdir(parents=True, exist_ok=True)
        pairs = zip(answer["path"], answer["heat_map"], strict=True)
        return [save(path, each) if isinstance(each, bytes) else None for path, each in pairs]
    except OSError as error:
        raise UserError(f"cannot write to {folder}: {error.strerror}") from None
