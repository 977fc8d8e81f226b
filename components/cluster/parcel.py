"""Carries files through Ray's object store, so that no disk has to be shared."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import ray

CHUNK_BYTES = 2**26  # a file may be larger than memory


@dataclass(frozen=True)
class Parcel:
    chunks: dict[str, list[Any]]  # each file's path from the root, and its parts in the store

    @classmethod
    def pack(cls, root: Path, paths: Iterable[Path]) -> Self:
        chunks = {}
        for name, file in files_under(root, paths):
            with file.open("rb") as stream:
                chunks[name] = list(map(ray.put, iter(partial(stream.read, CHUNK_BYTES), b"")))
        return cls(chunks)

    def unpack(self, root: Path) -> None:
        for name, chunks in self.chunks.items():
            write(root / name, map(ray.get, chunks))


def files_under(root: Path, paths: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    for path in paths:
        for file in filter(Path.is_file, [path, *path.rglob("*")]):
            yield file.relative_to(root).as_posix(), file


def write(file: Path, chunks: Iterable[Any]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as stream:
        stream.writelines(chunks)
