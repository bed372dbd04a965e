from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from langgraph_elgate import select
from tests.helpers import QUESTION, scripted

CITIES = ["Lyle", "Marden", "Norwick", "Easton"]
samples = st.lists(st.sampled_from(CITIES), min_size=1, max_size=7)
supported = st.sets(st.sampled_from(CITIES))
any_score = st.one_of(st.floats(), st.integers(), st.none(), st.text(max_size=2))


def evidence_for(cities):
    return [
        "Trams run daily.",
        *(f"The operator of the Harbor Line is based in {city}." for city in sorted(cities)),
    ]


def majority(replies):
    return Counter(replies).most_common(1)[0][0]


@given(samples, supported, st.lists(any_score, max_size=5), st.sampled_from(["default", "paper"]), st.booleans())
def test_no_judge_replaces_a_certified_consensus_or_installs_an_uncertified_answer(replies, held, scores, policy, fits):
    def judge(case, shown):
        return (scores * 4)[: len(shown)] if fits else scores

    decision = select(QUESTION, replies, evidence=evidence_for(held), judge=judge, policy=policy)
    consensus = majority(replies)
    assert decision.answer == consensus or (consensus not in held and decision.answer in held)
    assert decision.certified == (decision.answer in held)


@given(samples, supported, st.permutations(CITIES), st.sampled_from(CITIES))
def test_paper_policy_is_the_papers_table(replies, held, ranking, r):
    def judge(case, shown):
        return [ranking.index(reply) for reply in shown]

    m, s = majority(replies), max(replies, key=ranking.index)
    if s in held and m not in held:
        expected = (s, "override")
    elif r in held and m not in held and s not in held:
        expected = (r, "repair")
    else:
        expected = (m, "kept")
    decision = select(QUESTION, replies, evidence=evidence_for(held), judge=judge, repair=scripted(r), policy="paper")
    assert (decision.answer, decision.outcome) == expected


@given(st.lists(st.sampled_from(["9", "12", "2"]), min_size=1, max_size=6))
def test_one_uncorroborated_derivation_never_overturns_a_consensus(replies):
    decision = select("How many jars are 3 crates of 6?", replies, derivations=["answer = 6 * 3"])
    assert (decision.answer, decision.outcome) == (majority(replies), "kept")


def test_one_derivation_decides_under_the_papers_policy():
    decision = select("How many jars are 3 crates of 6?", ["9", "9"], derivations=["answer = 6 * 3"], policy="paper")
    assert (decision.answer, decision.outcome, decision.winner) == ("18", "repair", None)
