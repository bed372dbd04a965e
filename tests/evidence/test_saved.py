import shutil

import portalocker
import pytest

from langgraph_elgate import Corpus, select
from tests.helpers import DATA, QUESTION, ROOT, elgate, read_lines, write_lines

FOLDER = ROOT / "examples" / "corpus"


@pytest.mark.slow
def test_a_saved_index_gives_the_same_decisions_and_can_be_rebuilt(tmp_path):
    pool = write_lines(tmp_path / "pool.jsonl", [{"question": QUESTION, "candidates": ["Lyle", "Norwick"]}])
    assert [elgate("index", FOLDER, "-o", tmp_path / "saved").returncode for _ in range(2)] == [0, 0]
    fresh, saved = (
        read_lines(elgate("select", pool, "--evidence", path).stdout)[0] for path in (FOLDER, tmp_path / "saved")
    )
    assert (saved["answer"], saved["proof"], saved["passages"]) == ("Norwick", fresh["proof"], fresh["passages"])


def test_a_killed_writers_draft_is_removed_and_a_live_ones_is_kept(tmp_path):
    killed, live, other = (tmp_path / f".saved.{name}" for name in ("a" * 32, "b" * 32, "backup"))
    for folder in (killed, live, other):
        folder.mkdir()
        (folder / "passages.jsonl").write_text("{}")
    with (live / "lock").open("a") as lock:
        portalocker.lock(lock, portalocker.LOCK_EX)
        Corpus(FOLDER).save(tmp_path / "saved")
    assert set(tmp_path.iterdir()) == {live, other, tmp_path / "saved"}


def test_a_format_1_index_opens_whole():
    corpus = Corpus(DATA / "index_v1")
    assert (len(corpus), corpus.search("Norwick", 1)[0].source) == (2, "passage 1")


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ValueError, match="not an index"):
        Corpus(FOLDER).save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("name", "text", "fix"), [("passages.jsonl", "{}", "again"), ("elgate-index.json", '{"format": 2}', "Upgrade")]
)
def test_a_damaged_or_later_index_names_the_fix(tmp_path, name, text, fix):
    folder = shutil.copytree(DATA / "index_v1", tmp_path / "index")
    (folder / name).write_text(text)
    with pytest.raises(ValueError, match=fix):
        Corpus(folder)


def test_a_second_hop_finds_what_shares_no_word_with_the_question():
    others = [f"The Harbor Line has a stop at pier {number}." for number in range(80)]
    corpus = Corpus([*others, "The operator of the Harbor Line is Calder Transit.", "Calder Transit lies in Norwick."])
    assert select(QUESTION, ["Lyle", "Norwick"], evidence=corpus).answer == "Norwick"
