"""Copies a source as it is now into one file, for DVC to version."""

import shutil
import zipfile
from pathlib import Path

from bakeoff.components import digests
from bakeoff.components.errors import UserError
from bakeoff.components.sources.examples import SCHEME, example_table
from bakeoff.components.sources.schema import Pictures, Table

IMAGE_SUFFIXES = {".bmp", ".gif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}


def source_path(table: Table, root: Path) -> Path:
    return root / Path(table.source).expanduser()


def snapshot_file(table: Table, folder: Path) -> Path:
    if isinstance(table, Pictures):
        return folder / f"{table.name}.zip"
    suffix = ".csv" if table.source.startswith(SCHEME) else Path(table.source).suffix
    return folder / f"{table.name}{suffix}"


def source_version(table: Table, root: Path) -> str:
    """A hash of the source's contents."""
    if table.source.startswith(SCHEME):
        return table.source
    path = source_path(table, root)
    if isinstance(table, Pictures):
        return digests.of_files(path, _image_files(path))
    if path.is_dir():
        raise UserError(f"{table.source} is a folder, and the {table.name} must be one file")
    try:
        return digests.of_file(path)
    except OSError as error:
        raise UserError(f"cannot read {table.source}: {error.strerror}") from None


def take_snapshot(table: Table, root: Path, folder: Path) -> None:
    source, target = source_path(table, root), snapshot_file(table, folder)
    if isinstance(table, Pictures):
        # DVC checks one archive far faster than thousands of files. ZipInfo's date is fixed.
        with zipfile.ZipFile(target, "w") as archive:
            for file in _image_files(source):
                name = file.relative_to(source).as_posix()
                archive.writestr(zipfile.ZipInfo(name), file.read_bytes())
    elif table.source.startswith(SCHEME):
        example_table(table.source).to_csv(target, index=False, lineterminator="\n")
    else:
        shutil.copyfile(source, target)


def _image_files(folder: Path) -> list[Path]:
    files = sorted(
        file
        for file in folder.rglob("[!.]*")
        if file.suffix.lower() in IMAGE_SUFFIXES and file.is_file()
    )
    if not files:
        raise UserError(f"{folder} is not a folder with images in it")
    return files
