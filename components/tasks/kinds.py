"""Turns the `kind` of an entry into a class: one of ours, or `my_models.py:MyNet`."""

import shutil
import sys
import traceback
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module, invalidate_caches
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self

from bakeoff.components import digests, imports
from bakeoff.components.errors import UserError, unknown
from bakeoff.components.tasks.task import Task

if TYPE_CHECKING:
    from bakeoff.components.tasks.model import Model


@dataclass(frozen=True)
class Kind:
    task: Task
    name: str
    file: Path | None = None  # of a user's own model

    @classmethod
    def find(cls, task: Task, name: str, root: Path) -> Self:
        if name in task.models:
            return cls(task, name)
        file, _, _ = name.rpartition(":")
        if not file.endswith(".py"):
            raise UserError(unknown("kind", name, [*task.models, "FILE.py:CLASS"]))
        if not (root / file).is_file():
            raise UserError(f"there is no file {file} in the project")
        return cls(task, name, root / file)

    @cached_property
    def model_class(self) -> "type[Model[Any, Any]]":
        if self.file is None:
            module = import_module(self.task.module_name(f"models.{self.name}"))
            ours: type[Model[Any, Any]] = getattr(module, self.task.models[self.name])
            return ours
        return self._users_class(self.file)

    @property
    def own_files(self) -> list[Path]:
        """A user's model and its local imports."""
        return _own_files(self.file) if self.file else []

    def code_version(self) -> str:
        """A hash of the code that the model runs, whether ours or the user's."""
        if self.file is None:
            return imports.code_version([self.task.module_name(f"models.{self.name}")])
        files = self.own_files
        ours = [name for file in files for name in imports.imported_by(file, self.file.parent)]
        return digests.of_text(
            digests.of_files(self.file.parent, files),
            imports.code_version(name for name in ours if name.startswith("bakeoff.")),
        )

    def copy_code(self, folder: Path) -> str:
        """Copy a user's model and its local imports. Return the kind's name within `folder`."""
        if self.file is None:
            return self.name
        for file in self.own_files:
            copy = folder / file.relative_to(self.file.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        return f"{self.file.name}:{self.name.rpartition(':')[2]}"

    def _users_class(self, file: Path) -> "type[Model[Any, Any]]":
        from bakeoff.components.tasks.model import Model

        class_name = self.name.rpartition(":")[2]
        classes = {
            name: value
            for name, value in vars(_run_file(file)).items()
            if isinstance(value, type) and issubclass(value, Model)
        }
        if class_name not in classes:
            raise UserError(f"{file.name} has no subclass of a bakeoff model called '{class_name}'")
        if missing := ", ".join(sorted(classes[class_name].__abstractmethods__)):
            raise UserError(f"{self.name} must define: {missing}")
        return classes[class_name]


def _own_files(file: Path) -> list[Path]:
    try:
        return imports.closure([file.stem], file.parent)
    except SyntaxError as error:
        raise UserError(f"{file.name} or what it imports is not valid Python: {error}") from None


def _run_file(file: Path) -> ModuleType:
    """Import a user's file, leaving nothing behind that another model's import could pick up."""
    files = _own_files(file)
    spec = spec_from_file_location(f"_model_{digests.of_files(file.parent, files)}", file)
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    tops = {own.relative_to(file.parent).parts[0].removesuffix(".py") for own in files}
    shadowed = _forget_modules(tops - {file.stem})
    sys.path.insert(0, str(file.parent))
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    invalidate_caches()
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(place.filename).name}, line {place.lineno}"
        raise UserError(f"{file.name} cannot be imported: {error!r} ({where})") from error
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        sys.path.remove(str(file.parent))
        _forget_modules(tops - {file.stem})
        sys.modules.update(shadowed)
    return module


def _forget_modules(packages: set[str]) -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] in packages]
    return {name: sys.modules.pop(name) for name in names}
