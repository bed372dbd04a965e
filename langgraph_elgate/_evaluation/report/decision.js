// Draws one row of the list: a line, which opens into the whole decision.
const flagTag = ({ doubted }) => (doubted ? tag("doubt") : tag("unsupported", "fault"));

function drawFaults(entry) {
  const fault = (each) => make("div", "fault", each.text && make("div", "", drawText(each.text, "unsupported")), make("p", "", each.reason), drawGrounds(each));
  return entry.faults.map(fault);
}

function drawFlags({ flags, faults }) {
  return flags.map((flag) =>
    make(
      "div",
      flag.doubted ? "fault doubt" : "fault",
      make("div", "", drawText(flag.said, flag.doubted ? "doubt" : "unsupported")),
      make("p", "", flag.why),
      drawGrounds(faults.find((each) => each.reason === flag.why) ?? {}),
      make("p", "quiet", `${flag.doubted ? "A doubt" : "A fault"}: ${flag.cause}.`),
    ),
  );
}

function costInWords({ calls, tokens, seconds }) {
  const parts = [counted(calls, "model call"), tokens && counted(tokens, "token"), seconds && `${seconds.toFixed(2)} seconds`];
  return `This turn cost ${parts.filter(Boolean).join(", ")}. The first reply alone is one call.`;
}

function drawPair({ pair, shadow }) {
  const [first, gate] = difference(pair.first, pair.gate);
  const side = (heading, pieces) => make("div", "", make("h3", "", heading), textBox("", pieces.length ? drawPieces(pieces) : "(empty)"));
  return [
    make(
      "div",
      "pair",
      side(shadow ? "First reply, which the user got" : "First reply", first),
      side(shadow ? "The gate's reply, which the user would have got" : "The gate's reply", gate),
    ),
    make("p", "quiet cost", costInWords(pair.cost)),
  ];
}

