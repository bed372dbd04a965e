// Draws one row of the list: a line, which opens into the whole decision.
const AUDIT_WORDS = { unsupported: "flagged", supported: "no fault found", unchecked: "not checked" };

function drawFaults(entry) {
  const fault = (each) => make("div", "fault", each.text && make("p", "", make("mark", "unsupported", each.text)), make("p", "", each.reason), drawGrounds(each));
  return entry.faults.map(fault);
}

function drawPair({ pair, shadow }) {
  const side = (heading, pieces) => make("div", "", make("h3", "", heading), textBox("", pieces.length ? marked(pieces) : "(empty)"));
  return [
    make(
      "div",
      "pair",
      side(shadow ? "First reply, which the user got" : "First reply", pair.first),
      side(shadow ? "The gate's reply, which the user would have got" : "The gate's reply", pair.gate),
    ),
    make("p", "quiet cost", pair.cost),
  ];
}

function candidateLine(candidate) {
  const score = candidate.score === null ? "" : `, judge's score ${candidate.score}`;
  return make(
    "span",
    "standing",
    make("b", "", candidate.label),
    candidate.votes ? counted(candidate.votes, "vote") + score : "from a repair call",
    candidate.winner && tag("winner"),
    candidate.consensus && tag("consensus"),
    tag(candidate.support),
  );
}

function candidateBody(candidate, entry) {
  const whole = unmarked(candidate.reply).trim();
  const { claims = [], derivation, prover } = candidate.proof;
  const proof = () => drawProof(candidate.proof, entry.passages);
  // Where the faults are listed above, or the claims are many, the proof would bury the rest.
  const isFolded = entry.audited || claims.length > (prover ? 8 : entry.pair ? 1 : 3);
  return [
    whole && (entry.audited || ![candidate.label, derivation].includes(whole)) && textBox("", marked(candidate.reply)),
    candidate.calls && make("pre", "calls", candidate.calls),
    prover && make("p", "quiet prover", prover),
    isFolded ? fold("checks", "How each part was checked, with the evidence", proof) : proof(),
    candidate.alike.length > 0 &&
      fold("alike", `${counted(candidate.alike.length, "other wording")} of this answer`, () => candidate.alike.map((text) => textBox("", text))),
  ];
}

function drawCandidates(entry) {
  if (entry.audited) {
    return entry.candidates.map((each) => make("div", "turn", make("h3", "", "The whole turn"), candidateBody(each, entry)));
  }
  const folded = (each) => fold(`candidate ${each.support}`, candidateLine(each), () => candidateBody(each, entry));
  const whole = (each) => make("div", `candidate ${each.support}`, candidateLine(each), candidateBody(each, entry));
  const losers = entry.candidates.filter((each) => !each.winner);
  return [
    entry.candidates.filter((each) => each.winner).map(whole),
    losers.length > 3
      ? fold("losers", counted(losers.length, "answer that lost", "answers that lost"), () => losers.map(folded))
      : losers.map(folded),
  ];
}

function drawUnvoted({ unvoted }) {
  const reply = ({ note, text }) => [make("p", "quiet", note), text && textBox("", text)];
  return unvoted.length > 0 && fold("unvoted", counted(unvoted.length, "reply that did not count", "replies that did not count"), () => unvoted.map(reply));
}

function drawBody(entry, onMark) {
  const review = entry.review && drawReview(entry, onMark);
  const conversation = entry.conversation.length > 0 && drawConversation(entry.conversation);
  const link = Object.assign(make("a", "", entry.id), { href: `#${new URLSearchParams({ open: entry.anchor })}` });
  const comparison = entry.pair && (entry.review ? drawPair(entry) : fold("", "Compare with the first reply", () => drawPair(entry)));
  const findings = entry.audited
    ? [drawFaults(entry), conversation]
    : [conversation, entry.faults.length > 0 && make("h3", "", entry.flagged ? "Why it is flagged" : "What is wrong with the first reply"), drawFaults(entry), comparison, review];
  return make(
    "div",
    "body",
    entry.gold.length > 0 && make("p", "gold", make("b", "", "Gold answer: "), entry.gold.join(" | ")),
    entry.turned && make("p", "quiet", `The baseline (${entry.baseline}) is ${entry.result === "right" ? "wrong" : "right"} here, and the gate is ${entry.result}.`),
    findings,
    entry.reason && [!entry.audited && make("h3", "", "How it was decided"), make("p", "reason", entry.reason)],
    entry.tie && make("p", "tie", entry.tie),
    entry.errors.map((error) => make("p", "warning", error)),
    entry.passed && textBox("", entry.passed),
    drawCandidates(entry),
    entry.audited ? review : drawUnvoted(entry),
    make("p", "quiet", entry.notes.map((note) => `${note} `), "Link to this row: ", link),
  );
}

function rowLine(entry) {
  if (entry.audited) {
    const [first, ...rest] = entry.faults;
    const lead = make("span", "finding", make("span", "question", first?.text || entry.answer), first && make("span", "because", first.reason));
    const more = rest.length > 0 && make("span", "quiet besides", `and ${counted(rest.length, "more fault")}`);
    return [lead, more, make("span", "quiet where", entry.id), tag(entry.support, AUDIT_WORDS[entry.support])];
  }
  const verdict = entry.turned ? tag(entry.result, entry.turned.replaceAll("-", " ")) : tag(entry.result);
  // "Kept" is said of the vote, which may still have changed the reply.
  const outcome = entry.pair && entry.outcome === "kept" ? tag("changed", "changed by the vote") : tag(entry.outcome);
  const tags = entry.tool_step ? tag("step", "tool step") : [outcome, !entry.failed && tag(entry.support)];
  return [make("span", "question", entry.question), make("b", "answer", entry.answer), tags, verdict];
}

function drawRow(entry, isOpen) {
  const badge = tag("reviewed", "marked");
  const showBadge = () => (badge.hidden = !givenMarks.has(entry));
  const row = make("details", entry.audited ? "row audited" : "row", make("summary", "", rowLine(entry), badge));
  const fill = () => row.childElementCount === 1 && row.append(drawBody(entry, showBadge));
  row.dataset.anchor = entry.anchor;
  row.addEventListener("toggle", fill);
  showBadge();
  if ((row.open = isOpen)) fill();
  return row;
}
