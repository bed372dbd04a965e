"""A support bot that says nothing that its handbook does not."""

import os
from pathlib import Path

from langgraph_elgate import Corpus, create_elgate, get_decision

bot = create_elgate(
    os.environ.get("ELGATE_MODEL", "local"),
    evidence=Corpus(Path(__file__).with_name("corpus")),
    n=3,
    on_uncertified="abstain",
    abstain_message="I am not sure, so I have passed this to a colleague.",
)
question = "Can I return a day pass that I did not use, and how do I get my money?"
state = bot.invoke({"messages": [("system", "Answer in two sentences."), ("user", question)]})

print(state["messages"][-1].text, get_decision(state), sep="\n\n")
