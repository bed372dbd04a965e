// Draws the messages around a turn.
const RECENT_MESSAGES = 4;
const LONG_MESSAGE = 280;
const SPEAKERS = { system: "System", user: "User", assistant: "Agent" };

// Gives a transcript as lines, with a message's calls on a line of their own.
function linesOf(messages) {
  const tools = new Map(messages.flatMap((message) => message.tool_calls ?? []).map((call) => [call.id, call.name]));
  return messages.flatMap(({ role, content, name, tool_call_id: id, status, calls }) => {
    const text = typeof content === "string" ? content : content ? JSON.stringify(content) : "";
    if (role === "tool") return { role, speaker: `${status === "error" ? "Error" : "Result"} from ${name || tools.get(id) || "the tool"}`, text };
    const isKnown = Object.hasOwn(SPEAKERS, role);
    const said = { role: isKnown ? role : "other", speaker: isKnown ? SPEAKERS[role] : role, text };
    return [said, { role: "call", speaker: "Agent calls", text: calls }].filter((line) => line.text);
  });
}

function drawMessage({ role, speaker, text }) {
  const who = make("b", "speaker", speaker);
  const whole = () => (role === "assistant" ? drawText(text) : text);
  if (text.length <= LONG_MESSAGE && text.split("\n").length <= 4) {
    return make("div", `message from-${role}`, who, make("span", "said", whole()));
  }
  const opening = make("span", "opening", text.slice(0, LONG_MESSAGE));
  return fold(`message from-${role}`, [who, opening], () => textBox("", whole()));
}

function drawFollowed(transcript) {
  const lines = linesOf(transcript).map(drawMessage);
  return make("div", "followed", make("h3", "", "What followed"), lines.length ? lines : make("p", "quiet", "This part of the log ends here."));
}

function drawConversation(transcript) {
  const messages = linesOf(transcript);
  const earlier = messages.slice(0, -RECENT_MESSAGES);
  return make(
    "div",
    "conversation",
    make("h3", "", "The conversation before this turn"),
    earlier.length > 0 && fold("earlier", counted(earlier.length, "earlier message"), () => earlier.map(drawMessage)),
    messages.slice(-RECENT_MESSAGES).map(drawMessage),
  );
}
