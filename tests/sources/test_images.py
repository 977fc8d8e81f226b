import numpy as np
from PIL import Image

from bakeoff.components.sources.images import decode_pictures
from bakeoff.components.sources.snapshot import snapshot_of, take_snapshot
from bakeoff.components.tasks.recommend.schema import Images


def test_every_kind_of_file_gives_the_same_pixels_and_a_broken_one_is_named(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    levels = np.repeat(np.arange(8, dtype=np.uint8)[:, None] * 30, 8, axis=1)
    grey = Image.fromarray(levels)
    for mode in "L", "RGB", "RGBA", "P":
        grey.convert(mode).save(folder / f"{mode}.PNG")
    Image.fromarray(levels.astype(np.uint16) * 257).save(folder / "deep.png")
    turned = Image.Exif()
    turned[0x0112] = 3
    grey.rotate(180).save(folder / "turned.png", exif=turned)
    (folder / "broken.jpg").write_bytes(b"not a picture")
    (folder / "._L.png").write_bytes(b"left by macOS")

    pictures = Images(source="in", height=8, width=8).table()
    take_snapshot(pictures, tmp_path, tmp_path, tmp_path)
    table = decode_pictures(snapshot_of(pictures, tmp_path), pictures, tmp_path / "p.npy")

    assert list(table["item (unreadable)"].dropna()) == ["broken.jpg: it is not an image"]
    pixels = np.load(tmp_path / "p.npy")[table["item (unreadable)"].isna()]
    assert len(pixels) == 6
    assert (pixels == levels[..., None]).all()
