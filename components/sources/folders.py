"""Lists the files in a user's folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from bakeoff.components.errors import UserError

IMAGE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".heic", ".heif", ".avif"),
    *(".gif", ".bmp", ".tif", ".tiff", ".jp2", ".ppm", ".pgm"),
}
STRAY = ".", "__MACOSX", "@eaDir"  # hidden, and what macOS and a NAS leave behind
FINGERPRINTS = "_fingerprints"  # marks the folder that the stages write


def walk(folder: Path) -> Iterator[Path]:
    """Links are followed, but not in circles."""
    for parent, folders, names in os.walk(folder, followlinks=True):
        above = Path(parent).resolve()
        folders[:] = [
            name
            for name in folders
            if not name.startswith(STRAY)
            and not above.is_relative_to((above / name).resolve())
            and not (above / name / FINGERPRINTS).exists()
        ]
        yield from (Path(parent, name) for name in names if not name.startswith(STRAY))


def image_files(folder: Path) -> list[Path]:
    files = sorted(file for file in walk(folder) if file.suffix.lower() in IMAGE_SUFFIXES)
    if not files:
        raise UserError(f"{folder} is not a folder with images in it")
    return files
