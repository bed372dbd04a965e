"""Parses a model's reply into a syntax tree of bounded size."""

import ast
import keyword
import re
import textwrap

from .limits import MAX_CHARACTERS, MAX_DEPTH, MAX_NODES, MAX_STEPS, Refused

_FENCED = re.compile(r"```[a-zA-Z]*[ \t]*\n(.*?)(?:```|\Z)", re.DOTALL)
_SYMBOLS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "^": "**", "$": "", "`": "", "\r": ""})
_MODULE = re.compile(r"\b(?:math|sympy|sp|np)\.(?=\w)")
_SILENT = re.compile(r"(?:from (?:sympy|math|fractions) )?import [\w, *]+|print\(\w*\)")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)]) +(?=[A-Za-z_])")
_EQUALS = re.compile(r"(?<![-+*/%<>=!])=(?!=)(?![^()]*\))")
_CONTINUED = re.compile(r"\n[ \t]*(?==(?!=))")
_TARGET = re.compile(r"[A-Za-z_]\w*(?:\s*,\s*\w+)*")
_THOUSANDS = re.compile(r"(?<![\d.])\d{1,3}(?:,\d{3})+(?!\d)")
_PERCENT = re.compile(r"(\d+(?:\.\d+)?)%(?=\s*(?:[-+*/)]|$))")
_COEFFICIENT = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)(?=[a-zA-Z]\b|\()")


def _is_prose(line: str) -> bool:
    if "=" in line or line[0].isspace() or re.search(r"[\[\]{}]|\w\(|^\)", line):
        return False
    return not keyword.iskeyword(re.split(r"\W", line)[0])


def _as_python(line: str) -> str:
    """Rewrite a line of arithmetic, as models write one, in Python's syntax."""
    if line[0].isspace() or "'" in line or '"' in line:
        return line
    line = _COEFFICIENT.sub(r"\1*", _PERCENT.sub(r"(\1/100)", _BULLET.sub("", line)))
    if not re.search(r"\w\(|[\[{]", line):
        line = _THOUSANDS.sub(lambda match: match[0].replace(",", ""), line)
    sides = [side.strip() for side in _EQUALS.split(line)]
    if len(sides) == 1:
        return line
    # In `total = 6 * 3 = 18`, the last part is the model's own sum. The solver does its own.
    if _TARGET.fullmatch(sides[0]) or "[" in sides[0]:
        return f"{'answer' if sides[0].lower() == 'answer' else sides[0]} = {sides[1]}"
    return f"{sides[0]} == {sides[1]}"


def program(reply: str) -> str:
    """Parse the assignments and equations in a reply, fenced or not."""
    if len(reply) > MAX_CHARACTERS:
        raise Refused(f"it is longer than {MAX_CHARACTERS} characters")
    text = textwrap.dedent("\n".join(_FENCED.findall(reply)) or reply).translate(_SYMBOLS)
    lines = [line.partition("#")[0].rstrip() for line in _MODULE.sub("", text).strip().split("\n")]
    # A line that opens with `=` goes on with the working of the line above.
    lines = _CONTINUED.sub(" ", "\n".join(filter(None, lines))).split("\n")
    return "\n".join(_as_python(line) for line in lines if line and not _SILENT.fullmatch(line) and not _is_prose(line))


def parse(source: str) -> ast.Module:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise Refused("it is not a list of assignments and equations") from None
    if len(tree.body) > MAX_STEPS:
        raise Refused(f"it has more than {MAX_STEPS} steps")
    level: list[ast.AST] = [tree]
    count = 0
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
        count += sum(isinstance(node, ast.expr) for node in level)
        if count > MAX_NODES:
            raise Refused(f"it has more than {MAX_NODES} terms")
        if not level:
            return tree
    raise Refused(f"it is nested more than {MAX_DEPTH} deep")


def parse_line(line: str) -> ast.expr:
    """Parse one statement of fact, such as `6 * 3 == 18`, which may be written with one equals sign."""
    if len(line) > MAX_CHARACTERS:
        raise Refused(f"it is longer than {MAX_CHARACTERS} characters")
    match parse(_EQUALS.sub("==", line if '"' in line else line.translate(_SYMBOLS)).strip()).body:
        case [ast.Expr(value=expression)]:
            return expression
    raise Refused("it is not one comparison")
