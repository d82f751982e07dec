import io
import os
import sys
import zipfile

import pandas as pd
import pytest

from lotcause.ingestion.inbox import OPEN, UNENDED, FolderError, Inbox, has_changed


class Looker:
    def __init__(self, folder):
        self.now, self.taken = 0.0, {}
        self.inbox = Inbox(folder, 2, lambda: self.now)

    def after(self, seconds):
        self.now += seconds
        self.ready = self.inbox.look(self.taken)
        self.taken |= {file.key: file.stamp for file in self.ready}
        return [file.path.name for file in self.ready]


@pytest.fixture
def looker(tmp_path):
    return Looker(tmp_path)


def test_a_file_is_taken_once_it_has_been_seen_to_stand_still(looker, write):
    os.utime(write("a.csv", "id\n1\n"), (0, 0))  # a copy that keeps its time may still be growing
    assert looker.after(0) == looker.after(1.9) == []
    write("a.csv", "id\n1\n2\n")
    assert looker.after(1) == looker.after(1.9) == []
    assert looker.after(0.2) == ["a.csv"]
    assert not has_changed(first := looker.ready[0])
    assert looker.after(100) == []
    write("a.csv", "id\n1\n33\n")
    assert has_changed(first)
    assert (looker.after(0), looker.after(2)) == ([], ["a.csv"])
    assert looker.ready[0].digest != first.digest


def test_files_come_oldest_first(looker, write):
    for age, name in enumerate("abc"):
        os.utime(write(f"{name}.csv", "id\n"), (0, 1000 - age))
    assert (looker.after(0), looker.after(2)) == ([], ["c.csv", "b.csv", "a.csv"])


def test_temporary_files_are_passed_over_until_renamed_into_place(looker, write, tmp_path):
    for name in ("~$x.xlsx", ".~lock.x.csv#", "x.csv.part", "X.TMP", "x.csv~", "plant.toml"):
        write(name, "id\n1\n")
    (tmp_path / "done").mkdir()
    (tmp_path / "link.csv").symlink_to("nothing")
    os.mkfifo(tmp_path / "pipe.csv")
    assert looker.after(0) == looker.after(100) == []
    (tmp_path / "x.csv.part").rename(tmp_path / "x.csv")
    assert (looker.after(0), looker.after(2)) == ([], ["x.csv"])


def _workbook():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("sheet", "1\n" * 50)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "whole",
    [
        b"id,x\r\n1,20.5\r\n",
        "id\n1000\n".encode("utf-16"),
        _workbook(),
        pd.DataFrame().to_parquet(),
    ],
    ids=["csv", "utf-16", "workbook", "parquet"],
)
def test_a_file_that_is_cut_short_is_waited_for(looker, write, whole):
    path = write("a", whole[:-4])
    assert looker.after(0) == looker.after(19) == []
    assert looker.inbox.waiting == {path: UNENDED}
    write("a", whole)
    assert (looker.after(0), looker.after(2)) == ([], ["a"])


def test_a_last_line_that_never_gets_its_end_is_taken_in_the_end(looker, write):
    write("a.csv", "id\n1")
    assert (looker.after(0), looker.after(20)) == ([], ["a.csv"])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
def test_a_writer_that_pauses_is_waited_for_but_a_loggers_whole_lines_are_taken(looker, tmp_path):
    with (path := tmp_path / "log.csv").open("wb", buffering=0) as file:
        file.write(b"id,x\n1,20\n")
        assert looker.after(0) == looker.after(59) == []
        assert looker.after(1) == ["log.csv"]
        file.write(b"2,2")
        assert looker.after(0) == looker.after(1000) == []
        assert (looker.inbox.newly_overdue(), looker.inbox.newly_overdue()) == ({path: OPEN}, {})
    assert looker.after(0) == ["log.csv"]


def test_a_folder_that_has_gone_is_named(tmp_path):
    with pytest.raises(FolderError, match="gone: No such file"):
        Inbox(tmp_path / "gone", 2).look({})
