"""The graph's state. All of it but `messages` is plain JSON, so any checkpointer can store it."""

from typing import Annotated, Any, TypedDict

from langchain_core.messages import AnyMessage
from langgraph.channels import UntrackedValue
from langgraph.graph import add_messages

from .._core.record import Decision
from .._models.types import Json
from .._pipeline.turn import Turn

Messages = Annotated[list[AnyMessage], add_messages]


class Output(TypedDict):
    messages: Messages
    elgate: Json


class HostedOutput(TypedDict):
    """What the graph returns to the middleware, which builds the message itself from the winning reply."""

    elgate: Json
    elgate_reply: Json | None


class Working(TypedDict):
    """A turn in progress. Its larger parts have their own keys, so that each is checkpointed once."""

    elgate_record: Json | None
    elgate_passages: list[Json] | None
    elgate_replies: list[Any] | None
    elgate_relayed: Json | None
    # Never checkpointed: a resumed run gets the time that it had left, not a moment long past.
    elgate_deadline: Annotated[float | None, UntrackedValue]


CLEARED = {"elgate_record": None, "elgate_passages": None, "elgate_replies": None, "elgate_relayed": None}


def schemas(evidence_key: str | None) -> tuple[type, type]:
    """Return the input and state schemas. A nested graph sees only the keys that its input names."""
    given = {"messages": Messages, **({evidence_key: Any} if evidence_key else {})}
    whole = {**given, **HostedOutput.__annotations__, **Working.__annotations__}
    return TypedDict("Input", given, total=False), TypedDict("State", whole)  # type: ignore[operator]


def read_record(state: Json) -> Decision:
    return Decision.model_validate({**state["elgate_record"], "passages": state["elgate_passages"]})


def write(turn: Turn, stage: str) -> Json:
    update: Json = {
        "elgate_record": turn.record.model_dump(exclude={"passages"}),
        "elgate_deadline": turn.deadline,
    }
    if stage == "retrieve" or (stage == "sample" and any(reply and reply.get("found") for reply in turn.replies)):
        update["elgate_passages"] = [passage.model_dump() for passage in turn.record.passages]
    if stage in ("retrieve", "sample"):
        update["elgate_replies"] = turn.replies
    return update
