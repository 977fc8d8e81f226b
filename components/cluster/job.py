"""What a node does: unpack a project's files, call a function among them, hand back its work."""

import logging
import traceback
from collections.abc import Callable
from contextlib import chdir
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bakeoff.components import digests, imports
from bakeoff.components.cluster.parcel import Parcel, files_under
from bakeoff.components.errors import UserError
from bakeoff.components.project import Project


def installed_code() -> str:
    folder = imports.PACKAGE / "components"
    return digests.of_files(folder, sorted(folder.rglob("*.py")))


@dataclass(frozen=True)
class Done:
    value: Any
    files: dict[str, bytes]


@dataclass(frozen=True)
class Job:
    function: Callable[[Project], Any]
    parcel: Parcel
    outputs: list[str]  # paths from the project's root
    code: str = field(default_factory=installed_code)

    def run(self) -> Done:
        """Whatever the function raises comes out as a UserError, unlike the death of a worker."""
        if installed_code() != self.code:
            raise UserError("a node has another version of bakeoff. Install this one on them all.")
        logger = logging.getLogger("bakeoff")
        logger.handlers, logger.propagate = [logging.StreamHandler()], False
        logger.setLevel(logging.INFO)
        with TemporaryDirectory() as folder, chdir(root := Path(folder)):
            self.parcel.unpack(root)
            try:
                value = self.function(Project(root))
            except UserError as error:
                raise type(error)(f"on the cluster: {error}") from None
            except Exception:
                raise UserError(f"on the cluster:\n{traceback.format_exc().rstrip()}") from None
            files = files_under(root, (root / path for path in self.outputs))
            return Done(value, {name: file.read_bytes() for name, file in files})