// Says what made one answer the consensus, where others had as many votes.
function drawTie({ candidates, is_prose: isProse }) {
  const consensus = candidates.find((each) => each.consensus);
  const level = candidates.filter((each) => each.votes === consensus?.votes);
  if (level.length < 2) return null;
  let how = Math.min(...consensus.samples) === Math.min(...level.flatMap((each) => each.samples)) ? "it was sampled first" : "it led";
  if (isProse) {
    const wasJudged = level.filter((each) => each.score !== null && each.support === consensus.support).length > 1;
    how = wasJudged ? "the judge scored none of its equals higher" : "the evidence backs it best, or else it is the most like the others, or the earliest";
  }
  return make("p", "tie", `A tie: ${level.length} answers have ${counted(consensus.votes, "vote")} each. “${consensus.label}” is the consensus because ${how}.`);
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

// Cuts a reply into pieces, each with its claim's support. `reply_start` counts code points, as Python does.
function piecesOf({ text, proof }) {
  const [letters, pieces] = [Array.from(text), []];
  let at = 0;
  for (const claim of proof.claims ?? []) {
    const given = letters.slice(0, claim.reply_start).join("").length;
    const start = text.startsWith(claim.text, given) ? given : text.indexOf(claim.text, at);
    if (start < at) continue;
    pieces.push([text.slice(at, start), ""], [claim.text, claim.doubted ? "unsupported doubt" : claim.support]);
    at = start + claim.text.length;
  }
  return [...pieces, [text.slice(at), ""]];
}

function candidateBody(candidate, entry) {
  const whole = candidate.text?.trim();
  const { claims = [], derivation, prover } = candidate.proof;
  const proof = () => drawProof(candidate.proof, entry.passages);
  const wordings = candidate.calls ? [] : candidate.samples.map((at) => entry.samples[at].text);
  const alike = [...new Set(wordings)].filter((text) => text && text !== candidate.text);
  // Where the faults are listed above, or the claims are many, the proof would bury the rest.
  const isFolded = entry.audited || claims.length > (prover ? 8 : entry.pair ? 1 : 3);
  return [
    whole && (entry.audited || ![candidate.label, derivation].includes(whole)) && textBox("", drawPieces(piecesOf(candidate))),
    candidate.calls && make("pre", "calls", candidate.calls),
    prover && make("p", "quiet prover", prover),
    isFolded ? fold("checks", "How each part was checked, with the evidence", proof) : proof(),
    alike.length > 0 && fold("alike", `${counted(alike.length, "other wording")} of this answer`, () => alike.map((text) => textBox("", drawText(text)))),
  ];
}

function drawCandidates(entry) {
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

// Lists the replies that no candidate shows. A skipped turn's own reply is shown apart.
function drawUnvoted({ samples, repairs, candidates, winner }) {
  const shown = new Set([winner, ...candidates.flatMap((each) => each.samples)]);
  const unvoted = [
    ...samples.map(({ note, text }, at) => !shown.has(at) && [`Sample ${at} had no vote: ${note ?? "the turn was skipped"}.`, text]),
    ...repairs.map(({ note, text }, at) => note && [`Repair ${at} did not count: ${note}.`, text]),
  ].filter(Boolean);
  const reply = ([note, text]) => [make("p", "quiet", note), text && textBox("", drawText(text))];
  return unvoted.length > 0 && fold("unvoted", counted(unvoted.length, "reply that did not count", "replies that did not count"), () => unvoted.map(reply));
}

const drawErrors = (entry) => entry.errors.map((error) => make("p", "warning", error));

function drawAudited(entry) {
  if (!entry.followed) {
    return [drawFlags(entry), make("p", "warning", "The page had no room for this turn's conversation. `elgate audit --json` has it."), drawReview(entry)];
  }
  return [
    drawFlags(entry),
    drawConversation(entry.conversation),
    entry.candidates.map((each) => make("div", "turn", make("h3", "", "The whole turn"), candidateBody(each, entry))),
    drawErrors(entry),
    drawFollowed(entry.followed),
    drawReview(entry),
  ];
}

function drawDecided(entry) {
  const rival = entry.rival === "first" ? "The first reply" : `The baseline (${entry.rival})`;
  return [
    entry.gold.length > 0 && make("p", "gold", make("b", "", "Gold answer: "), entry.gold.join(" | ")),
    entry.turned && make("p", "quiet turned", `${rival} is ${entry.result === "right" ? "wrong" : "right"} here, and the gate is ${entry.result}.`),
    entry.conversation.length > 0 && drawConversation(entry.conversation),
    entry.faults.length > 0 && make("h3", "", entry.flagged ? "Why it is flagged" : "What is wrong with the first reply"),
    drawFaults(entry),
    entry.pair && (entry.review ? drawPair(entry) : fold("", "Compare with the first reply", () => drawPair(entry))),
    entry.review && drawReview(entry),
    entry.reason && [make("h3", "", "How it was decided"), make("p", "reason", entry.reason)],
    drawTie(entry),
    drawErrors(entry),
    entry.passed && textBox("", drawText(entry.passed)),
    drawCandidates(entry),
    drawUnvoted(entry),
  ];
}

function drawBody(entry) {
  const link = Object.assign(make("a", "", entry.id), { href: `#${new URLSearchParams({ open: entry.anchor })}` });
  const notes = [entry.judge && `Judge: ${entry.judge}. `, entry.shadow && "In shadow: the user got the first reply. "];
  return make("div", "body", entry.audited ? drawAudited(entry) : drawDecided(entry), make("p", "quiet", notes, "Link to this row: ", link));
}

function rowLine(entry) {
  if (entry.audited) {
    const [first, ...rest] = entry.flags;
    const lead = make("span", "finding", make("span", "sentence", drawText(first.said)), make("span", "because", first.why));
    const more = rest.length > 0 && make("span", "quiet besides", `and ${rest.length} more`);
    return [lead, more, make("span", "quiet where", entry.id), flagTag(entry)];
  }
  const verdict = entry.turned ? tag(entry.result, entry.turned.replaceAll("-", " ")) : tag(entry.result);
  // "Kept" is said of the vote, which may still have changed the reply.
  const outcome = entry.pair && entry.outcome === "kept" ? tag("changed", "changed by the vote") : tag(entry.outcome);
  const tags = entry.tool_step ? tag("step", "tool step") : [outcome, !entry.failed && tag(entry.support)];
  return [make("span", "question", entry.question), make("b", "answer", entry.answer), tags, verdict];
}

function drawRow(entry, isOpen) {
  const row = make("details", entry.audited ? "row audited" : "row", make("summary", "", rowLine(entry), entry.review && drawBadge(entry)));
  const fill = () => row.childElementCount === 1 && row.append(drawBody(entry));
  row.dataset.anchor = entry.anchor;
  row.addEventListener("toggle", fill);
  if ((row.open = isOpen)) fill();
  return row;
}
