// Draws a reply's Markdown with its marks. markdown-it gives no offsets, so each text that it wrote is found again in the reply.
const RENDERED = new Map(markdown);
const ELEMENTS = new Set("p br hr em strong s code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td".split(" "));
const LETTER = /[\p{L}\p{N}]/u;

// Markup has no letter or digit, but for a list's numbers and a fence's language.
const isMarkup = (text) => !LETTER.test(text.replace(/^[\s>]*\d+[.)]|(```|~~~)[\w+-]*/gm, ""));

function slicePieces(pieces, start, end) {
  let at = 0;
  return pieces.map(([text, kind]) => [text.slice(Math.max(0, start - at), Math.max(0, end - ((at += text.length) - text.length))), kind]);
}

// Where drawing would lose a word, as in a table's spare cell, or join two, as in 2*3*4, the reply stays as it was written.
function drawPieces(pieces) {
  const source = unmarked(pieces);
  if (!RENDERED.has(source)) return marked(pieces);
  let [at, isFaithful] = [0, true];

  function locate(line) {
    if (!line.trim()) return line;
    const start = source.indexOf(line, at);
    const joinsWords = at > 0 && start > at && /^[\p{L}\p{N}]\*+[\p{L}\p{N}]$/u.test(source.slice(at - 1, start + 1));
    isFaithful &&= start >= 0 && isMarkup(source.slice(at, start)) && !joinsWords;
    at = start + line.length;
    return marked(slicePieces(pieces, start, at));
  }

  function copy(node) {
    if (node.nodeType === Node.TEXT_NODE) return node.data.split(/(\n|[*_`#|\\])/).map(locate);
    const children = [...node.childNodes].map(copy);
    if (!ELEMENTS.has(node.localName)) return children;
    const made = make(node.localName, "", children);
    return node.localName === "ol" ? Object.assign(made, { start: node.start }) : made;
  }

  // A template's content is inert: it runs nothing and fetches nothing.
  const drawn = make("div", "markdown", copy(Object.assign(make("template", ""), { innerHTML: RENDERED.get(source) }).content));
  return isFaithful && isMarkup(source.slice(at)) ? drawn : marked(pieces);
}

const drawText = (text, kind = "") => drawPieces([[text, kind]]);
