"""The manual's code runs and prints what the manual shows, its links resolve, and its reference is complete."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler

import pytest
from langchain.agents import create_agent
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI
from pydantic import BaseModel
from typer.testing import CliRunner

import langgraph_elgate
from langgraph_elgate import ELGateMiddleware, JsonlTracer, create_elgate, rewards
from langgraph_elgate._cli import app
from langgraph_elgate._kinds import KINDS
from langgraph_elgate._models.prompts import PROMPTS
from langgraph_elgate._pipeline.certifiers import CERTIFIERS
from langgraph_elgate._pipeline.settings import Options
from tests.helpers import ASK, HARBOR, QUESTION, ROOT, Scripted, Slow, calls
from tests.provider import provider, serve

README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PYTHON = re.compile(r"^```python\n(.*?)^```$(?:\n\n```text\n(.*?)^```$)?", re.MULTILINE | re.DOTALL)
# These install hooks for the whole process, so each gets its own.
EXPORTERS = ("langfuse", "openinference")

INVOICE = '{"vendor": "Holt Timber", "total": 928.8}'
WRONG, RIGHT = "Your order A1042 has shipped. You paid $192.00.", "Your order A1042 has shipped. You paid $129.00."
REFUND = calls("refund", order="T-310", amount=129)

# What the model says on a page, and what the page's code must then print.
SCRIPTS = {
    "support.md": ([calls("get_order", order_id="A1042"), WRONG, RIGHT], [f"Answer: {RIGHT}"]),
    "retrieval.md": (["Calder Transit"], ["Calder Transit  [kept, supported]"]),
    "actions.md": (
        [REFUND, REFUND, "I have refunded $129.", REFUND],
        ["Refunding $129.00 of T-310.\nWaiting for a person: True"],
    ),
    "arithmetic.md": ([calls("accounts"), "-22.22%"], ["Answer: -22.22%"]),
    "streaming.md": (["What is your order number?"], ["What is your order number?"]),
}


class PagesModel(Scripted):
    """Follows a page's script. As the prover, it quotes the request for a refund."""

    def _take(self, messages):
        is_proving = messages[0].text.startswith("You check")
        return Slow('{"1": {"quotes": ["Refund its $129."]}}', 0) if is_proving else super()._take(messages)


def read(page):
    return page.read_text(encoding="utf-8")


def name_of(page):
    return page.name


def exporter_in(code):
    return next((name for name in EXPORTERS if f"from {name}" in code), None)


class Invoice(BaseModel):
    vendor: str
    total: float


def look_up(query: str) -> str:
    """Search the handbook."""
    return HARBOR


def trainer(model, reward_funcs, train_dataset):
    """Call the reward as TRL does, without training."""
    right, wrong = reward_funcs(completions=["Norwick", "Lyle"], **train_dataset)
    assert right > wrong


