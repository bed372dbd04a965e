import pytest

from langgraph_elgate import select


def votes(question, *replies):
    return [len(candidate.samples) for candidate in select(question, replies).candidates]


@pytest.mark.parametrize(
    "replies",
    [
        ("9 AM", "9:00 a.m.", "09:00", "9am"),
        ("5:30 PM", "17:30", "The train leaves at 5:30 p.m."),
        ("8:15 AM", "The train leaves at 8:15 a.m.", "The train leaves at 8:15 am."),
        ("12 AM", "00:00"),
        ("March 3", "3 March", "Mar. 3rd", "3rd of March"),
    ],
)
def test_spellings_of_one_moment_vote_together(replies):
    assert votes("When does the train leave?", *replies) == [len(replies)]


@pytest.mark.parametrize(
    "replies", [("J. K. Lyle", "JK Lyle", "J.K. Lyle"), ("A. B. Lyle", "AB Lyle"), ("U.S.", "US"), ("Wi-Fi", "WiFi")]
)
def test_spaces_dots_and_hyphens_do_not_split_a_vote(replies):
    assert votes("What is it called?", *replies) == [len(replies)]


@pytest.mark.parametrize(
    "replies",
    [
        ("5:30 PM", "5:30 AM"),
        ("12 AM", "12 PM"),
        ("16:9", "4:09 PM"),
        ("March 3", "March 3, 2020"),
        ("Gate 1 5", "Gate 15"),
        ("A. Lyle", "Lyle"),
        ("A-Line", "Line"),
        ("jo.ann@example.com", "joann@example.com"),
        ("logs/app", "logsapp"),
    ],
)
def test_spellings_that_differ_in_meaning_stay_apart(replies):
    assert votes("What is it?", *replies) == [1, 1]


@pytest.mark.parametrize(
    ("answer", "written"),
    [
        ("5:30 PM", "17:30"),
        ("17:00", "5 pm"),
        ("March 3", "3 March"),
        ("March 3", "2024-03-03"),
        ("JK Lyle", "J. K. Lyle"),
        ("USA", "U.S.A"),
        ("Wi-Fi", "WiFi"),
        ("bicycles", "bicycle"),
        ("bicycle", "bicycles"),
        ("Dr. Ana Ruiz", "Ana Ruiz"),
        ("Ana Ruiz", "Ana María Ruiz"),
        ("Ana Ruiz", "Ana M. Ruiz"),
        ("Lyle, Marden and Easton", "Easton, Lyle, and Marden"),
    ],
)
def test_a_consensus_does_not_fall_for_its_spelling(answer, written):
    passage = f"The sign by Norwick says {written}, in red."
    decision = select("What does the sign say?", [answer, answer, "Norwick"], evidence=[passage])
    proof = decision.candidates[0].proof
    assert (decision.answer, decision.certified, passage[proof.start : proof.end]) == (answer, True, written)


@pytest.mark.parametrize(
    ("answer", "written"),
    [
        ("9 PM", "09:00"),
        ("March 3", "March 30"),
        ("William", "Williams"),
        ("Asa", "as a"),
        ("Redhill", "Red. Hill"),
        ("Port", "Portland"),
        ("Ana Holm", "Ana Ruiz and Bea Holm"),
        ("Mrs. Ruiz", "Mr. Ruiz"),
        ("Lyle and Marden", "Marden but not Lyle"),
    ],
)
def test_a_near_spelling_of_something_else_certifies_nothing(answer, written):
    evidence = [f"The sign by Norwick says {written}, in red."]
    assert select("What does the sign say?", [answer, answer, "Norwick"], evidence=evidence).answer == "Norwick"


@pytest.mark.parametrize("denial", ["Bea Holm didn't win.", "The title never went to Bea Holm."])
def test_a_denied_name_gets_no_vote(denial):
    replies = ["Ana Ruiz", "Bea Holm", f"Many people played well that day. {denial}"]
    assert votes("Who won the final?", *replies) == [1, 1]


@pytest.mark.parametrize(
    ("reply", "answer"),
    [("It isn't 14.", None), ("There are not 14 seats.", None), ("It can't be 14.", None), ("Not 14, but 12.", "12")],
)
def test_a_denied_number_gets_no_vote(reply, answer):
    assert select("How many seats are there?", ["12", reply]).samples[1].answer == answer


@pytest.mark.parametrize(("wrong", "right"), [("5°C", "-5°C"), ("-5°C", "5°C")])
def test_a_sign_splits_a_vote_and_is_checked(wrong, right):
    decision = select("What is the temperature?", [wrong, wrong, right], evidence=[f"The temperature is {right}."])
    assert (decision.answer, decision.outcome) == (right, "override")
    assert f'"{right}" in passage 1' in str(decision)


def test_prose_may_take_a_time_from_a_timestamp():
    record = ['{"order": "shipped", "arrival": "2025-03-14T09:30:00Z"}']
    reply = "Your order has shipped, and its arrival is on March 14, 2025 at 9:30 {}."
    found = [select("Tell me about my order.", [reply.format(half)], evidence=record).support for half in ("AM", "PM")]
    assert found == ["supported", "unsupported"]


@pytest.mark.parametrize("options", [" A) Lyle B) Norwick C) Marden", "\n(A) Lyle\n(B) Norwick\n(C) Marden\nBe brief."])
def test_an_option_votes_as_one_by_letter_or_by_words(options):
    replies = ["A", "B", "B) Norwick", "(B)", "The answer is B.", "Norwick", "Option B", "**B. Norwick**"]
    assert votes(f"Where is the firm based?{options}", *replies) == [7, 1]


def test_options_that_are_numbers_vote_with_their_letters():
    assert votes("What is 6 times 7? A) 36 B) 42 C) 48", "B", "42", "B) 42", "48") == [3, 1]


def test_a_letter_is_certified_by_its_options_words():
    question = "Where is the firm based? A) Lyle B) Norwick C) Marden"
    decision = select(question, ["A", "A", "B"], evidence=["A firm is based in Norwick."])
    assert (decision.answer, decision.outcome, decision.candidates[1].proof.quote) == ("B", "override", "Norwick")


def test_initials_in_a_question_are_not_options():
    assert select("Was it A. Lyle or B. Holm who won?", ["B. Holm"]).answer == "B. Holm"
