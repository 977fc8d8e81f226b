"""Decodes images: one for a query, or a whole archive, once, into an array on disk."""

import io
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd
from pi_heif import register_heif_opener
from PIL import Image, ImageOps, UnidentifiedImageError

from bakeoff.components.errors import UserError
from bakeoff.components.sources import limits
from bakeoff.components.sources.ids import as_ids
from bakeoff.components.sources.schema import FILE, ROW, Pictures

FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF", "JPEG2000", "PPM"]
FILES_A_JOB = 64
register_heif_opener()
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # the limit is ours


def decode_pictures(archive_file: Path, pictures: Pictures, pixels_file: Path) -> pd.DataFrame:
    """Write uint8 [files, height, width, 3], and return a row for each file, keyed by its stem."""
    (key,) = pictures.columns
    with zipfile.ZipFile(archive_file) as archive, ThreadPoolExecutor() as pool:
        names = archive.namelist()
        size = pictures.width, pictures.height
        shape = (len(names), pictures.height, pictures.width, 3)
        pixels = np.lib.format.open_memmap(pixels_file, "w+", np.uint8, shape)
        faults: list[str | None] = [None] * len(names)

        def decode(first: int) -> None:
            for row, name in enumerate(names[first : first + FILES_A_JOB], first):
                try:
                    pixels[row] = as_rgb(archive.read(name), size)
                except UserError as error:
                    faults[row] = f"{name}: {error}"

        list(pool.map(decode, range(0, len(names), FILES_A_JOB)))
        pixels.flush()
    stems = pd.Series([PurePosixPath(name).stem for name in names], dtype="str")
    return pd.DataFrame(
        {
            ROW: stems.index + 1,
            FILE: names,
            key.name: as_ids(stems),
            key.unreadable: pd.Series(faults, dtype="str"),
        }
    )


def as_rgb(source: bytes | Image.Image, size: tuple[int, int] | None = None) -> Image.Image:
    """Upright, on white, and stretched to `size`. The error says only what is wrong."""
    try:
        image = _opened(source, size) if isinstance(source, bytes) else source
        image = ImageOps.exif_transpose(image)
    except UnidentifiedImageError:
        raise UserError("it is not an image") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise UserError(f"it is damaged ({error})") from None
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips at 255
        image = _eight_bits(image)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image = image.convert("RGB")
    return image.resize(size, Image.Resampling.BILINEAR) if size else image


def _opened(content: bytes, size: tuple[int, int] | None) -> Image.Image:
    limits.refuse_past(limits.PICTURE_BYTES, len(content), "it", "bytes")
    too_large = UserError(f"it has more than {limits.PICTURE_PIXELS:,} pixels")
    try:
        image = Image.open(io.BytesIO(content), formats=FORMATS)
    except Image.DecompressionBombError:
        raise too_large from None
    if image.width * image.height > limits.PICTURE_PIXELS:
        raise too_large
    if size:  # a large JPEG is far quicker to decode at a fraction of its size
        image.draft(None, (2 * max(size), 2 * max(size)))
    return image


def _eight_bits(image: Image.Image) -> Image.Image:
    """16 bits run to 65,535. Wider pixels do not say, and are taken to run to 1, 255 or that."""
    levels = np.nan_to_num(np.asarray(image))
    tops = [65_535] if image.mode.startswith("I;16") else [1, 255, 65_535]
    levels = levels * (255 / next((top for top in tops if levels.max() <= top), levels.max()))
    return Image.fromarray(levels.round().clip(0, 255).astype(np.uint8))
