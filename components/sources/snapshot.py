"""Copies a source as it is now, for DVC to version: its tables, or its pictures packed."""

import glob
import logging
import shutil
import zipfile
from collections.abc import Iterable
from pathlib import Path

from bakeoff.components import digests
from bakeoff.components.errors import UserError
from bakeoff.components.sources import limits
from bakeoff.components.sources.addresses import QUERY, is_remote
from bakeoff.components.sources.examples import example_pictures, example_table
from bakeoff.components.sources.folders import image_files, walk
from bakeoff.components.sources.formats import is_table, packed_name
from bakeoff.components.sources.schema import Pictures, Table

log = logging.getLogger(__name__)
UNREAD = {
    ".zst",
    ".lz4",
    ".7z",
    ".rar",
    ".tar",
    ".xls",
    ".ods",
    ".json",
    ".avro",
    ".orc",
    ".feather",
}
EXAMPLE = "example:"
TMDB = "tmdb:"
SQLITE = "sqlite:///"


def source_path(source: str, root: Path) -> Path:
    """The user's file, folder or pattern that the source reads, if it is on this disk."""
    if (query := QUERY.fullmatch(source)) and source.startswith(SQLITE):
        source = query[1].removeprefix(SQLITE)
    return root / Path(source.removeprefix(TMDB)).expanduser()


def table_files(source: str, root: Path) -> list[Path]:
    """One file, or those in a folder or that match a pattern, in the order of their names."""
    path = source_path(source, root)
    if path.is_file():
        return [path]
    pattern = str(Path(source).expanduser())
    matched = (root / name for name in glob.glob(pattern, root_dir=root, recursive=True))  # noqa: PTH207
    found = sorted(walk(path) if path.is_dir() else matched)
    files = list(filter(is_table, found))
    if files and (others := [each.name for each in found if each.suffix.lower() in UNREAD]):
        log.warning("%s: these are not in a format that is read: %s", source, ", ".join(others[:5]))
    if not files:
        lack = "it has no table in it" if path.is_dir() else "there is no such file"
        raise UserError(f"cannot read {source}: {lack}")
    return files


def snapshot_of(table: Table, raw: Path) -> Path:
    """An archive of pictures, or a folder of tables."""
    return raw / (f"{table.name}.zip" if isinstance(table, Pictures) else table.name)


def source_version(table: Table, root: Path) -> str:
    """A hash of what the source reads. Of a remote one, only a fetch can tell."""
    source = table.source
    if source.startswith(EXAMPLE) or (is_remote(source) and not source.startswith(SQLITE)):
        return digests.of_text(source)
    path = source_path(source, root)
    try:
        if isinstance(table, Pictures) and not source.startswith(TMDB):
            return digests.of_files(path, image_files(path))
        files = (
            [path, *path.parent.glob(f"{glob.escape(path.name)}-wal")]
            if is_remote(source)
            else table_files(source, root)
        )
        for file in files:
            limits.refuse_past(limits.FILE_BYTES, file.stat().st_size, str(file), "bytes")
        return digests.of_text(source, *(file.name + digests.of_file(file) for file in files))
    except OSError as error:
        raise UserError(f"cannot read {error.filename or source}: {error.strerror}") from None


def take_snapshot(table: Table, root: Path, raw: Path, cache: Path) -> None:
    source, target = table.source, snapshot_of(table, raw)
    if not isinstance(table, Pictures):
        copy_tables(source, root, target, cache)
    elif source.startswith(EXAMPLE):
        _pack(example_pictures(source), target)
    elif source.startswith(TMDB):
        from bakeoff.components.sources import tmdb  # slow to import, and `check` imports us

        _pack(tmdb.posters(source_path(source, root), cache), target)
    elif is_remote(source):
        raise UserError(f"{source}: pictures must be in a folder on this machine")
    else:
        folder = source_path(source, root)
        files = image_files(folder)
        _pack(((file.relative_to(folder).as_posix(), _content(file)) for file in files), target)


def copy_tables(source: str, root: Path, folder: Path, cache: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if source.startswith(EXAMPLE):
        example_table(source).to_csv(folder / "example.csv", index=False, lineterminator="\n")
    elif source.startswith(TMDB):
        from bakeoff.components.sources import tmdb

        films = tmdb.film_table(source_path(source, root), cache)
        films.to_csv(folder / "films.csv", index=False, lineterminator="\n")
    elif is_remote(source):
        from bakeoff.components.sources.remote import download

        download(source, root, folder)
    else:
        files = list(map(str, table_files(source, root)))
        for file in files:
            shutil.copyfile(file, folder / packed_name(file, files))


def _content(file: Path) -> bytes:
    """Of a file past the limit, only enough to show that it is."""
    with file.open("rb") as stream:
        return stream.read(min(file.stat().st_size, limits.PICTURE_BYTES) + 1)


def _pack(files: Iterable[tuple[str, bytes]], target: Path) -> None:
    """DVC checks one archive far faster than thousands of files. ZipInfo's date is fixed."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in files:
            archive.writestr(zipfile.ZipInfo(name), content)
