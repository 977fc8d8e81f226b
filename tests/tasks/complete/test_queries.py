import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.components.errors import UserError
from bakeoff.components.sources import cells
from bakeoff.components.sources.reader import read_table, read_verbatim
from bakeoff.components.sources.writer import write_table
from bakeoff.components.tasks.complete import proposal
from bakeoff.components.tasks.complete.queries import Answers
from bakeoff.components.tasks.task import Inputs
from tests import synthetic
from tests.tasks.complete import incidents

TRUTH = incidents.table(60, seed=5)
HOLES = incidents.holed(TRUTH)


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    return Answers(incidents.fit("knn", incidents.features(tmp_path_factory.mktemp("knn"))))


def from_file(answers, file, **options):
    return pd.concat(
        part.table for part in answers.stream(read_verbatim(file), file.name, **options)
    )


def test_only_the_holes_change_and_each_is_on_record(answers):
    table = HOLES.assign(note=[" as typed ", None] * 30, zone=HOLES["zone"] + " ").set_axis(
        ["x"] * 60
    )
    before = table.copy()
    completed = answers.complete(table)
    assert table.equals(before)
    assert completed.table.where(table.notna().to_numpy()).equals(table)
    assert completed.table["note"].isna().sum() == 30
    assert completed.table["zone"].str.strip().str.len().eq(3).all()
    assert set(zip(*completed.places(), strict=True)) == set(
        zip(*HOLES.isna().to_numpy().nonzero(), strict=True)
    )
    for cell in completed.cells.itertuples():
        assert completed.table[cell.column].iloc[cell.row - 1] == cell.value


def test_a_threshold_leaves_doubtful_cells_empty(answers):
    completed = answers.complete(HOLES, threshold=0.6)
    assert (completed.cells["filled"] == (completed.cells["confidence"] >= 0.6)).all()
    assert completed.table.isna().sum().sum() == (~completed.cells["filled"]).sum()
    assert completed.table["dice"].equals(HOLES["dice"])
    assert completed.table["district"].count() > HOLES["district"].count()


def test_the_pyfuncs_answer_marks_every_guess(answers):
    answer = answers.predict(HOLES)
    assert answer["zone (confidence)"].notna().equals(HOLES["zone"].isna())
    assert HOLES.shape[1] == 6


def test_a_marker_is_never_guessed_at(answers):
    table = TRUTH.assign(district=["NA", *TRUTH["district"][1:]])
    with pytest.raises(UserError, match="record 1, column 'district': 'NA' could be a hole"):
        answers.complete(table)
    assert answers.complete(table, missing=["NA"]).table.equals(TRUTH)
    assert answers.complete(table, literal=["NA"]).table.equals(table)


def test_an_undeclared_marker_fails_validation(tmp_path):
    incidents.table(50).replace("D1", "NA").to_csv(tmp_path / "records.csv", index=False)
    dataset = {"task": "complete", "records": incidents.RECORDS}
    with pytest.raises(UserError, match=r"'district'.*could be a hole or a category"):
        synthetic.run_stages(
            synthetic.project_of(tmp_path, dataset, {"m": {"kind": "mode"}}), "validate"
        )


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (HOLES.drop(columns="zone"), "unknown column 'zone'"),
        (HOLES.assign(cost="cheap"), "'cheap' is not a number"),
        (HOLES[:0], "has no rows"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(answers, table, cause):
    with pytest.raises(UserError, match=cause):
        answers.complete(table)


def test_typed_columns_keep_their_types(answers):
    typed = HOLES.astype({"zone": "Int64", "cost": float, "district": "category"})
    filled, as_text = answers.complete(typed).table, answers.complete(HOLES).table
    assert list(map(str, filled.dtypes)) == list(map(str, typed.dtypes))
    assert filled["zone"].equals(as_text["zone"].astype("Int64"))
    assert filled["cost"].equals(as_text["cost"].astype(float))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".parquet", ".jsonl", ".xlsx"])
def test_every_format_gives_the_same_and_keeps_its_numbers(answers, tmp_path, suffix):
    write_table(HOLES.astype({"cost": float}), tmp_path / f"in{suffix}")
    filled, expected = from_file(answers, tmp_path / f"in{suffix}"), answers.complete(HOLES).table
    assert (
        filled.drop(columns="cost").to_numpy().tolist()
        == expected.drop(columns="cost").to_numpy().tolist()
    )
    assert list(map(float, filled["cost"])) == list(map(float, expected["cost"]))
    assert any(isinstance(cell, str) for cell in filled["cost"]) == (suffix in (".csv", ".tsv"))


