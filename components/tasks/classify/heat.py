"""Draws where a model looked: a heat map over the picture, and a box around the object."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from bakeoff.components.tasks.classes import Floats

GRID = 96
BLUR = 0.04  # of the side
BOX_LEVEL = 0.25  # of the peak
GLOW = 255, 60, 0
BOX_COLOUR = 0, 255, 120


@dataclass(frozen=True)
class Heat:
    levels: Floats  # [GRID, GRID] from 0 to 1

    @classmethod
    def of(cls, evidence: Floats) -> Self:
        coarse = Image.fromarray(evidence.clip(min=0).astype(np.float32))
        fine = np.asarray(coarse.resize((GRID, GRID), Image.Resampling.BILINEAR))
        fine = ndimage.gaussian_filter(fine, BLUR * GRID)
        return cls(fine / fine.max() if fine.max() > 0 else np.ones_like(fine))

    def box(self, width: int, height: int) -> tuple[int, int, int, int]:
        """Left, top, right and bottom of the warm patch that holds the most heat."""
        patches, _ = ndimage.label(self.levels >= BOX_LEVEL)
        warmest = np.bincount(patches.ravel(), self.levels.ravel())[1:].argmax()
        rows, columns = ndimage.find_objects(patches)[warmest]
        left, right = (round(edge * width / GRID) for edge in (columns.start, columns.stop))
        top, bottom = (round(edge * height / GRID) for edge in (rows.start, rows.stop))
        return left, top, right, bottom

    def over(self, picture: Image.Image, side: int) -> Image.Image:
        """The picture, with `side` for its longer one, dimmed where it is cold."""
        size = tuple(max(round(each * side / max(picture.size)), 1) for each in picture.size)
        width, height = size
        levels = np.asarray(Image.fromarray(self.levels).resize((width, height)))[..., None]
        levels = levels.clip(0, 1)
        lit = np.asarray(picture.resize((width, height))) * (0.45 + 0.55 * levels)
        drawn = Image.fromarray((lit + (GLOW - lit) * levels / 2).astype(np.uint8))
        left, top, right, bottom = self.box(width, height)
        corners = left, top, max(right - 1, left), max(bottom - 1, top)
        ImageDraw.Draw(drawn).rectangle(corners, outline=BOX_COLOUR, width=max(side // 150, 1))
        return drawn
