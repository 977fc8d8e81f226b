"""Copies a source as it is now into one file, for DVC to version."""

import os
import shutil
import zipfile
from collections.abc import Iterable
from pathlib import Path

from bakeoff.components import digests
from bakeoff.components.errors import UserError
from bakeoff.components.project import Project
from bakeoff.components.sources.examples import example_pictures, example_table
from bakeoff.components.sources.schema import Pictures, Table

EXAMPLE = "example:"
TMDB = "tmdb:"
IMAGE_SUFFIXES = {
    ".avif",
    ".bmp",
    ".gif",
    ".jfif",
    ".jpeg",
    ".jpg",
    ".png",
    ".tif",
    ".tiff",
    ".webp",
}
STRAY = ".", "__MACOSX", "@eaDir"


def source_path(table: Table, project: Project) -> Path:
    """The user's file or folder that the source reads."""
    return project.root / Path(table.source.removeprefix(TMDB)).expanduser()


def snapshot_file(table: Table, folder: Path) -> Path:
    if isinstance(table, Pictures):
        return folder / f"{table.name}.zip"
    suffix = ".csv" if table.source.startswith((EXAMPLE, TMDB)) else Path(table.source).suffix
    return folder / f"{table.name}{suffix}"


def source_version(table: Table, project: Project) -> str:
    """A hash of what the source reads."""
    if table.source.startswith(EXAMPLE):
        return table.source
    path = source_path(table, project)
    try:
        if isinstance(table, Pictures) and not table.source.startswith(TMDB):
            return digests.of_files(path, image_files(path))
        return digests.of_file(path)
    except OSError as error:
        raise UserError(f"cannot read {table.source}: {error.strerror}") from None


def take_snapshot(table: Table, project: Project, folder: Path) -> None:
    source, target = source_path(table, project), snapshot_file(table, folder)
    if table.source.startswith(TMDB):
        from bakeoff.components.sources import tmdb  # slow to import, and `check` imports us

        if isinstance(table, Pictures):
            _pack(tmdb.posters(source, project.local("tmdb")), target)
        else:
            films = tmdb.film_table(source, project.local("tmdb"))
            films.to_csv(target, index=False, lineterminator="\n")
    elif isinstance(table, Pictures) and table.source.startswith(EXAMPLE):
        _pack(example_pictures(table.source), target)
    elif isinstance(table, Pictures):
        files = image_files(source)
        _pack(((file.relative_to(source).as_posix(), file.read_bytes()) for file in files), target)
    elif table.source.startswith(EXAMPLE):
        example_table(table.source).to_csv(target, index=False, lineterminator="\n")
    else:
        shutil.copyfile(source, target)


def _pack(files: Iterable[tuple[str, bytes]], target: Path) -> None:
    """DVC checks one archive far faster than thousands of files. ZipInfo's date is fixed."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in files:
            archive.writestr(zipfile.ZipInfo(name), content)


def image_files(folder: Path) -> list[Path]:
    """Hidden files and folders are passed over, and so are a NAS's thumbnails."""
    files = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        above = Path(parent).resolve()
        folders[:] = [
            name
            for name in folders
            if not name.startswith(STRAY) and not above.is_relative_to((above / name).resolve())
        ]
        files += [Path(parent, name) for name in names if not name.startswith(STRAY)]
    files = sorted(file for file in files if file.suffix.lower() in IMAGE_SUFFIXES)
    if not files:
        raise UserError(f"{folder} is not a folder with images in it")
    return files
