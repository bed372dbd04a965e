"""The conversation as evidence, in a clinic's words."""

import json

import pytest
from langchain.agents import create_agent

from langgraph_elgate import ELGateMiddleware, get_decision, select
from tests.helpers import elgate, gated, read_lines, scripted, write_lines

SYSTEM = "You are the desk of Elm Vets. A check-up costs $48. Cats must be kept in a carrier."
VISITS = [
    {"id": "V-2041", "pet": "Biscuit", "date": "2026-02-03", "fee": 48.5, "status": "booked", "minutes": 90},
    {"id": "V-2077", "pet": "Pepper", "date": "2026-02-17", "fee": 130.25, "status": "cancelled", "minutes": 20},
]
COLUMNS = [list(VISITS[0]), *(list(map(str, visit.values())) for visit in VISITS)]
FORMS = {
    "json": json.dumps(VISITS),
    "python": f"Found: {VISITS}",
    "cut short": json.dumps(VISITS)[:-3],
    "csv": "\n".join(map(",".join, COLUMNS)),
    "markdown": "\n".join(f"| {' | '.join(row)} |" for row in COLUMNS).replace("\n", "\n|-|-|-|-|-|-|\n", 1),
    "html": "<table>" + "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in COLUMNS) + "</table>",
}


def chat(*uses, asked="Tell me about my visits."):
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": asked}]
    for at, (name, arguments, result) in enumerate(uses):
        call = {"id": str(at), "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages += [
            {"role": "assistant", "content": "", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": str(at), "content": result},
        ]
    return messages


LOOKED = ("list_visits", {}, FORMS["json"])
MOVED = ("move_visit", {"id": "V-2041", "date": "2026-02-05"}, '{"ok": true}')
RIGHT, WRONG = "Visit V-2041 is on February 3. The fee is $48.50.", "Visit V-2041 is on February 9. The fee is $48.50."


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("reply", "support"),
    [
        ("- Biscuit: $48.50\n- Pepper: $130.25", "supported"),
        ("- Biscuit: $130.25\n- Pepper: $48.50", "unsupported"),
        ("### V-2077\n- Date: February 3, 2026", "unsupported"),
        ("The fees are $48.50 and $130.25. The total is $178.75.", "unsupported"),
        ("The fees are $48.50 and $130.25. The total is $187.75.", "unsupported"),
        ("V-2041 is 1.5 hours. V-2041 is booked.", "supported"),
    ],
)
def test_a_detail_belongs_to_its_thing_in_any_format(form, reply, support):
    decision = select(chat(("list_visits", {}, FORMS[form])), [reply])
    assert decision.support == support, str(decision)


def test_a_proof_names_its_prover_and_each_speaker():
    proof = select(chat(LOOKED), ["A check-up costs $48. The fee for V-2041 is $48.50."]).proof
    assert (proof.prover, [claim.speaker for claim in proof.claims]) == ("rules", ["system", "tool"])


@pytest.mark.parametrize(
    ("uses", "support"),
    [([LOOKED, MOVED], "supported"), ([LOOKED], "unsupported"), ([LOOKED, (*MOVED[:2], "Error: full")], "unsupported")],
)
def test_a_reported_action_needs_a_call_that_succeeded(uses, support):
    assert select(chat(*uses, asked="Move it."), ["I have moved visit V-2041. Take care!"]).support == support


def test_the_structured_output_tool_hands_back_no_evidence():
    handed = ("Note", {"fee": 77.1}, "Returning structured response: fee=77.1")
    assert select(chat(LOOKED, handed), ["The fee is $77.10. It is for V-2041."]).support == "unsupported"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("La visite V-2041 est le 3 février 2026.", "La visite V-2041 est le 4 février 2026."),
        ("Der Termin V-2077 kostet 130,25 €.", "Der Termin V-2077 kostet 48,50 €."),
        ("予約V-2041は2月3日です。", "予約V-2041は2月8日です。"),
    ],
)
def test_details_are_checked_in_any_language_and_wording_is_not(right, wrong):
    assert [select(chat(LOOKED), [reply]).support for reply in (right, wrong)] == ["unchecked", "unsupported"]
    assert select(chat(LOOKED), [wrong, wrong, right]).winner == 2


def test_a_majority_that_nothing_disputes_is_not_displaced():
    vague = "Biscuit sees a nurse. It is a routine visit."
    assert select(chat(LOOKED), [vague, vague, RIGHT]).outcome == "kept"


def test_a_judge_ranks_replies_of_equal_standing_and_no_others():
    other = "Visit V-2077 is on February 17. The fee is $130.25."

    def judge(case, shown):
        return [{RIGHT: 1, other: 2, WRONG: 9}[reply] for reply in shown]

    decision = select(chat(LOOKED), [RIGHT, WRONG, other], judge=judge)
    assert (decision.winner, decision.outcome, decision.changed) == (2, "kept", True)


@pytest.mark.parametrize("reply", [RIGHT, "Which pet is it for?", "I could not find another visit. Anything else?"])
def test_a_reply_with_nothing_wrong_costs_one_call(way, run, reply):
    model = scripted(reply)
    decision = get_decision(run(gated(way, model), {"messages": chat(LOOKED)}))
    assert (len(model.prompts), decision.text, decision.changed) == (1, reply, False)


def test_the_agents_system_prompt_is_evidence_and_reaches_the_repair():
    mended = "Bring her along. A check-up costs $48."
    model, repair = scripted("Bring her along. A check-up costs $84."), scripted(mended)
    agent = create_agent(model, system_prompt=SYSTEM, middleware=[ELGateMiddleware(repair=repair)])
    assert agent.invoke({"messages": [("user", "Tell me about check-ups.")]})["messages"][-1].text == mended
    assert SYSTEM in repair.prompts[0][-1].text
    assert [message.type for message in model.prompts[0]] == ["system", "human"]


def test_abstaining_says_that_an_action_ran():
    decision = select(chat(LOOKED, MOVED), ["I moved V-2041. The fee is now $61.10."], on_uncertified="abstain")
    assert decision.text == "This was done: move visit. I could not confirm the details."


def test_a_model_gets_only_the_open_claims_and_cannot_clear_a_figure():
    checker = scripted(json.dumps(dict.fromkeys("123", "Cats must be kept in a carrier.")))
    reply = "A check-up costs $84. The fee for V-2041 is $48.50. Please note: our rules are strict; cats travel boxed."
    claims = select(chat(LOOKED), [reply], certifier=checker).proof.claims
    assert [claim.support for claim in claims] == ["unsupported", "supported", "supported"]
    assert checker.prompts[0][-1].text.count("\nClaim ") == 1


@pytest.mark.slow
def test_a_pool_of_conversations_is_decided_scored_replayed_and_drawn(tmp_path):
    replies = [{"text": WRONG, "correct": False}, {"text": RIGHT, "correct": True}]
    pool = write_lines(tmp_path / "pool.jsonl", [{"messages": chat(LOOKED), "candidates": replies}])
    (log := tmp_path / "log.jsonl").write_text(elgate("select", pool).stdout)
    assert read_lines(log.read_text())[0]["winner"] == 1
    assert json.loads(elgate("eval", pool, "--json").stdout)["selectors"]["elgate"]["accuracy"] == 100
    assert "0 of 1 decisions changed" in elgate("replay", log).stderr
    assert elgate("report", log, "-o", tmp_path / "page.html").returncode == 0
