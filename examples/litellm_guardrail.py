"""Gate chat completions in LiteLLM. A reply that lacks support is refused, with the reason. Streams are not checked.

Needs `litellm` and `langchain-openai`.
"""

import asyncio
import os

import litellm
from litellm.exceptions import GuardrailRaisedException
from litellm.integrations.custom_guardrail import CustomGuardrail

from langgraph_elgate import aselect, chat_model

MODEL = os.environ.get("ELGATE_MODEL", "openai:gpt-5-mini")
prover = chat_model(MODEL)


class Gate(CustomGuardrail):
    async def async_post_call_success_hook(self, data, user_api_key_dict, response):
        for choice in response.choices if isinstance(response, litellm.ModelResponse) else ():
            decision = await aselect(data["messages"], [choice.message.model_dump()], prover=prover, prove="all")
            if decision.support == "unsupported":
                raise GuardrailRaisedException(self.guardrail_name, str(decision), blocked_content=True)
        return response


async def main():
    litellm.callbacks = [Gate(guardrail_name="elgate", event_hook="post_call")]
    call = {"id": "1", "type": "function", "function": {"name": "get_order", "arguments": '{"order": "T-310"}'}}
    messages = [
        {"role": "system", "content": "You work for a camping shop."},
        {"role": "user", "content": "Where is my order T-310, and what did it cost?"},
        {"role": "assistant", "tool_calls": [call]},
        {
            "role": "tool",
            "tool_call_id": "1",
            "content": '{"order": "T-310", "status": "packing", "total_cents": 18480}',
        },
    ]
    try:
        response = await litellm.acompletion(model=MODEL.replace(":", "/", 1), messages=messages, guardrails=["elgate"])
        print(response.choices[0].message.content)
    except GuardrailRaisedException as refusal:
        print(f"Held back.\n{refusal}")


if __name__ == "__main__":
    asyncio.run(main())
