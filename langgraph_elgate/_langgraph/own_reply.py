"""The graph's node for `shadow="background"`: one plain call of the model, which streams."""

from collections.abc import Callable
from typing import Any

from langchain_core.messages import messages_from_dict
from langchain_core.runnables import Runnable
from langgraph.types import Command, Overwrite

from .._core.jobs import Stage, adrive, drive
from .._evidence.conversation import question_of
from .._models.types import Config
from .._pipeline.sample import no_reply
from .._pipeline.shown import as_shown, carry, new_evidence
from .._pipeline.stages import timed
from .audit import share_redaction
from .background import Answered, is_drawn
from .host import turn_of
from .nodes import Node
from .per_run import begin_record, in_background
from .streaming import hidden
from .unstable import current, namespaces
from .weight import LIGHT, size


class OwnReply(Runnable[Any, Command[str]]):
    """Replies and queues the turn. A run that chose another mode goes on to `first`, the gate's first node."""

    def __init__(self, first: Node) -> None:
        self.first = first

    def _run(self, state: Any, config: Config, queue: Callable[[Answered], None]) -> Stage[Command[str]]:
        settings, host = self.first.settings, self.first.host(state)
        if not in_background(settings, config["configurable"], host.runtime.context):
            return Command(goto=self.first.stage)
        share_redaction(settings, config)
        record = begin_record(settings, question_of(host.messages).text, config["configurable"], host.runtime.context)
        turn, lead = turn_of(settings, record, host, hidden(config)), None
        # This graph is the agent, so its reply needs the evidence that it was built to show.
        if settings.show_evidence and (settings.evidence is not None or settings.evidence_key):
            yield from timed(turn, "retrieve")
            lead = new_evidence(turn)
        # A config with no tags would inherit the one that hides this node's other calls from the stream.
        call = host.draw({"tags": [], **config}, as_shown(host.messages, lead), 0)
        [reply] = yield from turn.run([call])
        if isinstance(reply, BaseException):
            raise no_reply(turn, [reply])
        carry(reply, lead)
        messages = messages_from_dict(reply["messages"])
        if is_drawn(settings, host.messages, config):
            queue(Answered(settings, record, reply, lambda _: host, config))
        return Command(update={"messages": Overwrite(messages) if len(namespaces(config)) > 1 else messages})

    def invoke(self, input: Any, config: Any = None, **kwargs: object) -> Command[str]:
        with current(hidden(config)):
            return drive(self._run(input, config, Answered.decide_later))

    async def ainvoke(self, input: Any, config: Any = None, **kwargs: object) -> Command[str]:
        answered: list[Answered] = []
        given = size([self.first.settings.evidence, *(value for key, value in input.items() if key != "elgate")])
        with current(hidden(config)):
            command = await adrive(
                self._run(input, config, answered.append), is_heavy=lambda got: given + size(got) > LIGHT
            )
        for turn in answered:
            turn.adecide_later()
        return command
