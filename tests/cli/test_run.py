import signal
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from langgraph_elgate._cli import app
from langgraph_elgate._evaluation.pool import read_pool
from langgraph_elgate._evaluation.questions import read_questions
from tests.helpers import AGES, DATA, HARBOR, JARS, QUESTION, elgate, read_lines, write_lines
from tests.provider import STALL, pointed_at, provider, wait_for


def in_process(url, *arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), env=pointed_at(url))


@pytest.fixture
def command(tmp_path):
    questions = write_lines(tmp_path / "q.jsonl", [{"question": f"Who is {name}?", "answer": name} for name in "ABC"])
    return ["run", questions, "-o", tmp_path / "pool.jsonl", "--model", "openai:mock", "-n", 2, "--concurrency", 1]


@pytest.mark.slow
def test_a_killed_run_goes_on_and_repeats_no_call(command):
    pool = command[3]
    with provider(["r1", "r2", "r3", STALL]) as (url, requests):
        arguments = [sys.executable, "-m", "langgraph_elgate", *map(str, command)]
        with subprocess.Popen(arguments, env=pointed_at(url)) as first:
            wait_for(lambda: len(requests) == 4 and pool.exists())
            assert "Another run" in elgate(*command, env=pointed_at(url)).stderr
            first.kill()
    pool.write_text(pool.read_text() + '{"format": 1, "id": "hal')
    with provider(["r4", "r5", "r6"]) as (url, requests):
        assert [elgate(*command, env=pointed_at(url)).returncode for _ in range(2)] == [0, 0]
    rows = read_lines(pool.read_text())
    assert [[reply["text"] for reply in row["candidates"]] for row in rows] == [
        ["r1", "r2"],
        ["r3", "r4"],
        ["r5", "r6"],
    ]
    assert (len(requests), sorted(path.name for path in pool.parent.iterdir())) == (3, ["pool.jsonl", "q.jsonl"])


@pytest.mark.slow
def test_a_failed_call_leaves_its_row_for_the_next_run(command):
    with provider(["a", 400, "b"]) as (url, requests):
        first, second = (elgate(*command, env=pointed_at(url)) for _ in range(2))
    assert (first.returncode, second.returncode, len(requests)) == (1, 0, 7)
    assert "1 questions are not done" in first.stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (["--model", "openai:other"], "--model mock, not other"),
        (["--system", "Be long."], "another --system"),
        (["-n", 3], "-n 2, not 3"),
        (["--temperature", 0.5], "--temperature unset, not 0.5"),
        (["--evidence", DATA / "index_v1"], "another --evidence"),
    ],
)
def test_a_run_does_not_go_on_under_other_options(command, change, message):
    with provider(["a", 400]) as (url, requests):
        in_process(url, *command)
        requests.clear()
        result = in_process(url, *command, *change)
    assert (message in str(result.exception), requests) == (True, [])


def test_a_pool_and_journal_that_record_no_options_go_on_under_the_same_model_and_n(command):
    pool, journal = command[3], command[3].with_name("pool.jsonl.partial")
    with provider(["r1", "r2", "r3", 400]) as (url, _):
        in_process(url, *command)
    write_lines(pool, [{k: v for k, v in row.items() if k != "sampled_with"} for row in read_lines(pool.read_text())])
    write_lines(journal, [{"key": e["key"], "reply": e["reply"]} for e in read_lines(journal.read_text())])
    with provider(["r4"]) as (url, requests):
        results = [in_process(url, *command, *more) for more in (["-n", 3], ["--model", "openai:b"], [])]
    assert (["was sampled with" in str(r.exception) for r in results], len(requests)) == ([True, True, False], 3)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["run", "select"])
def test_ctrl_c_stops_a_command_while_a_call_hangs(command, name):
    if name == "select":
        write_lines(command[3], [{"question": QUESTION, "candidates": ["Lyle", "Norwick"], "documents": [HARBOR]}])
        command = ["select", command[3], "--judge", "openai:mock"]
    # A test runner in the background hands down an ignored SIGINT.
    start = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); import langgraph_elgate.__main__"
    with (
        provider([STALL]) as (url, requests),
        subprocess.Popen([sys.executable, "-c", start, *map(str, command)], env=pointed_at(url)) as process,
    ):
        try:
            wait_for(lambda: requests)
            process.send_signal(signal.SIGINT)
            assert process.wait(AGES) == 130
        finally:
            process.kill()


@pytest.mark.slow
def test_derivations_are_drawn_for_arithmetic(command):
    write_lines(command[1], [{"question": JARS}, {"question": "Who is A?"}])
    with provider(["answer = 6 * 3"]) as (url, _):
        elgate(*command, "--derivations", 2, env=pointed_at(url))
    assert [len(row.derivations) for row in read_pool(command[3])] == [2, 0]


def test_the_questions_are_never_overwritten(command):
    before = command[1].read_text()
    result = elgate("run", command[1], "-o", command[1], "--model", "openai:mock", env=pointed_at("http://127.0.0.1:9"))
    assert ("would overwrite" in result.stderr, command[1].read_text()) == (True, before)


@pytest.mark.parametrize(
    "text",
    [
        'question,answer\n"Who, then?",Ines\n',
        "\ufeffMy questions;\r\n\r\n Question ;Answer\r\nWho, then?; Ines\r\n;\r\n",
        'Questions,,\nid,question,answer\n1,"Who, then?",Ines\n',
        "Questions\nSaved today\n\nanswer;question\nInes;Who, then?\n",
        'Questions,2024,\n,,\nquestion,answer,\n"Who, then?",Ines,\n',
        'sep=\t\n"answer"\t"question"\t\nInes\tWho, then?\t\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "q.csv").write_bytes(text.encode())
    assert [(row.question, row.gold) for row in read_questions(tmp_path / "q.csv")] == [("Who, then?", ["Ines"])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "no column"),
        ("Questions,,\nid,prompt,answer\n1,A,B\n", "looks like a title"),
        ("question\nWho, then?\n", ":2: more cells"),
        ("id,question\n1,A\n1,B\n", "twice"),
    ],
)
def test_a_bad_table_names_the_cause(tmp_path, text, message):
    (tmp_path / "q.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_questions(tmp_path / "q.csv")


def test_a_format_1_pool_opens_whole():
    [row] = read_pool(DATA / "pool_v1.jsonl")
    assert (row.gold, row.replies[0]["tokens"], row.replies[1]["note"]) == (["18"], [10, 2], "cut off")
    assert (row.documents[0].offset, row.derivations[0]["text"]) == (7, "answer = 6 * 3")
