// The list: its search and filters, which live in the address with the open rows.
const PAGE = 100;
const controls = [...byId("filters").querySelectorAll("input, select")];
let matches = [];
let drawn = 0;
let lastChanged = null;

const byValue = (key) => [...new Set(entries.map((entry) => entry[key]))].filter(Boolean).sort().map((value) => [value, value, (entry) => entry[key] === value]);

const byFlag = (key) => {
  const values = [...new Set(entries.flatMap((entry) => gravest(entry).map((flag) => flag[key])))].filter(Boolean).sort();
  return values.map((value) => [value, value, (entry) => gravest(entry).some((flag) => flag[key] === value)]);
};
const DECIDED = [
  ["changed", "changed from the first reply", (entry) => entry.pair],
  ["flagged", "flagged", (entry) => entry.flagged],
  ["wrong-to-right", "wrong to right", (entry) => entry.turned === "wrong-to-right"],
  ["right-to-wrong", "right to wrong", (entry) => entry.turned === "right-to-wrong"],
  ["failed", "every sample failed", (entry) => entry.failed],
  ["tool-step", "only called a tool", (entry) => entry.tool_step],
];
const AUDITED = [
  ["faults", "faults", (entry) => !entry.doubted],
  ["doubts", "doubts", (entry) => entry.doubted],
];
const MARKED = [
  ["no", "not marked", (entry) => entry.review && !verdictOn(entry)],
  ["yes", "marked", (entry) => entry.review && verdictOn(entry)],
];

// For each filter: what it says when it is off, and then each choice's value, words and test.
const FILTERS = {
  show: isAudit ? ["faults and doubts", ...AUDITED] : ["all decisions", ...DECIDED],
  sort: ["any sort", ...(isAudit ? byFlag("sort") : [])],
  cause: ["any cause", ...(isAudit ? byFlag("cause") : [])],
  tool: ["any tool", ...(isAudit ? byFlag("tool") : [])],
  mark: ["marked or not", ...(entries.some((entry) => entry.review) ? MARKED : [])],
  outcome: ["any outcome", ...(isAudit ? [] : byValue("outcome"))],
  support: ["any support", ...(isAudit ? [] : byValue("support"))],
  result: ["right or wrong", ...byValue("result")],
};

function fillFilters() {
  const isScored = entries.some((entry) => entry.result);
  for (const [id, [off, ...choices]] of Object.entries(FILTERS)) {
    byId(id).append(new Option(off, ""));
    for (const [value, words, test] of choices) {
      const count = entries.filter(test).length;
      // Marks come and go, so they have no count. That no answer went from right to wrong is worth seeing.
      if (id === "mark") byId(id).append(new Option(words, value));
      else if (count || (isScored && value.includes("-to-"))) byId(id).append(new Option(`${words} (${count.toLocaleString("en")})`, value));
    }
    byId(id).hidden = byId(id).length === 1;
  }
}

// Logs may repeat an id, and each row still needs an address of its own.
function giveAnchors() {
  const seen = new Map();
  for (const entry of entries) {
    seen.set(entry.id, (seen.get(entry.id) ?? 0) + 1);
    entry.anchor = seen.get(entry.id) > 1 ? `${entry.id}~${seen.get(entry.id)}` : entry.id;
  }
}

function searchable(entry) {
  const replies = [...entry.candidates.flatMap((each) => [each.text, each.calls]), ...[...entry.samples, ...entry.repairs].map((each) => each.text)];
  const faults = [...entry.faults.flatMap((each) => [each.text, each.reason]), ...entry.flags.flatMap((flag) => [flag.said, flag.why, flag.cause, flag.tool])];
  const parts = [entry.id, entry.question, entry.answer, entry.passed, entry.pair?.gate];
  return [...parts, ...replies, ...faults, ...entry.gold, ...entry.errors].join("\n").toLowerCase();
}

function matching() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const tests = Object.entries(FILTERS).flatMap(([id, [, ...choices]]) => choices.filter(([value]) => value === byId(id).value));
  const hasWords = (entry) => words.every((word) => (entry.searchable ??= searchable(entry)).includes(word));
  const found = entries.filter((entry) => tests.every(([, , test]) => test(entry)) && hasWords(entry));
  return isAudit ? found : found.sort((a, b) => a.tool_step - b.tool_step);
}

// Draws rows until there are `count`, and returns the new ones.
function drawRows(count, open = []) {
  const rows = [];
  for (; drawn < Math.min(count, matches.length); drawn++) {
    const entry = matches[drawn];
    if (entry.tool_step && !matches[drawn - 1]?.tool_step) byId("list").append(make("h2", "apart", "Steps that only called a tool"));
    rows.push(byId("list").appendChild(drawRow(entry, open.includes(entry.anchor))));
  }
  byId("more").hidden = drawn === matches.length;
  return rows;
}

function drawList(open) {
  matches = matching();
  drawn = 0;
  const last = matches.findLastIndex((entry) => open.includes(entry.anchor));
  const lost = open.filter((anchor) => !entries.some((entry) => entry.anchor === anchor));
  const notice = lost.length ? `This page has no row with the id ${lost.join(", ")}.` : entries.length && !matches.length ? "Nothing matches." : "";
  Object.assign(byId("notice"), { textContent: notice, hidden: !notice });
  byId("count").textContent = `${matches.length.toLocaleString("en")} of ${entries.length.toLocaleString("en")}`;
  byId("list").replaceChildren();
  return drawRows(Math.max(1, Math.ceil((last + 1) / PAGE)) * PAGE, open);
}

const openRows = () => [...byId("list").querySelectorAll(".row[open]")].map((row) => row.dataset.anchor);

function address() {
  const chosen = controls.filter((control) => control.value).map((control) => [control.id, control.value]);
  return `#${new URLSearchParams([...chosen, ...openRows().map((anchor) => ["open", anchor])])}`;
}

function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  for (const control of controls) {
    control.value = asked.get(control.id) ?? "";
    if (control.selectedIndex < 0) control.value = "";
  }
  lastChanged = null;
  const row = drawList(asked.getAll("open")).find((each) => each.open);
  row?.scrollIntoView();
  row?.firstChild.focus({ preventScroll: true });
}

// Back undoes a whole search, and not one letter of it.
function followControl({ target }) {
  drawList([]);
  history[target === lastChanged && target.id === "search" ? "replaceState" : "pushState"](null, "", address());
  lastChanged = target;
}

function introduce() {
  const guide = isAudit
    ? `Open a turn to see it in its conversation, and to mark whether the flag is right.${leftOut()}`
    : "Open a row to see the replies and the proof. The consensus is the answer that most replies gave, and a certificate is its backing in the evidence or a checked calculation. Supported means backed, not proven true.";
  byId("heading").textContent = isAudit ? "Flagged turns, faults first" : "Decisions";
  byId("guide").textContent = entries.length ? guide : "There is no turn to list.";
  byId("filters").hidden = !entries.length;
}

byId("filters").addEventListener("input", followControl);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => drawRows(drawn + PAGE)[0].firstChild.focus());
byId("list").addEventListener("toggle", ({ target }) => target.matches(".row") && history.replaceState(null, "", address()), true);
addEventListener("popstate", followAddress);
if (isAudit) drawFindings();
introduce();
giveAnchors();
fillFilters();
startReview();
followAddress();
