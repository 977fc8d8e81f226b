import shutil

import pandas as pd
import pytest
from PIL import Image

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.classes import TEST, TRAINING, VALIDATION
from bakeoff.components.tasks.classify.labels import filed
from tests import synthetic
from tests.tasks.classify import shapes


@pytest.mark.parametrize(
    ("files", "labels", "parts"),
    [
        (["cat/1.png", "dog/old/2.png", "loose.png"], ["cat", "dog", ""], [0, 0, 0]),
        (
            ["zip/Train/cat/1.png", "zip/val/cat/2.png", "zip/test/3.png"],
            ["cat", "cat", ""],
            [0, 1, 2],
        ),
        (["train/1.png", "bus/2.png", "test/3.png"], ["train", "bus", "test"], [0, 0, 0]),
        (["seg_train/seg_train/cat/1.png", "seg_test/dog/2.png"], ["cat", "dog"], [0, 2]),
        (["train/cat/1.png", "train/dog/2.png"], ["cat", "dog"], [0, 0]),
    ],
)
def test_folders_give_classes_and_parts(files, labels, parts):
    found = filed(files)
    assert (found["label"].fillna("").tolist(), found["part"].tolist()) == (labels, parts)


def test_the_split_is_stratified(tmp_path):
    shapes.write(tmp_path / "pictures", each=20)
    pictures = synthetic.features_of(tmp_path, shapes.dataset()).pictures
    assert pd.crosstab(pictures["label"], pictures["part"]).to_numpy().tolist() == [[14, 3, 3]] * 3


def test_a_test_folder_is_kept_and_no_copy_of_it_is_trained_on(tmp_path):
    shapes.write(tmp_path / "pictures/train", each=12)
    shapes.write(tmp_path / "pictures/test", each=4, first=10)
    Image.open(tmp_path / "pictures/train/red/red0.png").save(
        tmp_path / "pictures/train/red/again.bmp"
    )
    shutil.copytree(tmp_path / "pictures/train/red", tmp_path / "pictures/train/.ipynb_checkpoints")
    features = synthetic.features_of(tmp_path, shapes.dataset())
    pictures = features.pictures
    assert pictures["file"].str.startswith("test/").equals(pictures["part"] == TEST)
    assert pictures["part"].value_counts().to_dict() == {TRAINING: 24, VALIDATION: 6, TEST: 12}
    assert features.summary["Copies left out"] == "7"


@pytest.mark.parametrize("spelling", ["{0}/{0}{1}.png", r"C:\photos\{0}\{0}{1}.PNG", "{0}{1}"])
def test_a_table_gives_the_labels(tmp_path, spelling):
    shapes.write(tmp_path / "pictures", each=5)
    rows = [
        (spelling.format(colour, n), colour.upper()) for colour in ("red", "blue") for n in range(5)
    ]
    pd.DataFrame(rows, columns=["file", "kind"]).to_csv(tmp_path / "labels.csv", index=False)
    labels = {"source": "labels.csv", "path": "file", "label": "kind"}
    features = synthetic.features_of(tmp_path, shapes.dataset(labels=labels))
    assert features.everything.classes == ["BLUE", "RED"]
    assert features.pictures["file"].str.startswith("red").tolist() == list(
        features.everything.labels == 1
    )

    with (tmp_path / "labels.csv").open("a") as table:
        table.write("lost.png,RED\n")
    with pytest.raises(UserError, match=r"row 12: no picture has the path 'lost.png'"):
        synthetic.features_of(tmp_path, shapes.dataset(labels=labels))


def test_a_few_broken_pictures_are_named_and_left_out_and_many_stop_the_run(tmp_path, caplog):
    shapes.write(tmp_path / "pictures", each=70)
    whole = (tmp_path / "pictures/red/red0.png").read_bytes()
    (tmp_path / "pictures/red/cut.png").write_bytes(whole[:200])
    Image.new("1", (12_000, 12_000)).save(tmp_path / "pictures/red/vast.png")
    project = synthetic.project_of(tmp_path, shapes.dataset(), {"cnn": {"kind": "cnn"}})
    synthetic.run_stages(project, "validate")
    assert "red/cut.png: it is damaged" in caplog.text
    assert "red/vast.png: it has more than 120,000,000 pixels" in caplog.text
    summary = synthetic.features_of(tmp_path, shapes.dataset()).summary
    assert (summary["Pictures"], summary["Broken pictures left out"]) == ("210", "2")

    (tmp_path / "pictures/red/empty.png").touch()
    with pytest.raises(UserError, match="in 3 of 213 rows it is not a usable image"):
        synthetic.run_stages(project, "validate")


def test_one_class_is_explained(tmp_path):
    shapes.write(tmp_path / "all", each=5)
    shutil.copytree(tmp_path / "all/red", tmp_path / "pictures/red")
    with pytest.raises(UserError, match="two or more classes"):
        synthetic.features_of(tmp_path, shapes.dataset())
