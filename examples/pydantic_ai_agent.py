"""Gate a Pydantic AI agent. A reply that lacks support goes back to the model, with the reason.

Needs `pydantic-ai-slim[openai]` and `langchain-openai`.
"""

import os

from pydantic_ai import Agent, ModelRetry, RunContext

from langgraph_elgate import aselect, chat_model

MODEL = os.environ.get("ELGATE_MODEL", "openai:gpt-5-mini")
prover = chat_model(MODEL)


def get_order(order: str) -> dict:
    """Look up an order by its number."""
    return {"order": order, "status": "packing", "total_cents": 18480}


agent = Agent(MODEL, instructions="You work for a camping shop.", tools=[get_order])


def conversation(context: RunContext):
    """Give the run so far in OpenAI's format. Feedback on a rejected reply is no evidence, so it is left out."""
    *earlier, _reply = context.messages
    yield {"role": "system", "content": earlier[-1].instructions}
    roles = {"system-prompt": "system", "user-prompt": "user", "text": "assistant"}
    for part in (part for message in earlier for part in message.parts):
        if part.part_kind == "tool-call":
            call = {"id": part.tool_call_id, "name": part.tool_name, "args": part.args}
            yield {"role": "assistant", "tool_calls": [call]}
        elif part.part_kind == "tool-return":
            result, status = part.model_response_str(), "success" if part.outcome == "success" else "error"
            yield {"role": "tool", "tool_call_id": part.tool_call_id, "content": result, "status": status}
        elif part.part_kind in roles:
            yield {"role": roles[part.part_kind], "content": part.content}


@agent.output_validator
async def gate(context: RunContext, reply: str) -> str:
    if context.partial_output:
        return reply
    decision = await aselect(list(conversation(context)), [reply], prover=prover, prove="all")
    if decision.support == "unsupported":
        raise ModelRetry(f"Correct your reply. A check against the evidence found:\n{decision}")
    return reply


print(agent.run_sync("Where is my order T-310, and what did it cost?").output)
