"""Decodes an archive of images once, into an array on disk."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from bakeoff.components.sources.ids import as_ids
from bakeoff.components.sources.schema import FILE, ROW, Pictures


def decode_pictures(archive_file: Path, pictures: Pictures, pixels_file: Path) -> pd.DataFrame:
    """Write uint8 [files, height, width, 3], and return a row for each file, keyed by its stem."""
    (key,) = pictures.columns
    with zipfile.ZipFile(archive_file) as archive, ThreadPoolExecutor() as pool:
        names = archive.namelist()
        size = pictures.width, pictures.height
        shape = (len(names), pictures.height, pictures.width, 3)
        pixels = np.lib.format.open_memmap(pixels_file, "w+", np.uint8, shape)

        def decode(row: int) -> str | None:
            try:
                pixels[row] = as_rgb(archive.read(names[row])).resize(
                    size, Image.Resampling.BILINEAR
                )
            except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
                return names[row]
            return None

        broken = list(pool.map(decode, range(len(names))))
        pixels.flush()
    stems = pd.Series([PurePosixPath(name).stem for name in names], dtype="str")
    return pd.DataFrame(
        {
            ROW: stems.index + 1,
            FILE: names,
            key.name: as_ids(stems),
            key.unreadable: pd.Series(broken, dtype="str"),
        }
    )


def as_rgb(content: bytes) -> Image.Image:
    image = ImageOps.exif_transpose(Image.open(io.BytesIO(content)))
    if image.mode.startswith("I;16"):  # Pillow's own conversion clips at 255
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
