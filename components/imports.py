"""Finds the source files that a module depends on, without running it."""

import ast
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from bakeoff.components import digests

PACKAGE = Path(__file__).parent.parent
IMPORT_ROOT = PACKAGE.parent


def file_of(module: str, root: Path = IMPORT_ROOT) -> Path | None:
    base = root.joinpath(*module.split("."))
    return next(filter(Path.is_file, (base / "__init__.py", base.with_suffix(".py"))), None)


@cache
def _imported_names(source: bytes, package: tuple[str, ...]) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parents = package[: len(package) - node.level + 1] if node.level else ()
            module = ".".join(filter(None, (*parents, node.module)))
            names += [module, *(f"{module}.{alias.name}" for alias in node.names)]
    return [name for name in names if name]


def imported_by(file: Path, root: Path) -> list[str]:
    """Every dotted name that `file` imports, some of which are modules."""
    return _imported_names(file.read_bytes(), file.parent.relative_to(root).parts)


def closure(modules: Iterable[str], root: Path = IMPORT_ROOT, prefix: str = "") -> list[Path]:
    """The files of `modules`, and of all under `root` that they import, however indirectly.

    Only imports that start with `prefix` are followed.
    """
    found: set[Path] = set()
    waiting = set(modules)
    while waiting:
        file = file_of(waiting.pop(), root)
        if file and file not in found:
            found.add(file)
            waiting.update(name for name in imported_by(file, root) if name.startswith(prefix))
    return sorted(found)


def code_version(modules: Iterable[str]) -> str:
    """A hash of some of our modules, and of our code that they import."""
    return digests.of_files(IMPORT_ROOT, closure(modules, prefix="bakeoff.components."))
