import pytest

from langgraph_elgate import get_decision
from tests.helpers import ASK, HARBOR, gated, scripted

PROSE = "The Harbor Line is run by Calder Transit. Calder Transit is based in Norwick."


@pytest.mark.parametrize(
    ("replies", "drawn"),
    [
        (["Norwick"], 2),
        (["Lyle"], 8),
        (["Lyle", "Norwick"], 4),
        (["Lyle", "Marden", "Easton", "Bree", "Ash", "Elm", "Oak", "Fir"], 8),
    ],
)
def test_sampling_goes_on_only_while_it_could_change_the_decision(way, run, replies, drawn):
    model = scripted(*replies)
    decision = get_decision(run(gated(way, model, n=8, evidence=[HARBOR], repair=False), ASK))
    assert decision.calls["sample"] == len(model.prompts) == drawn
    assert len({str([message.content for message in prompt]) for prompt in model.prompts}) == 1


def test_supported_prose_needs_no_second_sample(way):
    state = gated(way, scripted(PROSE), evidence=[HARBOR]).invoke({"messages": [("user", "Describe the Harbor Line.")]})
    assert (get_decision(state).calls["sample"], get_decision(state).certified) == (1, True)


def test_without_early_stop_all_are_drawn(way):
    assert (
        get_decision(gated(way, scripted("Norwick"), evidence=[HARBOR], early_stop=False).invoke(ASK)).calls["sample"]
        == 5
    )


def test_when_the_first_wave_fails_the_rest_are_drawn(way):
    model = scripted(OSError("down"), OSError("down"), "Norwick")
    assert get_decision(gated(way, model, evidence=[HARBOR]).invoke(ASK)).certified


def test_a_denial_in_the_questions_own_words_does_not_end_sampling(way):
    denial = "There is no city in which the operator of the Harbor Line is based."
    model = scripted(denial, denial, "Norwick", "Norwick", "Norwick")
    assert get_decision(gated(way, model, evidence=[HARBOR]).invoke(ASK)).answer == "Norwick"


def test_a_contested_vote_with_nothing_to_check_needs_a_longer_lead(way):
    assert get_decision(gated(way, scripted("Lyle", "Norwick"), n=8).invoke(ASK)).calls["sample"] == 5
