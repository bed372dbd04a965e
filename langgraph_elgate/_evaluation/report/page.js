const PAGE = 100;
const CHANNELS = ["logic", "fact", "epist", "info", "triang", "adv", "min"];
const byId = (id) => document.getElementById(id);
const entries = JSON.parse(byId("data").textContent);
let matches = [];

// A string child becomes a text node, so markup in a reply stays text.
function make(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.flat().filter(Boolean));
  return node;
}

const tag = (name) => name && make("span", `tag ${name}`, name);
const marked = (pieces) => pieces.map(([text, kind]) => (kind ? make("mark", kind, text) : text));
const excerpt = (found) => found && make("blockquote", "", marked(found.pieces), make("cite", "quiet", found.place));

function claim(c) {
  const lacking = c.missing.length && !c.supported ? ` Not in the evidence: ${c.missing.join(", ")}.` : "";
  const line = make("p", "quiet", tag(c.supported ? "supported" : "unsupported"), ` ${c.text}`, make("b", "", lacking));
  return make("div", "", line, c.supported && excerpt(c.excerpt));
}

function heat(score) {
  const cell = make("td", "", score === null ? "-" : score.toFixed(2));
  if (score !== null) cell.style.background = `hsl(${score < 0.5 ? 5 : 205} 75% 52% / ${0.1 + Math.abs(score - 0.5)})`;
  return cell;
}

function heatMap(steps) {
  const head = make("tr", "", ["step", ...CHANNELS].map((name) => make("th", "", name)));
  const rows = steps.map((step) => make("tr", "", make("td", "", step.text), CHANNELS.map((name) => heat(step[name]))));
  return make("table", "heat", head, rows);
}

function candidate(c) {
  const facts = `${c.votes} vote${c.votes === 1 ? "" : "s"}${"score" in c ? `, judge's score ${c.score}` : ""}`;
  const whole = c.reply.map(([text]) => text).join("").trim();
  return make(
    "div",
    `candidate ${c.support}`,
    make("p", "", make("b", "", c.label), facts, c.consensus && tag("consensus"), tag(c.support)),
    whole !== c.label && whole !== c.derivation && make("div", "reply", marked(c.reply)),
    c.note && make("p", "quiet", c.note),
    c.derivation && make("pre", "", c.derivation),
    (c.excerpts ?? []).map(excerpt),
    (c.claims ?? []).map(claim),
    c.steps && heatMap(c.steps),
  );
}

function row(e) {
  const tags = [e.outcome, e.support, e.result].map(tag);
  const details = make("details", "", make("summary", "", make("span", "question", e.question), make("b", "", e.answer), tags));
  const fill = () => {
    const notes = [...e.notes, e.gold.length && `Gold: ${e.gold.join(" | ")}`, `id: ${e.id}`].filter(Boolean);
    details.append(make("div", "body", make("p", "", e.reason), e.candidates.map(candidate), notes.map((note) => make("p", "quiet", note))));
  };
  details.addEventListener("toggle", fill, { once: true });
  return details;
}

function showMore() {
  const shown = byId("list").childElementCount;
  byId("list").append(...matches.slice(shown, shown + PAGE).map(row));
  byId("more").hidden = shown + PAGE >= matches.length;
}

function searchable(e) {
  const replies = e.candidates.map((c) => c.reply.map(([text]) => text).join(""));
  return (e.searchable ??= [e.id, e.question, e.answer, ...replies].join("\n").toLowerCase());
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = [...document.querySelectorAll("select")].filter((select) => select.value);
  matches = entries.filter((e) => chosen.every((s) => e[s.id] === s.value) && words.every((w) => searchable(e).includes(w)));
  byId("count").textContent = `${matches.length.toLocaleString("en")} of ${entries.length.toLocaleString("en")}`;
  byId("list").replaceChildren();
  showMore();
}

byId("filters").addEventListener("input", filter);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", showMore);
filter();
