import pytest

from bakeoff.components.errors import UserError
from bakeoff.components.stages import run_stage
from tests import synthetic


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"models": {"m": {"kind": "ease", "rigde": 1}}}, "models.m: .* did you mean 'ridge'"),
        ({"models": {"m": {"kind": "esae"}}}, "models.m: .* did you mean 'ease'"),
        ({"models": {"m": {"kind": "ease", "ridge": -1}}}, "models.m.ridge: .* greater than 0"),
        ({"models": {"m": {"kind": "ease", "seeds": [1, 1]}}}, "only once"),
        ({"models": {"m": {"kind": "ease", "dataset": "shpo"}}}, "did you mean 'shop'"),
        ({"models": {"m; ls": {"kind": "ease"}}}, "cannot be a name"),
        ({"models": {"m": {"kind": "mine.py:Net"}}}, "no file mine.py"),
        ({"models": {"m": {"kind": "blend", "of": ["m", "x"]}}}, "models.m.of: unknown model"),
        ({"models": {"m": {"kind": "hybrid", "preset": "papr"}}}, "did you mean 'paper'"),
        ({"events": synthetic.EVENTS | {"time": None}, "split": {"by": "date"}}, "time column"),
        ({"task": "recomend"}, "did you mean 'recommend'"),
        ({"metrik": "mrr"}, "datasets.shop: .* did you mean 'metric'"),
        ({"events": synthetic.EVENTS | {"source": "data/bakeoff/shop/raw/a.csv"}}, "Move it out"),
    ],
)
def test_a_wrong_setting_stops_the_first_stage(tmp_path, change, message):
    with pytest.raises(UserError, match=message):
        run_stage(synthetic.write_project(tmp_path, **change), "check")
