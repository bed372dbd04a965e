"""Gets an answer afresh, in the kind's own way, when that could change the result."""

from dataclasses import replace
from typing import Any, cast

from .._core.jobs import Stage, function_job
from .._core.proof import Derivation
from .._core.standing import challengers, consensus_of, pick, repairs
from .._kinds.kind import Repair
from .._models.calls import Reply, model_job, text_reply
from .._models.prompts import as_data
from .._models.types import ChatModel
from .certify import certify
from .judge import judge
from .prove import prove
from .release import joined
from .roles import Helper
from .sample import sampling_prompt
from .turn import Turn


def _could_help(turn: Turn) -> bool:
    record = turn.record
    if not record.candidates or consensus_of(record).certified or turn.lost_evidence:
        return False
    vetoed = challengers(record) and not turn.policy.judge_picks_freely
    return not (pick(record).may_win or repairs(record) or vetoed)


def _ask_again(turn: Turn, model: Any, repair: Repair) -> Stage[Reply | None]:
    """Put the conversation to the model again, with its tools, and a note on what was wrong."""
    from langchain_core.messages import HumanMessage

    note = HumanMessage(f"{turn.settings.prompts[repair.prompt]}\n{as_data(repair.material)}")
    prompt = [*(sampling_prompt(turn) or [HumanMessage(turn.record.question)]), note]
    if not hasattr(model, "invoke") or not turn.allowance(1):
        return None
    if turn.draw and model is turn.model:
        job = replace(turn.draw(prompt, len(turn.replies)), role="repair")
    else:
        tools = [{"type": "function", "function": tool} for tool in turn.tools]
        bound = model.bind_tools(tools) if tools and hasattr(model, "bind_tools") else model
        job = model_job("repair", bound, prompt, turn.config)
    [result] = yield from turn.call([job])
    return None if isinstance(result, BaseException) else result


def _ask(turn: Turn, model: Helper, repair: Repair) -> Stage[Reply | None]:
    """Make one repair call. A function, such as the local reader, is asked only for a short answer."""
    if repair.in_conversation:
        return (yield from _ask_again(turn, model, repair))
    if hasattr(model, "invoke"):
        chat, shown = cast(ChatModel, model), {**turn.material(), **repair.material}
        return (yield from turn.ask("repair", chat, repair.prompt, shown, len(turn.record.derivations)))
    if repair.prompt != "quote" or not turn.allowance(1):
        return None
    [result] = yield from turn.call([function_job("repair", model, replace(turn.case, passages=turn.shown))])
    return text_reply(result) if isinstance(result, str) else None


def _repair(turn: Turn) -> Stage[None]:
    record, model = turn.record, turn.repairer
    if _could_help(turn) and (mended := turn.kind.mend(turn)):
        record.derivations += [Derivation(text=text) for text in mended]
        yield from certify(turn)
    while model is not None and _could_help(turn) and (repair := turn.kind.repair(turn)):
        turn.emit("derive_repair", method=repair.prompt)
        if (reply := (yield from _ask(turn, model, repair))) is None:
            return
        text = joined(turn.released, repair.finish(reply["text"]))
        record.derivations.append(Derivation(text=text, tool_calls=reply.get("calls", []), note=reply["note"]))
        yield from certify(turn)
        yield from prove(turn)


def derive_repair(turn: Turn) -> Stage[None]:
    """Repair, and then ask the judge again: derivations can certify a challenger, and it may veto that too."""
    with turn.guarded("repair"):
        yield from _repair(turn)
    yield from judge(turn)
