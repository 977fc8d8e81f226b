"""Pictures whose class is the colour of a small square, somewhere on noise."""

import numpy as np
from PIL import Image

from tests import synthetic

COLOURS = {"blue": (0, 0, 255), "green": (0, 255, 0), "red": (255, 0, 0)}
SIZE, SQUARE = 24, 6


def picture(colour, seed, corner=None):
    random = np.random.default_rng(seed)
    pixels = random.integers(90, 160, (SIZE, SIZE, 3), np.uint8)
    left, top = corner or random.integers(SIZE - SQUARE, size=2)
    pixels[top : top + SQUARE, left : left + SQUARE] = COLOURS[colour]
    return Image.fromarray(pixels)


def write(folder, each=40, first=0):
    for place, colour in enumerate(COLOURS):
        (folder / colour).mkdir(parents=True)
        for number in range(first, first + each):
            picture(colour, 3 * number + place).save(folder / colour / f"{colour}{number}.png")


def dataset(**more):
    return {"task": "classify", "images": {"source": "pictures", "size": SIZE}} | more


def fit(kind, features, **settings):
    small = {"epochs": 3, "batch_size": 32, "device": "cpu", "learning_rate": 0.01}
    small |= {} if kind == "pretrained" else {"width": 12}
    return synthetic.fitted("classify", kind, features, **small | settings)
