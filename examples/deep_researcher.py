"""A `deepagents` researcher with a sub-agent. Usage: python examples/deep_researcher.py MODEL ["QUESTION"]

Both have a gate. The supervisor may rest on what the sub-agent's gate proved, and on nothing else that it said.
"""

import sys
from pathlib import Path

from deepagents import create_deep_agent

from langgraph_elgate import ELGateMiddleware, get_decision

CORPUS = Path(__file__).parent / "corpus"


def search(query: str) -> list[dict]:
    """Search the transit archive, and give each page that has a word of the query."""
    pages = ({"url": f"https://transit.example/{p.stem}", "content": p.read_text("utf-8")} for p in CORPUS.iterdir())
    return [page for page in pages if any(word in page["content"].lower() for word in query.lower().split())]


def researcher(model):
    archivist = {
        "name": "archivist",
        "description": "Looks things up in the transit archive.",
        "system_prompt": "Search the archive, and report what you find, with each source's link.",
        "tools": [search],
        # Only what is proved is carried upward, so a sub-agent proves all that it says.
        "middleware": [ELGateMiddleware(prove="all")],
    }
    return create_deep_agent(
        model,
        system_prompt="Have the archivist do the research. Write a short report, and cite your sources.",
        subagents=[archivist],
        middleware=[ELGateMiddleware(prove="all")],
    )


if __name__ == "__main__":
    question = sys.argv[2] if sys.argv[2:] else "Who runs the Harbor Line, and where are they based?"
    print(get_decision(researcher(sys.argv[1]).invoke({"messages": [("user", question)]})))
