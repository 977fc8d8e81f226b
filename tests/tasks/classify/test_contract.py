"""What every classifier must do."""

import io
import shutil
from functools import cache

import numpy as np
import pandas as pd
import pytest
import transformers
from PIL import Image, ImageOps
from sklearn import metrics as reference

from bakeoff.components.errors import UserError
from bakeoff.components.nn.loop import seeded
from bakeoff.components.tasks.classify import CLASSIFY, metrics
from bakeoff.components.tasks.classify.models import feed
from bakeoff.components.tasks.classify.queries import Answers
from tests import synthetic
from tests.tasks.classify import shapes

every_model = pytest.mark.parametrize(
    "kind", [kind for kind in CLASSIFY.models if kind != CLASSIFY.naive]
)
QUESTIONS = [shapes.picture(colour, 1000 + number) for number, colour in enumerate(shapes.COLOURS)]


def save_backbone(folder, convolutional=False):
    """The real library's classes, tiny and untrained."""
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 32,
    }
    with seeded(0):
        model = transformers.ViTModel(transformers.ViTConfig(image_size=32, patch_size=4, **sizes))
        if convolutional:
            config = transformers.ResNetConfig(embedding_size=16, hidden_sizes=[32], depths=[1])
            model = transformers.ResNetModel(config)
    for part in model, transformers.ViTImageProcessorPil(size={"height": 32, "width": 32}):
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    shapes.write(folder / "pictures")
    return synthetic.features_of(folder, shapes.dataset())


@pytest.fixture(scope="module")
def fitted(planted, tmp_path_factory):
    backbone = {"backbone": save_backbone(tmp_path_factory.mktemp("backbone")), "epochs": 8}
    return cache(lambda kind: shapes.fit(kind, planted, **backbone if kind == "pretrained" else {}))


def accuracy(model, features):
    return metrics.score(model, features, "test").overall()["accuracy"]


@every_model
def test_it_learns_the_planted_colour(kind, fitted, planted):
    assert accuracy(fitted(kind), planted) > 0.9


@every_model
def test_it_answers_the_same_after_a_reload_and_one_at_a_time(kind, fitted, tmp_path):
    loaded = synthetic.reloaded("classify", kind, fitted(kind), tmp_path)
    together = Answers(fitted(kind)).classify(QUESTIONS, k=3)
    apart = pd.concat([loaded.classify(each, k=3) for each in QUESTIONS])
    np.testing.assert_allclose(apart["confidence"], together["confidence"], atol=1e-4)
    assert list(apart["label"]) == list(together["label"])
    assert together.groupby("path")["confidence"].sum().tolist() == pytest.approx([1, 1, 1])
    assert not list(tmp_path.rglob("*.npy"))  # no training picture travels with the model


@pytest.mark.parametrize("kind", ["attention_cnn", "pretrained"])
@pytest.mark.parametrize("corner", [(1, 16), (16, 2)])
def test_the_box_is_around_the_object(kind, corner, fitted):
    large = shapes.picture("red", 7, corner).resize((240, 480), Image.Resampling.NEAREST)
    (answer,) = Answers(fitted(kind)).classify(large, explain=True).itertuples()
    assert answer.left < 10 * (corner[0] + 3) < answer.right
    assert answer.top < 20 * (corner[1] + 3) < answer.bottom
    assert (answer.right - answer.left) * (answer.bottom - answer.top) < 240 * 480 / 2
    assert Image.open(io.BytesIO(answer.heat_map)).size == (224, 448)


def test_shuffled_labels_are_not_learned(planted):
    pictures = planted.everything
    noise = type(planted)(
        type(pictures)(
            **vars(pictures) | {"labels": np.random.default_rng(0).permutation(pictures.labels)}
        ),
        *list(vars(planted).values())[1:],
    )
    assert accuracy(shapes.fit("attention_cnn", noise), noise) < 0.65


