"""Choose among replies that you already have. No model is needed."""

from langgraph_elgate import select

decision = select(
    "In which city is the operator of the Harbor Line based?",
    ["Lyle", "It is based in Lyle.", "**Norwick**", "I don't know."],
    evidence=["The Harbor Line is run by Calder Transit, which is based in Norwick."],
)
print(decision)
