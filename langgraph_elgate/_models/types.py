"""Names for LangChain's types. At run time each is `Any`, so that an annotation does not load LangChain."""

from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage
    from langchain_core.runnables import Runnable, RunnableConfig

    ChatModel: TypeAlias = Runnable[Any, Any]
    Message: TypeAlias = BaseMessage
    Config: TypeAlias = RunnableConfig
else:
    ChatModel = Message = Config = Any

Json: TypeAlias = dict[str, Any]
"""A JSON object."""
