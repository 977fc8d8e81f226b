"""Pretrained encoders: the real transformers library, on tiny models made here."""

import numpy as np
import pytest
import transformers

from bakeoff.components.errors import UserError
from bakeoff.components.nn.loop import seeded
from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.recommend.models.hybrid import Hybrid
from tests import synthetic

TINY = {
    "hidden_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 16,
}
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *synthetic.GENRES]
ENCODED = {
    "items": synthetic.ITEMS | {"encoder": "text-model"},
    "images": synthetic.IMAGES | {"encoder": "image-model"},
}


@pytest.fixture
def folder(tmp_path):
    synthetic.write_posters(tmp_path / "posters")
    with seeded(0):
        text = transformers.BertModel(transformers.BertConfig(vocab_size=len(WORDS), **TINY))
        image = transformers.ViTModel(transformers.ViTConfig(image_size=16, patch_size=8, **TINY))
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    for part in text, transformers.BertTokenizer(vocab=vocabulary):
        part.save_pretrained(tmp_path / "text-model")
    for part in image, transformers.ViTImageProcessorPil(size={"height": 16, "width": 16}):
        part.save_pretrained(tmp_path / "image-model")
    return tmp_path


def test_vectors_follow_the_content_and_reach_the_hybrid(folder):
    (folder / "posters/i0.png").unlink()
    corpus = synthetic.features(folder, **ENCODED).training
    vectors = dict(zip(corpus.catalogue.ids, corpus.catalogue.vectors, strict=True))
    np.testing.assert_allclose(vectors["i1"], vectors["i5"], atol=1e-3)
    for half in slice(0, 16), slice(16, 32):
        assert not np.allclose(vectors["i1"][half], vectors["i2"][half], atol=0.1)
    assert not vectors["i0"][16:].any()

    model = Hybrid(Hybrid.Settings(width=8, epochs=1), corpus)
    model.fit(Trial())
    before = model.score(corpus.histories)
    model.network.tower.vectors.zero_()
    model.network.eval()  # which makes it work out its item vectors anew
    assert not np.allclose(model.score(corpus.histories), before, atol=1e-3)


def test_only_new_content_is_encoded_again(folder, caplog):
    synthetic.features(folder, **ENCODED)
    items = synthetic.items()
    items.loc[3, "title"] = "A western after all"
    with caplog.at_level("INFO", "bakeoff"):
        caplog.clear()
        synthetic.features(folder, synthetic.events(seed=1), item_table=items, **ENCODED)
    assert [line[-14:] for line in caplog.messages if "encoded" in line] == ["encoded 1 of 1"]


def test_a_folder_without_a_model_is_named(folder):
    with pytest.raises(UserError, match="posters' cannot be loaded"):
        synthetic.features(folder, items=synthetic.ITEMS | {"encoder": "posters"})
