import pytest

from langgraph_elgate import select

GAS = "Which gas do plants take in?\nA) Oxygen\nB) Carbon dioxide\nC) Argon\nD) Vitamin C"
BAKER = "Who supplies the bakery's flour?"


def groups(question, *replies):
    return [sorted(candidate.samples) for candidate in select(question, replies).candidates]


@pytest.mark.parametrize(
    "reply",
    ["b", "(b)", "answer: b.", "Probably B", "I'd pick option B, as A is given off.", "B is the right one.",
     "I'm not sure, but I think it's B.", "Not A. It must be B.", "The answer is B, A is wrong.", "B - plants need it",
     "My best guess would be (b).", "A plant breathes it in, so B.", "The answer is B because C is inert.",
     "Answer: B\n\nA is given off, and C is inert.", "A) Oxygen is given off.\nB) It is taken in.\nSo I choose B.",
     "The correct option is **B**.", r"\boxed{\text{B}}", "The answer is B. " + "Some would say A, in error. " * 20,
     "Option A is incorrect. Option B fits.", "I lean towards B rather than C.", "Answer: B (not A)"],
    ids=lambda reply: reply[:40],
)  # fmt: skip
def test_a_letter_is_read_however_it_is_given(reply):
    assert select(GAS, ["C", reply, "B"]).answer == "B"


@pytest.mark.parametrize(
    "reply", ["A or B", "It is not B.", "A plant needs light.", "It is vitamin C.", "It is 20 °C."]
)
def test_a_letter_that_is_only_mentioned_is_not_picked(reply):
    assert not [group for group in groups(GAS, reply, "A", "B", "C") if 0 in group and len(group) > 1]


def test_several_options_vote_together_in_any_order_and_one_of_them_does_not_displace_them():
    replies = ["A", "C and A", "a, c", "Answer: AC", "A) Oxygen\nC) Argon", "Both A and C are correct.", "(C), (A)"]
    assert groups(GAS, *replies) == [[1, 2, 3, 4, 5, 6], [0]]
    assert select(GAS, replies, evidence=["Plants take in oxygen."]).answer == "A, C"


@pytest.mark.parametrize(
    ("ending", "answer"),
    [("So the answer is 25.", "25"), ("**Answer:** 25", "25"), ("#### 25", "25"), ("This answer is consistent.", "30")],
)
def test_the_last_marked_answer_counts(ending, answer):
    assert select("How many loaves are left?", [f"We bake \\boxed{{30}} and sell 5.\n{ending}"]).answer == answer


def test_a_list_votes_in_any_order_unless_the_order_is_asked_for():
    replies = ["rye", "rye, oats and spelt", "Spelt, Rye, Oats", "- oats\n- spelt\n- rye", "oats; rye; spelt"]
    assert groups("Which grains does the mill grind?", *replies) == [[1, 2, 3, 4], [0]]
    assert groups("Which grains, from cheapest to dearest?", *replies[1:3]) == [[0], [1]]


@pytest.mark.parametrize("reply", ["idk.", "IDK, sorry", "Dunno", "I have no idea.", "Don’t know"])
def test_a_shrug_has_no_vote(reply):
    assert select(BAKER, [reply, reply, "Holt Mill"]).winner == 2


@pytest.mark.parametrize(
    "reply", ["False, it is rye.", "False because it is rye.", "That statement is false. It is rye. It always was."]
)
def test_true_or_false_may_come_with_a_reason(reply):
    assert groups("The loaf is wheat. True or false?", "True", reply, "False") == [[1, 2], [0]]


@pytest.mark.parametrize(
    "printed",
    ["Whit-\nfield Mill", "Whit-\r\n  field Mill", "Whit\xadfield Mill", "Whit\xad\nfield Mill", "Whitﬁeld Mill",
     "Whitfield¹² Mill"],
)  # fmt: skip
def test_typeset_text_is_found_and_cited_as_it_stands(printed):
    text = f"The bakery's flour is supplied by {printed}³. Holt sells the bakery its salt."
    decision = select(BAKER, ["Whitfield Mill", "Whitfield Mill", "Holt"], evidence=[text])
    proof = decision.candidates[0].proof
    assert (decision.winner, text[proof.start : proof.end]) == (0, printed)


def test_a_hyphen_of_the_words_own_may_end_a_line():
    assert select(BAKER, ["a co-operative"], evidence=["A co-\noperative supplies the flour."]).support == "supported"


@pytest.mark.parametrize(
    ("quotation", "support"),
    [
        ('"the rye harvest was poor this year"', "supported"),
        ('"the rye harvest was bad this year"', "unchecked"),
        ("‘this year the harvest was poor’", "unchecked"),
    ],
)
def test_a_quotation_is_certified_only_word_for_word(quotation, support):
    evidence = ["The miller told the bakery that the rye harvest was poor this year."]
    reply = f"The miller told the bakery {quotation}."
    assert select("Describe what the miller said.", [reply], evidence=evidence).support == support


def test_a_denial_with_a_curly_apostrophe_has_no_vote():
    denial = "The flour isn’t supplied by Holt Mill."
    assert select(BAKER, [denial, denial, "Whitfield"]).answer == "Whitfield"


@pytest.mark.parametrize("question", ["Which code finds the stale loaves?", "Write code that finds the stale loaves."])
@pytest.mark.parametrize(
    "code",
    ["age {} 3", "df[df.age{}3]", "select id from loaves where age {} 3",
     "```sql\nSELECT id\nFROM loaves\nWHERE age {} 3;\n```",
     "Use this:\n```python\nfor loaf in loaves:\n    if loaf.age {} 3:\n        print(loaf)\n```"],
)  # fmt: skip
@pytest.mark.parametrize(("one", "other"), [("<", ">"), ("==", "!="), (">", ">="), ("+", "*")])
def test_operators_keep_code_apart(question, code, one, other):
    assert groups(question, code.format(one), code.format(other), code.format(other)) == [[1, 2], [0]]


def test_a_scale_word_joins_its_full_value_before_a_bare_one():
    question = "How many loaves were sold?"
    assert groups(question, "2.5", "2.5 million", "2,500,000") == [[1, 2], [0]]
    assert groups(question, "2.5", "2.5 million") == [[0, 1]]


def test_a_query_is_not_read_as_the_number_in_it():
    queries = [f"SELECT count(*) FROM loaves WHERE age {sign} 3" for sign in "<>>"]
    assert groups("How many loaves are stale? Give the SQL.", *queries) == [[1, 2], [0]]


def test_two_options_on_their_own_lines_are_options():
    assert groups("Which flour?\nA. Rye\nB. Spelt", "A", "I pick B, it is lighter.", "Spelt") == [[1, 2], [0]]
