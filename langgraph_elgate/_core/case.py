"""What a retriever, a certifier or a judge is told about the turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .proof import Passage

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage


@dataclass(frozen=True)
class Case:
    """One question and its evidence, most relevant passage first.

    For a follow-up, `question` starts with the earlier questions that it depends on.
    """

    question: str
    passages: Sequence[Passage] = ()
    messages: Sequence["BaseMessage"] = ()
