"""Fuzzes our parsers with atheris. Usage: python benchmarks/fuzz.py answers|derivations|verdicts|proofs [SECONDS]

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
    from langgraph_elgate._prover.request import read_reply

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
    "proofs": [
        '{"1": {"quotes": ["cents: 12900"], "working": ["round(12900 / 100 * (1 + 9 % 7), 2) == 129"]}, "2": "none"}',
        '{"claims": [{"says": "refund", "verdict": "contradicted", "quotes": ["paid 2026-05-02"], "why": "No."}]}',
        'days("2026-05-02", "2026-05-14") == 12 and not len(["paid", 12900]) > max(2, -12900 ** 0.5)',
        'shift("2026-05-02T09:30Z", hours=-4) < "2026-05-14" or weekday("2026-05-02") == "Monday"',
        'minutes("09:30", "2026-05-14") // 60 = 12',
        "CENTS:\\n '12900', **paid**",
    ],
}
ORDER = "cents: 12900, paid 2026-05-02T09:30Z, today 2026-05-14"
SAID = ["You paid $129.", "See https://made.example/receipt."]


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


def proofs(text):
    """Try the text as a model's whole proof, as a line of working and as a quotation. None may clear the link."""
    parts = [{"quotes": [ORDER], "working": text.split("\n")[:9]}, {"quotes": [text]}]
    claims = [{"says": says, "verdict": "backed", **part} for says, part in zip(SAID, parts, strict=True)]
    with suppress(ValueError):
        claims = read_reply(text, SAID)
    options = {"evidence": [ORDER], "prover": lambda case, candidate: {"claims": claims}, "prove": "all"}
    reply = select("Describe it.", [" ".join(SAID)], kind="prose", **options)
    call = select(
        "Refund it.", [{"tool_calls": [{"name": "refund", "args": {}}]}], tools=[{"name": "refund"}], **options
    )
    for decision in (reply, call):
        assert not decision.errors, decision.errors
        str(decision), decision.model_dump_json()
    assert not reply.certified


if __name__ == "__main__":
    target, seconds = sys.argv[1], (*sys.argv[2:], 60)[0]
    folder = tempfile.mkdtemp()
    for number, seed in enumerate(SEEDS[target]):
        Path(folder, str(number)).write_text(seed)
    limits = [f"-max_total_time={seconds}", "-timeout=5", "-rss_limit_mb=2048", "-max_len=4096"]
    atheris.Setup([sys.argv[0], folder, *limits], lambda data: globals()[target](data.decode(errors="replace")))
    atheris.Fuzz()