def test_classes_that_are_each_others_mirror_images_are_told_apart(tmp_path):
    for number in range(40):
        pixels = np.asarray(shapes.picture("red", number, (6, 8))).copy()
        pixels[8:14, 12:18] = shapes.COLOURS["blue"]
        for name, image in (
            ("b", Image.fromarray(pixels)),
            ("d", ImageOps.mirror(Image.fromarray(pixels))),
        ):
            (tmp_path / "pictures" / name).mkdir(parents=True, exist_ok=True)
            image.save(tmp_path / "pictures" / name / f"{number}.png")
    features = synthetic.features_of(tmp_path, shapes.dataset())
    assert accuracy(shapes.fit("attention_cnn", features, epochs=8), features) == 1


def test_a_set_too_large_to_keep_trains_the_same_from_disk(planted, monkeypatch):
    resident = shapes.fit("cnn", planted, epochs=1, size=48).weights
    monkeypatch.setattr(feed, "RESIDENT_BYTES", 0)
    streamed = shapes.fit("cnn", planted, epochs=1, size=48).weights
    assert all(np.array_equal(resident[name], streamed[name]) for name in resident)


@pytest.mark.parametrize("convolutional", [False, True])
def test_a_fine_tuned_backbone_changes_and_is_saved_whole(planted, tmp_path, convolutional):
    backbone = save_backbone(tmp_path / "backbone", convolutional)
    model = shapes.fit("pretrained", planted, backbone=backbone, finetune=True, backbone_rate=1e-3)
    original = (tmp_path / "backbone/model.safetensors").read_bytes()
    assert model.weights["backbone/model.safetensors"].tobytes() != original
    shutil.rmtree(backbone)
    loaded = synthetic.reloaded("classify", "pretrained", model, tmp_path / "saved")
    pd.testing.assert_frame_equal(loaded.classify(QUESTIONS), Answers(model).classify(QUESTIONS))


def test_every_way_of_saving_a_picture_gives_the_same_answer(fitted, tmp_path):
    clean, turned = shapes.picture("red", 3).quantize(64).convert("RGB"), Image.Exif()
    turned[0x0112] = 6
    clean.save(tmp_path / "clean.png")
    clean.convert("RGBA").save(tmp_path / "alpha.PNG")
    clean.quantize(256).save(tmp_path / "palette.gif")
    clean.convert("CMYK").save(tmp_path / "cmyk.TIFF")
    clean.rotate(90).save(tmp_path / "turned.png", exif=turned)
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    answer = Answers(fitted("attention_cnn")).classify(tmp_path, k=3)
    assert answer["path"].nunique() == 5
    assert (answer.groupby("label")["confidence"].agg(np.ptp) < 1e-5).all()


def test_a_broken_picture_gets_no_label_and_the_others_keep_theirs(fitted):
    answers = Answers(fitted("cnn"))
    answer = answers.classify([QUESTIONS[0], b"broken", QUESTIONS[2]], explain=True)
    assert answer["label"].fillna("none").tolist() == ["blue", "none", "red"]
    assert answer["error"][1] == "it is not an image"
    with pytest.raises(UserError, match="not an image"):
        answers.classify(b"broken")


def test_a_request_cannot_make_it_read_a_file(fitted, tmp_path):
    QUESTIONS[0].save(tmp_path / "a.png")
    with pytest.raises(UserError, match="not an image"):
        Answers(fitted("cnn")).predict(pd.DataFrame({"image": [str(tmp_path / "a.png")]}))


def test_the_metrics_agree_with_scikit_learn(planted):
    scores = metrics.score(
        shapes.fit("cnn", planted, epochs=1, learning_rate=1e-5, muon=0), planted, "test"
    )
    pair = scores.tally.truth, scores.tally.guesses
    assert scores.overall()[["accuracy", "macro_accuracy", "f1"]].tolist() == pytest.approx(
        [
            reference.accuracy_score(*pair),
            reference.balanced_accuracy_score(*pair),
            reference.f1_score(*pair, average="macro"),
        ]
    )
    assert (
        scores.details(list(shapes.COLOURS))["confusion"]
        == reference.confusion_matrix(*pair).tolist()
    )
