import pytest

from langgraph_elgate import all_of, any_of, get_decision, select
from tests.helpers import ASK, HARBOR, QUESTION, TINY, gated, scripted


def pages(**texts):
    return [{"title": title.replace("_", " "), "text": text} for title, text in texts.items()]


FILMS = pages(
    Salt_Harvest="Salt Harvest is a 1988 film directed by Jon Okoro.",
    First_Frost="First Frost is a 1961 film directed by Rita Sol.",
    Jon_Okoro="Jon Okoro (2 May 1920 – 4 June 2001) was a director from Denholt.",
    Rita_Sol="Rita Sol (9 May 1920 – 1 March 1990) was a director.",
    Corvey="Corvey is a town on the Ister.",
)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Which film came out first, Salt Harvest or First Frost?", "First Frost"),
        ("Which film is more recent, Salt Harvest or First Frost?", "Salt Harvest"),
        ("Which film has the director who is older, Salt Harvest or First Frost?", "Salt Harvest"),
        ("Which film has the director who died earlier, Salt Harvest or First Frost?", "First Frost"),
    ],
)
@pytest.mark.parametrize("replies", [["Salt Harvest", "Salt Harvest", "First Frost"], ["First Frost"]])
def test_dates_decide_between_two_things_that_both_occur(question, answer, replies):
    decision = select(question, replies, evidence=FILMS)
    assert (decision.answer, decision.proof.method, decision.certified) == (answer, "comparison", True)


def test_an_opening_date_says_nothing_of_another_event():
    decision = select(
        "Who retired first, Jon Okoro or Rita Sol?", ["Rita Sol", "Rita Sol", "Jon Okoro"], evidence=FILMS
    )
    assert decision.answer == "Rita Sol"


@pytest.mark.parametrize(
    ("replies", "answer"),
    [
        (["Lyle", "Lyle", "Corvey", "Denholt"], "Denholt"),
        (["Lyle", "Lyle", "Corvey"], "Lyle"),
        (["Corvey", "Corvey", "Denholt"], "Corvey"),
        (["Salt Harvest", "Salt Harvest", "Denholt"], "Denholt"),
        (["1988", "Denholt", "Lyle"], "Denholt"),
    ],
)
def test_a_challenger_must_lie_where_the_question_leads_and_echoes_certify_nothing(replies, answer):
    assert select("Where is the director of Salt Harvest from?", replies, evidence=FILMS).answer == answer


@pytest.mark.parametrize(
    ("verdicts", "every", "some"),
    [
        ((True, True), "supported", "supported"),
        ((True, False), "unsupported", "supported"),
        ((None, True), "unchecked", "supported"),
        ((None, False), "unsupported", "unsupported"),
        ((None, None), "unchecked", "unchecked"),
    ],
)
def test_certifiers_combine(verdicts, every, some):
    parts = [lambda case, candidate, verdict=verdict: verdict for verdict in verdicts]
    assert [select(QUESTION, ["Lyle"], certifier=rule(*parts)).support for rule in (all_of, any_of)] == [every, some]


def test_the_cheapest_runs_first_and_the_rest_are_asked_once_if_at_all(way):
    asked = []
    certifier = all_of(lambda case, candidate: asked.append(candidate.answer) or True, "default")
    graph = gated(way, scripted("Lyle", "Norwick", "Lyle"), evidence=[HARBOR], certifier=certifier)
    assert (get_decision(graph.invoke(ASK)).answer, asked) == ("Norwick", ["Norwick"])


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(TypeError, match="'entailment'"):
        select(QUESTION, ["Lyle"], certifier="entail")


@pytest.mark.slow
class TestLocalModels:
    def test_entailment_takes_a_paraphrase_and_refuses_a_reversal(self):
        replies = ["Calder Transit is run by the Harbor Line.", "The tram operator has its headquarters in Norwick."]
        evidence = ["The Harbor Line is run by Calder Transit, a tram company whose head office is in Norwick."]
        decision = select("Describe the Harbor Line.", replies, evidence=evidence, certifier="entailment")
        assert (decision.winner, decision.outcome, decision.proof.method) == (1, "override", "entailment")

    def test_entailment_finds_a_yes_contradicted(self):
        decision = select(
            "Is Calder Transit based in Easton?", ["Yes", "Yes", "No"], evidence=[HARBOR], certifier="entailment"
        )
        assert (decision.answer, decision.candidates[0].proof.note) == ("no", "The evidence contradicts it.")

    def test_the_reader_finds_an_answer_that_no_sample_gave(self):
        decision = select(QUESTION, ["Lyle"], evidence=[HARBOR], repair="reader")
        assert (decision.answer, decision.outcome) == ("Norwick", "repair")

    def test_the_reader_settles_between_two_quoted_answers(self):
        replies = ["Calder Transit", "Calder Transit", "Norwick"]
        assert select(QUESTION, replies, evidence=[HARBOR], certifier="reader").answer == "Norwick"

    def test_the_cross_encoder_ranks_challengers(self):
        evidence = ["Calder Transit paints its trams green. The operator of the Harbor Line is based in Norwick."]
        decision = select(QUESTION, ["Lyle", "green", "Norwick"], evidence=evidence, judge="cross-encoder")
        assert (decision.answer, decision.errors) == ("Norwick", [])

    def test_a_small_local_judge_always_gives_a_readable_verdict(self):
        decision = select(QUESTION, ["Lyle", "Norwick"], evidence=[HARBOR], judge=TINY)
        assert (decision.errors, round(sum(candidate.score for candidate in decision.candidates))) == ([], 10)
