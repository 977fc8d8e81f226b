import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.components.errors import UserError
from bakeoff.components.sources.reader import find_header, read_table
from bakeoff.components.sources.writer import write_table

CLEAN = "id,name,n\n007,Café,1\nNA,Zoë,2\n1234567890123456789,a|b|c|d|e,3\n"
CELLS = {
    "id": ["007", "NA", "1234567890123456789"],
    "name": ["Café", "Zoë", "a|b|c|d|e"],
    "n": ["1", "2", "3"],
}
SAVED = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "semicolons": CLEAN.replace(",", ";").encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "title": f"Sales export\n\n{CLEAN}".encode(),
    "padded title": f"Sales export,,\n,,\n{CLEAN}".encode(),
    "empty rows": CLEAN.replace("2\n", "2\n\n,,\n").encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, way):
    (tmp_path / "t.csv").write_bytes(SAVED[way])
    assert read_table(tmp_path / "t.csv").to_dict("list") == CELLS


words = st.text("abzÉé0189 ,;\"'=@|#กา\n", min_size=1).map(str.strip).filter(bool)


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".jsonl", ".xlsx"])
@given(rows=st.lists(st.tuples(words, words), min_size=1, max_size=6))
def test_text_survives_writing_and_reading(tmp_path_factory, suffix, rows):
    file = tmp_path_factory.mktemp("round") / f"t{suffix}"
    table = pd.DataFrame(rows, columns=["user", "item"])
    write_table(table, file)
    assert read_table(file).to_dict("list") == table.to_dict("list")


@pytest.mark.parametrize("suffix", [".parquet", ".jsonl", ".xlsx"])
def test_a_typed_number_is_spelled_as_in_a_csv_file(tmp_path, suffix):
    write_table(pd.DataFrame({"id": [7, 12], "rating": [4.5, None]}), tmp_path / f"t{suffix}")
    table = read_table(tmp_path / f"t{suffix}").fillna("empty")
    assert table.to_dict("list") == {"id": ["7", "12"], "rating": ["4.5", "empty"]}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", b"", "has no rows"),
        ("t.csv", b"a,b\n", "has no rows"),
        ("t.csv", b"a,b\n1,2\n3,4\n5,6,7\n8,9\n", "row 4 has more cells"),
        ("t.csv", b"a,b\n" + b"1,2\n" * 200 + b"5,6,7\n", "row 202"),
        ("t.csv", b'a,b\n1,2\n3,"4\n5,6\n', "cannot be read"),
        ("t.csv", b'a,b\n1,"12 inch\n' + b"2,x\n" * 200 + b'3,12"\n', "row 2 is not closed"),
        ("t.csv", b"a,b\n1,\x002\n", "NUL bytes"),
        ("t.parquet", b"a,b\n1,2\n", "cannot be read"),
        ("t.xlsx", b"a,b\n1,2\n", "cannot be read"),
        ("t.jsonl", b'{"a": 1}\n[2]\n', "line 2"),
        ("t.pdf", b"a,b\n1,2\n", "unknown file type"),
    ],
)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=f"(?s){name}.*{cause}"):
        read_table(tmp_path / name)


def test_headers_match_in_any_case_and_a_miss_names_the_nearest():
    assert find_header("user_id", ["User ID", "item"], "t.csv") == "User ID"
    with pytest.raises(UserError, match="did you mean 'rating'"):
        find_header("ratnig", ["user", "rating"], "t.csv")
    with pytest.raises(UserError, match="2 columns called 'user'"):
        find_header("user", ["user", "user"], "t.csv")
