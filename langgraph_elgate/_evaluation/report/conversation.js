// Draws the messages that came before a turn.
const RECENT_MESSAGES = 4;
const LONG_MESSAGE = 280;

function drawMessage({ role, speaker, text }) {
  const who = make("b", "speaker", speaker);
  if (text.length <= LONG_MESSAGE && text.split("\n").length <= 4) {
    return make("div", `message from-${role}`, who, make("span", "said", text));
  }
  const opening = make("span", "opening", text.slice(0, LONG_MESSAGE));
  return fold(`message from-${role}`, [who, opening], () => textBox("", text));
}

function drawConversation(messages) {
  const earlier = messages.slice(0, -RECENT_MESSAGES);
  return make(
    "div",
    "conversation",
    make("h3", "", "The conversation before this turn"),
    earlier.length > 0 && fold("earlier", counted(earlier.length, "earlier message"), () => earlier.map(drawMessage)),
    messages.slice(-RECENT_MESSAGES).map(drawMessage),
  );
}
