// A reviewer's marks: asked for in a row, kept in the browser, and saved as a file of format `marks` 1.
const MARKS_FORMAT = 1;
const REVIEWS = {
  better: { ask: "Which is better?", answers: { first: "The first reply", gate: "The gate's reply", same: "About the same" } },
  flag: { ask: "Is the flag right?", answers: { right: "Yes, a real fault", wrong: "No, a false alarm" } },
};
const BADGES = { right: "marked right", wrong: "false alarm" };

const markName = (id, key) => `elgate:${JSON.stringify([id, key])}`;
// A released mark has only the first half of a turn's key.
const namesOf = ({ id, key }) => [markName(id, key), markName(id, key.slice(0, 16))];
const fromFile = new Map(filedMarks.map((mark) => [markName(mark.id, mark.key), mark]));
// A browser may refuse storage to a local file. Its marks then last until the page closes.
const unstored = new Map();

// Storage is read each time, since another tab may have written to it.
function markOn(entry) {
  const [name, released] = namesOf(entry);
  let stored = unstored.get(name);
  try {
    stored ??= JSON.parse(localStorage.getItem(name));
  } catch {
    // There is no mark to read.
  }
  return { ...(fromFile.get(name) ?? fromFile.get(released)), ...stored };
}

const verdictOn = (entry) => markOn(entry)[entry.review];

function changeMark(entry, change) {
  const [[name], mark] = [namesOf(entry), { ...markOn(entry), ...change }];
  try {
    localStorage.setItem(name, JSON.stringify(mark));
    unstored.delete(name);
  } catch {
    unstored.set(name, mark);
  }
  showMarks();
}

// Draws an element now, and again whenever a mark changes.
function following(element, show) {
  element.classList.add("follows-marks");
  element.showMark = show;
  show();
  return element;
}

function showMarks() {
  const open = entries.filter((entry) => entry.review);
  const verdicts = open.map(verdictOn).filter(Boolean);
  const [right, wrong] = ["right", "wrong"].map((value) => verdicts.filter((each) => each === value).length);
  const share = right + wrong ? ` Flags that are right: ${right} of ${right + wrong} (${Math.round((100 * right) / (right + wrong))}%).` : "";
  const warning = unstored.size ? " This browser will not keep them, so save before you leave." : "";
  byId("marked").textContent = `${verdicts.length.toLocaleString("en")} of ${open.length.toLocaleString("en")} marked.${share}${warning}`;
  byId("marks").hidden = !open.length && !fromFile.size;
  byId("save").disabled = !verdicts.length && !fromFile.size;
  for (const element of document.querySelectorAll(".follows-marks")) element.showMark();
}

function drawBadge(entry) {
  const badge = tag("reviewed");
  return following(badge, () => Object.assign(badge, { hidden: !verdictOn(entry), textContent: BADGES[verdictOn(entry)] ?? "marked" }));
}

const flagMarked = (entry, { said, why }) => entry.flags.find((flag) => flag.said === said && flag.why === why) ?? entry.flags.find((flag) => flag.said === said) ?? entry.flags[0];

// A mark is about one of a turn's flags.
function drawAbout(entry) {
  const choice = make("select", "", entry.flags.map((flag) => new Option(`${flag.said} (${flag.why})`)));
  choice.addEventListener("input", () => changeMark(entry, { said: entry.flags[choice.selectedIndex].said, why: entry.flags[choice.selectedIndex].why }));
  return make("label", "", "Your answer is about", following(choice, () => (choice.selectedIndex = entry.flags.indexOf(flagMarked(entry, markOn(entry))))));
}

function drawNote(entry) {
  const note = Object.assign(make("textarea", ""), { rows: 1, ariaLabel: "Note", placeholder: "Why? A note is saved with your answer." });
  note.addEventListener("input", () => changeMark(entry, { note: note.value }));
  return following(note, () => (note.value = markOn(entry).note ?? ""));
}

// Pressing the chosen answer again takes the mark back.
function drawReview(entry) {
  const { ask, answers } = REVIEWS[entry.review];
  const buttons = Object.entries(answers).map(([value, words]) => {
    const button = Object.assign(make("button", "", words), { value });
    button.addEventListener("click", () => changeMark(entry, { [entry.review]: verdictOn(entry) === value ? null : value }));
    return following(button, () => (button.ariaPressed = String(verdictOn(entry) === value)));
  });
  const more = entry.review === "flag" && [entry.flags.length > 1 && drawAbout(entry), drawNote(entry)];
  return Object.assign(make("div", "review", make("b", "", ask), buttons, more), { role: "group", ariaLabel: ask });
}

function lineOf(entry) {
  const mark = markOn(entry);
  const line = { format: MARKS_FORMAT, id: entry.id, key: entry.key, [entry.review]: mark[entry.review] };
  const { said, why } = flagMarked(entry, mark) ?? {};
  return entry.review === "flag" ? { ...line, note: mark.note?.trim() || undefined, said, why, gone: mark.gone } : line;
}

// Marks that came in with --marks go out again, even those on turns that the page does not list.
function saveMarks() {
  const open = entries.filter((entry) => entry.review);
  const listed = new Set(open.flatMap(namesOf));
  const others = [...fromFile].filter(([name]) => !listed.has(name)).map(([, mark]) => mark);
  const lines = [...others, ...open.filter(verdictOn).map(lineOf)];
  const file = new Blob(lines.map((line) => `${JSON.stringify(line)}\n`), { type: "application/jsonl" });
  Object.assign(make("a", ""), { href: URL.createObjectURL(file), download: "marks.jsonl" }).click();
}

function startReview() {
  byId("save").addEventListener("click", saveMarks);
  addEventListener("storage", showMarks);
  showMarks();
}
