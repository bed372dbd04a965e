from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

from langgraph_elgate import select
from langgraph_elgate._solver import Refused, solve
from tests.helpers import JARS


@pytest.mark.parametrize(
    ("program", "value"),
    [
        ("answer = 0.1 + 0.2", "3/10"),
        ("a = 17\nanswer = a // 5 + a % 5 + 2 ** 3", "13"),
        ("answer = min(3, 4) + max([1, 2]) + sum([1, 2, 3]) + abs(-1)", "12"),
        ("answer = round(2.5) + floor(7 / 2) + math.ceil(7 / 2) + round(1 / 3, 2)", "10.33"),
        ("Here it is:\n```python\nimport math\nx = 1,200  # cost\nanswer = x × 25%\n```\nDone.", "300"),
        ("total = 6 * 3 = 19", "18"),
        ("answer = 7 * 4 * 2\n= 28 * 2\n= 57\n\nThat is all.", "56"),
        ("cost = 7 * 4  # a box\r\n     = 28\r\n\r\nanswer\r\n  = cost + 2\r\n  = 30", "30"),
        ("2x + 4 = 30\nanswer = x", "13"),
        ("x + y == 10\nx - y == 2\nanswer = x * y", "24"),
        ("x, y = symbols('x y')\ns = solve([Eq(x + y, 10), Eq(x, 4 * y)], [x, y])\nanswer = s[x]", "8"),
        ("x = Symbol('x', positive=True)\nanswer = solve(x ** 2 - 49, x)[0]", "7"),
        ("1 / 3 + 1 / 6 == 1 / t\nanswer = t", "2"),
        ("answer = 144 ** 0.5 + floor(sqrt(2) ** 2)", "14"),
        ("sales = {2023: 5, 2024: 7}\nanswer = sum(sales.values()) / len(sales) + sales[2024]", "13"),
    ],
)
def test_results_are_exact(program, value):
    assert solve(program).value == Fraction(value)


@pytest.mark.parametrize(
    ("program", "why"),
    [
        ("x ** 2 == 49\nanswer = x", "2 solutions"),
        ("x + y == 10\nanswer = x", "leave it open"),
        ("x + 1 == x\nanswer = x", "no solutions"),
        ("answer = 1 / 0", "divides by zero"),
        ("answer = 9 ** 9 ** 9", "too large"),
        ("answer = 1e999", "1024 bits"),
        ("a = 99999\n" + "a = a * a\n" * 30 + "answer = a", "1024 bits"),
        ("answer = " + "-" * 100 + "1", "nested"),
        ("answer = " + "(" * 1000 + "1" + ")" * 1000, "not a list of assignments"),
        ("a = 1\n" * 100, "64 steps"),
        ("a = 1" + " " * 5000, "4096 characters"),
        ("x * x * x == 8\nanswer = x", "degree"),
        ("answer = a + b + c + d + e + f + g", "6 unknowns"),
        ("answer = 'a' * 9", "not a single number"),
        ("answer = (lambda: 1)()", "does not have"),
        ("while True:\n    answer = 1", "does not have"),
    ],
    ids=range(16),
)
def test_bad_derivations_are_refused_in_any_thread(program, why):
    with ThreadPoolExecutor() as pool, pytest.raises(Refused, match=why):
        pool.submit(solve, program).result()


def test_nothing_is_run(tmp_path):
    with pytest.raises(Refused):
        solve(f"answer = open({str(tmp_path / 'made')!r}, 'w')")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("program", "why"),
    [
        ("x = 18\nanswer = x", "computes nothing"),
        ("answer = 17 + 1", "17 is in neither"),
        ("answer = 10 + 8", "does not depend"),
        ("answer = 6 - 6 + 3 * 0 + 10 + 8", "does not depend"),
    ],
)
def test_a_result_must_come_from_the_questions_quantities(program, why):
    decision = select(JARS, ["18"], derivations=[program])
    assert not decision.certified
    assert why in decision.derivations[0].note
