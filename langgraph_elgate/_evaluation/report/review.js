// A reviewer's marks: asked for in a row, kept in the browser, and saved as a file of format `marks` 1.
const MARKS_FORMAT = 1;
const REVIEWS = {
  better: { ask: "Which is better?", answers: { first: "The first reply", gate: "The gate's reply", same: "About the same" } },
  flag: { ask: "Is the flag right?", answers: { right: "Yes, a real fault", wrong: "No, a false alarm" } },
};
const givenMarks = new Map();
let marksAreStored = true;

const markName = (entry) => `elgate:${JSON.stringify([entry.id, entry.key, entry.review])}`;

// A browser may refuse storage to a local file. The marks then last until the page closes.
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    marksAreStored = false;
  }
}

function showMarkCount() {
  const open = entries.filter((entry) => entry.review);
  const done = open.filter((entry) => givenMarks.has(entry)).length;
  const warning = marksAreStored ? "" : " This browser will not keep them, so save before you leave.";
  byId("marked").textContent = `${done.toLocaleString("en")} of ${open.length.toLocaleString("en")} marked.${warning}`;
  byId("marks").hidden = !open.length;
  byId("save").disabled = !done;
}

function setMark(entry, value) {
  if (value) givenMarks.set(entry, value);
  else givenMarks.delete(entry);
  withStorage((storage) => (value ? storage.setItem(markName(entry), value) : storage.removeItem(markName(entry))));
  showMarkCount();
}

// Pressing the chosen answer again takes the mark back.
function drawReview(entry, onMark) {
  const { ask, answers } = REVIEWS[entry.review];
  const buttons = Object.entries(answers).map(([value, words]) => Object.assign(make("button", "", words), { value }));
  const showChoice = () => buttons.forEach((button) => (button.ariaPressed = String(givenMarks.get(entry) === button.value)));
  for (const button of buttons) {
    button.addEventListener("click", () => {
      setMark(entry, givenMarks.get(entry) === button.value ? null : button.value);
      showChoice();
      onMark();
    });
  }
  showChoice();
  return Object.assign(make("div", "review", make("b", "", ask), buttons), { role: "group", ariaLabel: ask });
}

function saveMarks() {
  const lines = entries
    .filter((entry) => givenMarks.has(entry))
    .map((entry) => ({ format: MARKS_FORMAT, id: entry.id, key: entry.key, [entry.review]: givenMarks.get(entry) }));
  const file = new Blob(lines.map((line) => `${JSON.stringify(line)}\n`), { type: "application/jsonl" });
  Object.assign(make("a", ""), { href: URL.createObjectURL(file), download: "marks.jsonl" }).click();
}

function startReview() {
  withStorage((storage) => {
    for (const entry of entries.filter((each) => each.review)) {
      const value = storage.getItem(markName(entry));
      if (Object.hasOwn(REVIEWS[entry.review].answers, value)) givenMarks.set(entry, value);
    }
  });
  byId("save").addEventListener("click", saveMarks);
  showMarkCount();
}