def answer(request):
    if request.get("response_format"):
        return INVOICE
    return "Calder Transit"


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """Work in a folder that has the examples, as the root of a clone does."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def readers_own():
    """The names that a page leaves to its reader."""
    with provider(answer) as (url, _):

        def client(model="mock"):
            return ChatOpenAI(model=model, base_url=url, api_key="test")

        yield {
            "model": client(),
            "ChatOpenAI": client,
            "tools": [look_up],
            "retriever": RunnableLambda(lambda query: [HARBOR]),
            "prompt": ChatPromptTemplate([("user", "{question}")]),
            "StrOutputParser": StrOutputParser,
            "create_agent": create_agent,
            "ELGateMiddleware": ELGateMiddleware,
            "JsonlTracer": JsonlTracer,
            "Invoice": Invoice,
            "gate": create_elgate(client(), evidence=[HARBOR]),
            "inputs": ASK,
            "GRPOTrainer": trainer,
            "dataset": {"prompts": [QUESTION] * 2, "documents": [[HARBOR]] * 2},
        }


@pytest.mark.usefixtures("clone")
@pytest.mark.parametrize("page", [page for page in PAGES if PYTHON.search(read(page))], ids=name_of)
def test_a_pages_python_runs_and_prints_what_the_page_shows(page, readers_own, capsys):
    replies, expected = SCRIPTS.get(page.name, ([], []))
    names = {"__name__": "__main__", **readers_own} | ({"model": PagesModel(replies=replies)} if replies else {})
    printed = ""
    for code, shown in PYTHON.findall(read(page)):
        if not exporter_in(code):
            exec(compile(code, str(page), "exec"), names)
            printed += (output := capsys.readouterr().out)
            assert shown in output
    for text in expected:
        assert text in printed


@pytest.mark.slow
@pytest.mark.parametrize("exporter", EXPORTERS)
def test_the_manuals_exporter_reaches_a_collector(exporter):
    pytest.importorskip(exporter)
    [code] = [code for page in PAGES for code, _ in PYTHON.findall(read(page)) if exporter_in(code) == exporter]
    paths = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            paths.append(self.path)
            self.send_response(200)
            self.end_headers()

    before = "from tests.helpers import ASK as inputs, gated, scripted\ngate = gated('graph', scripted('Norwick'))\n"
    with serve(Collector) as url:
        script = before + re.sub(r"https?://[\w.:-]+", url, code) + "gate.invoke(inputs)"
        keys = {"LANGFUSE_PUBLIC_KEY": "test", "LANGFUSE_SECRET_KEY": "test", "LANGFUSE_BASE_URL": url}
        subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=os.environ | keys, check=True, timeout=600)
    assert any(path.endswith("/v1/traces") for path in paths)


def run(command):
    result = CliRunner().invoke(app, shlex.split(command, comments=True)[1:], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.usefixtures("clone")
def test_the_readmes_catch_is_what_its_command_prints():
    [(command, shown)] = re.findall(r"```sh\n(elgate audit [^\n]*)\n```\n\n```text\n(.*?)```", read(README), re.DOTALL)
    assert " ".join(shown.split()) in " ".join(run(command).split())


@pytest.mark.usefixtures("clone")
def test_the_readmes_first_step_writes_a_page(tmp_path):
    [command] = re.findall(r"`(elgate audit LOG[^`]*)`", read(README))
    run(command.replace("LOG", "examples/conversations.jsonl"))
    assert "<html" in read(tmp_path / "report.html")


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.usefixtures("clone")
def test_the_demo_audits_before_it_installs_a_model():
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, name)
    steps = subprocess.check_output(["make", "--dry-run", "demo"], text=True)
    before, command, after = re.split(r"(elgate audit .*)", steps)
    assert "torch" not in before
    assert "torch" in after
    assert run(command)


def test_the_readmes_figures_are_those_of_the_results():
    def table(page, heading):
        section = read(page).partition(f"## {heading}\n")[2].partition("\n#")[0]
        return [[cell.strip() for cell in line.split("|")[1:-1]] for line in section.splitlines() if line[:1] == "|"]

    measured = table(ROOT / "docs" / "results.md", "Other trades")
    _, _, *shown = table(README, "What it catches")
    assert len(shown) == 5
    for trade, *figures in shown:
        proved, alone = (row for row in measured if trade.endswith(f"({row[0].partition(',')[0]})"))
        assert figures == [proved[2], proved[4], alone[1], alone[3]]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_a_pages_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", FENCE.sub("", read(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_links_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in read(README)] == []


@pytest.mark.parametrize(
    ("heading", "names"),
    [
        ("Reference", langgraph_elgate.__all__),
        ("Options", Options.__annotations__),
        ("Kinds", KINDS),
        ("Prompts", PROMPTS),
        ("Certifiers", CERTIFIERS),
        ("Commands", [command.name or command.callback.__name__ for command in app.registered_commands]),
    ],
)
def test_the_reference_lists_exactly_what_exists(heading, names):
    section = read(ROOT / "docs" / "reference.md").partition(f"# {heading}\n")[2]
    table = re.search(r"\| --- .*\n((?:\|.*\n)+)", section)[1]
    first_cells = " ".join(row.split("|")[1] for row in table.splitlines())
    listed = {re.match(r'"?(\w+)', code)[1] for code in re.findall(r"`([^`]+)`", first_cells)}
    # These two stand for an object that the reader makes.
    assert listed - {"Kinds": {"Sql"}, "Certifiers": {"f"}}.get(heading, set()) == set(names)


def test_the_page_on_rewards_names_each():
    assert [name for name in rewards.__all__ if f"`{name}(" not in read(ROOT / "docs" / "steps.md")] == []
