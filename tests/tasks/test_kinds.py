import pytest

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.kinds import Kind
from bakeoff.components.tasks.recommend import RECOMMEND

MODEL = """
from bakeoff.components.tasks.recommend.models.popularity import Popularity
from helper import NUMBER

class Mine(Popularity):
    number = NUMBER
"""


def kind_in(folder, number=0, code=MODEL):
    folder.mkdir(exist_ok=True)
    (folder / "mine.py").write_text(code)
    (folder / "helper.py").write_text(f"NUMBER = {number}")
    return Kind.find(RECOMMEND, "mine.py:Mine", folder)


def test_two_files_of_one_name_never_share_code(tmp_path):
    first, second = kind_in(tmp_path / "a", 1), kind_in(tmp_path / "b", 2)
    assert (first.model_class.number, second.model_class.number) == (1, 2)
    assert first.code_version() != second.code_version()


def test_local_imports_travel_with_the_model(tmp_path):
    name = kind_in(tmp_path / "project", 5).copy_code(tmp_path / "saved")
    assert Kind.find(RECOMMEND, name, tmp_path / "saved").model_class.number == 5


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("class Mine: pass", "no subclass"),
        ("class Mine(", "not valid Python"),
        ("\nimport nowhere", "nowhere.*mine.py, line 2"),
        ("from bakeoff.components.tasks.model import Model as Mine", "must define: fit"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, code, message):
    with pytest.raises(UserError, match=message):
        _ = kind_in(tmp_path, code=code).model_class
