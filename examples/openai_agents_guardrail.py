"""Gate an agent of the OpenAI Agents SDK. A reply that lacks support trips an output guardrail.

Needs `openai-agents` and `langchain-openai`.
"""

import os

from agents import (
    Agent,
    AgentHooks,
    GuardrailFunctionOutput,
    OutputGuardrailTripwireTriggered,
    Runner,
    function_tool,
    output_guardrail,
)
from agents.models.chatcmpl_converter import Converter

from langgraph_elgate import aselect, chat_model

MODEL = os.environ.get("ELGATE_MODEL", "openai:gpt-5-mini")
prover = chat_model(MODEL)


@function_tool
def get_order(order: str) -> dict:
    """Look up an order by its number."""
    return {"order": order, "status": "packing", "total_cents": 18480}


class KeepConversation(AgentHooks):
    """A guardrail is given only the reply, so keep what the model was shown in the run's context."""

    async def on_llm_start(self, run, agent, system_prompt, input_items):
        system = {"role": "system", "content": system_prompt}
        run.context["conversation"] = [system, *Converter.items_to_messages(input_items)]


@output_guardrail
async def gate(run, agent, reply: str) -> GuardrailFunctionOutput:
    decision = await aselect(run.context["conversation"], [reply], prover=prover, prove="all")
    return GuardrailFunctionOutput(decision, tripwire_triggered=decision.support == "unsupported")


agent = Agent(
    name="Shop",
    model=MODEL.removeprefix("openai:"),
    instructions="You work for a camping shop.",
    tools=[get_order],
    hooks=KeepConversation(),
    output_guardrails=[gate],
)

try:
    print(Runner.run_sync(agent, "Where is my order T-310, and what did it cost?", context={}).final_output)
except OutputGuardrailTripwireTriggered as tripped:
    print(f"Held back.\n{tripped.guardrail_result.output.output_info}")
