// Builds elements. A string child becomes a text node, so markup in a reply stays text.
function make(name, className, ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const byId = (id) => document.getElementById(id);
const tag = (name, words = name) => name && make("span", `tag ${name}`, words);
const marked = (pieces) => pieces.map(([text, kind]) => (kind && text ? make("mark", kind, text) : text));
const unmarked = (pieces) => pieces.map(([text]) => text).join("");
const counted = (count, noun, plural = `${noun}s`) => `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

// A fold is filled when it first opens, so that a long conversation costs nothing until it is read.
function fold(className, summary, content) {
  const details = make("details", `fold ${className}`, make("summary", "", summary));
  details.addEventListener("toggle", () => details.append(make("div", "", content())), { once: true });
  return details;
}

// A box that may scroll, which the keyboard can therefore reach.
function textBox(className, ...children) {
  const box = make("div", `reply ${className}`, children);
  if (box.textContent.length > 400 || box.textContent.split("\n").length > 10) box.tabIndex = 0;
  return box;
}
