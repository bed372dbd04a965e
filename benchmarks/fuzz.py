"""Fuzzes our parsers with atheris. Usage: python benchmarks/fuzz.py answers|derivations|verdicts [SECONDS]

An input may take 5 seconds and the process 2 GB. Each finding belongs in `tests/pipeline/test_hostile_input.py`.
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["langgraph_elgate"]):
    from langgraph_elgate import select
    from langgraph_elgate._certifiers.quotations import read_quotations
    from langgraph_elgate._channels.sums import sums
    from langgraph_elgate._language.latex import formula_key
    from langgraph_elgate._models.verdict import read_verdict

QUESTIONS = ("Who runs it?", "How many are 6 and 3?", "Describe it.", "When?", "Is it A or B?", "What is the change?")
# Regular expressions show the fuzzer no branches, so it starts from text that already reaches them.
SEEDS = {
    "answers": [
        r"So $\boxed{\frac{1}{2}\sqrt[3]{x^2}+5!}$.",
        r"\boxed{(-\infty, 2] \cup \{\sin^2 x, \ln(2)\}} \begin{pmatrix}1&2\\3\end{pmatrix}",
        '<think>a</think>{"answer": "$1.2M", "b": [null, 1e5]}',
        "The answer is: **(94.5)%** on 3 March 1987, not twenty-one thousand or 1 1/2.",
        "Hi! 1. It is run by Calder Transit at 5:30 pm [1]; no WiFi. 6 x 3 = 18",
    ],
    "derivations": [
        "a = 6\nb = [a, 3.5e2]\nanswer = round(sum(b) / 3 ** 0.5, 2) // 1 % 7",
        "x, y = symbols('x y', positive=True)\n2x + y = 6\nx * y == 3\nanswer = solve([Eq(x, 3)], [x])[x]",
        "```python\nd = {'a': 6, 3: 20%}\nanswer = max(d.values()) - floor(sqrt(d['a']))\n```",
    ],
    "verdicts": [
        '{"reason": "a", "scores": [1, {"score": 2.5}]}',
        "Reply 1: 7/10\nReply 2 = -3",
        '{"1": "a\\"b", "2": null}',
    ],
}


def answers(text):
    formula_key(text)
    sums(text)
    question = QUESTIONS[len(text) % len(QUESTIONS)]
    for evidence in (None, [text, "Calder Transit runs 6 lines."]):
        decision = select(question, [text, text[len(text) // 2 :]], evidence=evidence)
        assert not decision.errors, decision.errors
        str(decision)


def derivations(text):
    str(select(QUESTIONS[1], ["9.01", "18"], derivations=[text]))


def verdicts(text):
    with suppress(ValueError):
        assert len(read_verdict(text, 2)) == 2
    with suppress(ValueError):
        read_quotations(text)


if __name__ == "__main__":
    target, seconds = sys.argv[1], (*sys.argv[2:], 60)[0]
    folder = tempfile.mkdtemp()
    for number, seed in enumerate(SEEDS[target]):
        Path(folder, str(number)).write_text(seed)
    limits = [f"-max_total_time={seconds}", "-timeout=5", "-rss_limit_mb=2048", "-max_len=4096"]
    atheris.Setup([sys.argv[0], folder, *limits], lambda data: globals()[target](data.decode(errors="replace")))
    atheris.Fuzz()
