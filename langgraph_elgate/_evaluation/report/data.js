// The page's data, as `entries.py` writes it, with what follows from it.
const [entries, { audit, markdown, marks: filedMarks }] = ["data", "more-data"].map((id) => JSON.parse(document.getElementById(id).textContent));
const isAudit = Boolean(audit);

// An audited turn for which there was no room has only its flags.
const BARE = { candidates: [], samples: [], repairs: [], faults: [], gold: [], errors: [], scores: {}, review: "flag" };

// The gate made an answer wrong if the baseline had it right, or the first reply did.
function addResult(entry) {
  const { elgate: isRight, [entry.baseline]: baseline, first } = entry.scores;
  entry.result = isRight === undefined ? "" : isRight ? "right" : "wrong";
  entry.rival = !isRight && !baseline && first ? "first" : entry.baseline;
  entry.turned = entry.scores[entry.rival] === !isRight && entry.result ? (isRight ? "wrong-to-right" : "right-to-wrong") : "";
}

for (const entry of entries) {
  for (const key in BARE) if (!(key in entry)) entry[key] = BARE[key];
  const calls = entry.candidates.find((each) => each.winner)?.calls;
  entry.flags ??= entry.faults.map(({ text, reason }) => ({ said: calls || text, why: reason }));
  addResult(entry);
}

// A turn with a fault is counted and filtered by its faults, and not by its doubts.
const gravest = ({ flags }) => flags.filter((flag) => flag.doubted === flags[0].doubted);
