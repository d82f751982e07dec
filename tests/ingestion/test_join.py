import pytest

from lotcause.errors import InputError

PROCESS = "lot,made,heat,crew\n1,2026-03-01,10,A\n2,2026-03-02,20,B\n"


def test_files_join_on_the_key_in_any_order(load):
    values, notes = load(PROCESS, "mass;lot\n200;2\n100;1\n")
    assert values[["heat", "mass"]].to_dict("split")["data"] == [[10, 100], [20, 200]]
    assert notes == ""


def test_files_with_the_same_columns_add_batches(load):
    values, notes = load(
        PROCESS, "lot,made,heat,crew\n3,2026-03-03,30,a\n", "lot,mass\n1,1\n2,2\n3,3"
    )
    assert values.crew.to_dict() == {"1": "A", "2": "B", "3": "A"}
    assert "No row" not in notes


def test_keys_that_match_nothing_are_loaded_and_reported(load):
    values, notes = load(PROCESS, "lot,mass\n1,100\n002,200\n")
    assert values.index.tolist() == ["1", "2", "002"]
    assert 'a.csv matches 1 batch of the other files, loaded with its columns blank: "002"' in notes
    assert 'b.csv matches 1 batch of the other files, loaded with its columns blank: "2"' in notes
    assert '"2" and "002" were loaded as two batches' in notes


def test_files_that_disagree_are_refused_with_both_places(load):
    expected = r'"heat" of batch "2": "20.0" in \S*a.csv, row 3 but "21.0" in \S*b.csv, row 2'
    with pytest.raises(InputError, match=expected):
        load(PROCESS, "lot,heat,mass\n2,21,5\n1,10.0,5\n")


def test_a_blank_in_one_file_gives_way_to_the_other(load):
    assert load(PROCESS, "lot,heat,mass\n1,,5\n2,20,5")[0].heat.tolist() == [10, 20]


def test_a_key_twice_in_one_file_must_agree(load):
    values, notes = load(PROCESS + "2,2026-03-02,20,B\n")
    assert len(values) == 2
    assert 'merged for "2"' in notes
    with pytest.raises(InputError, match=r"row 3 but .* row 4"):
        load(PROCESS + "2,2026-03-02,20,C\n")