def test_blank_lines_and_trailing_empty_rows_are_not_made_into_records(answers, tmp_path):
    lines = [
        "zone;district;shift;dice;cost",
        "003;;late;face 1;30,5",
        "",
        "004;D0;late;face 1;",
        ";;;;",
        ";;;;",
    ]
    (tmp_path / "in.csv").write_text("\n".join(lines))
    filled = from_file(answers, tmp_path / "in.csv")
    assert list(filled["district"]) == ["D3", "D0", "", ""]
    assert float(filled["cost"].iloc[1].replace(",", ".")) == pytest.approx(40, abs=3)
    assert "." not in filled["cost"].iloc[1]


def test_a_long_file_comes_in_blocks_with_the_same_answers(answers, tmp_path):
    table = incidents.holed(incidents.table(cells.BLOCK_ROWS + 50), share=0.002)
    table.to_csv(tmp_path / "in.csv", index=False)
    parts = list(answers.stream(read_verbatim(tmp_path / "in.csv"), "in.csv"))
    assert [len(part.table) for part in parts] == [cells.BLOCK_ROWS, 50]
    assert np.array_equal(pd.concat(part.cells for part in parts), answers.complete(table).cells)


@given(notes=st.lists(st.text("ab0 ,;\"'=é\n"), min_size=3, max_size=3))
def test_any_text_passes_through_a_file_unchanged(answers, tmp_path_factory, notes):
    file = tmp_path_factory.mktemp("notes") / "in.csv"
    HOLES[:3].assign(note=notes).to_csv(file, index=False)
    assert list(from_file(answers, file)["note"]) == notes


def proposed(tmp_path, table):
    table.to_csv(tmp_path / "t.csv", index=False)
    return proposal.propose(Inputs(tmp_path / "t.csv"), str).settings["records"]


def test_init_leaves_out_ids_and_prose_and_notes_how_dates_are_spelled(tmp_path):
    table = incidents.table(300).assign(
        serial=range(300),
        remark=[f"it was case {number} and there is much to say of it" for number in range(300)],
        when=pd.date_range("2020-01-01", periods=300).strftime("%d/%m/%Y"),
    )
    found = proposed(tmp_path, table)
    assert found | {"source": "records.csv"} == incidents.RECORDS | {
        "time": "when",
        "time_format": "%d/%m/%Y",
    }


def test_a_file_may_spell_its_dates_otherwise_than_the_dataset(tmp_path):
    days = pd.date_range("2020-01-01", periods=300)
    features = incidents.features(tmp_path, incidents.table(300).assign(when=days), time="when")
    answers, few = Answers(incidents.fit("knn", features)), HOLES[:6]
    american = few.assign(when=days[:6].strftime("%m/%d/%Y"))
    with pytest.raises(UserError, match="--time-format"):
        answers.complete(american)
    pd.testing.assert_frame_equal(
        answers.complete(american, time_format="%m/%d/%Y").cells,
        answers.complete(few.assign(when=days[:6])).cells,
    )


def test_init_says_what_it_takes_na_for(tmp_path, caplog):
    from_r = proposed(tmp_path, incidents.holed(incidents.table(300)).fillna("NA"))
    namibia = proposed(tmp_path, incidents.holed(incidents.table(300)).replace("D1", "NA"))
    assert (from_r["missing"], namibia["literal"]) == (["NA"], {"district": ["NA"]})
    assert "literal" not in from_r
    assert "missing" not in namibia
    assert "taken for a hole" in caplog.text
    assert "taken for a real value" in caplog.text


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".xlsx", ".parquet"])
def test_lists_and_decimals_in_a_parquet_file_come_through_whole(answers, tmp_path, suffix):
    vector = list(range(1500))
    costs = pa.array([Decimal("30.25"), None], pa.decimal128(10, 2))
    table = pa.table(TRUTH[:2].drop(columns="cost")).append_column("cost", costs)
    pq.write_table(table.append_column("vector", pa.array([vector, None])), tmp_path / "in.parquet")
    filled = from_file(answers, tmp_path / "in.parquet")
    assert filled["cost"].dtype == pd.ArrowDtype(costs.type)
    write_table(filled, tmp_path / f"out{suffix}")
    back = read_table(tmp_path / f"out{suffix}")
    assert list(map(int, re.findall(r"\d+", back["vector"].iloc[0]))) == vector
    assert back["cost"].notna().all()


def test_init_knows_numbers_however_they_are_written(tmp_path):
    amounts = np.random.default_rng(0).integers(20_000, 90_000, 300)
    table = incidents.table(300).assign(
        salary=amounts,
        floor_area=[".", *amounts[1:] // 500],
        **{"Amount Paid": [f"${amount / 10:,.2f}" for amount in amounts]},
        dob=pd.date_range("1980-01-01", periods=300),
    )
    found = proposed(tmp_path, table)
    assert found["numbers"] == ["cost", "salary", "floor_area", "Amount Paid"]
    assert "time" not in found
