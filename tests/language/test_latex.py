from concurrent.futures import ThreadPoolExecutor

import pytest

from langgraph_elgate import select
from langgraph_elgate._language.latex import formula_key


def groups(*answers):
    return len(select("Simplify it.", [rf"So $\boxed{{{answer}}}$." for answer in answers]).candidates)


@pytest.mark.parametrize(
    "pair",
    [
        (r"\dfrac12", "0.5"),
        (r"\sqrt{117}", r"3\sqrt{13}"),
        (r"\frac{1}{\sqrt2}", "√2/2"),
        (r"\sqrt[3]{8}", "2"),
        ("(x+1)^2", "x^2 + 2x + 1"),
        ("7i - 2", "-2+7i"),
        (r"\cot x", r"\frac{\cos x}{\sin x}"),
        (r"\left( 3, \frac{\pi}{2} \right)", r"(3,\pi/2)"),
        (r"x \in (-\infty, 2] \cup (3, 4)", r"(3,4)\cup(-\infty,2]"),
        (r"\begin{pmatrix} 1/2 \\ 2 \end{pmatrix}", r"\begin{bmatrix}0.5\\2\end{bmatrix}"),
    ],
)
def test_equal_formulas_vote_together_in_any_thread(pair):
    with ThreadPoolExecutor() as threads:
        assert threads.submit(groups, *pair).result() == 1


@pytest.mark.parametrize(
    "pair",
    [
        ("(1, 2)", "(2, 1)"),
        ("(1, 2]", "[1, 2]"),
        ("p - q", "q - p"),
        ("q + 1", "1"),
        ("2^{100}", "2^{100} + 1"),
        (r"\pi", "3.14"),
    ],
)
def test_unequal_formulas_stay_apart(pair):
    assert groups(*pair) == 2


@pytest.mark.parametrize(
    "text", ["9^{9^{9^9}}", "(10^{300})!", "(" * 140 + "1" + ")" * 140, r"\sin(10^{300})", "1/0", "1+" * 200]
)
def test_a_formula_past_the_limits_is_not_evaluated(text):
    assert formula_key(text) is None
