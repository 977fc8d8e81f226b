"""Content hashes, which are the same on every machine."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

LENGTH = 16


def of_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:LENGTH]


def of_text(*parts: str) -> str:
    return of_bytes("\0".join(parts).encode(errors="surrogateescape"))


def of_file(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:LENGTH]


def of_files(folder: Path, files: Iterable[Path]) -> str:
    """Hash the contents of `files` and their names relative to `folder`."""
    return of_text(*sorted(file.relative_to(folder).as_posix() + of_file(file) for file in files))


def of_folder(folder: Path) -> str:
    return of_files(folder, filter(Path.is_file, folder.rglob("*")))
