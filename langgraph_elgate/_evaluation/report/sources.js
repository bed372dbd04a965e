// Draws a proof, and the passages that it cites. `sources.py` writes the data.
function drawGrounds({ quotes = [], working = [] }) {
  const quote = ({ text, source }) => make("li", "quotation", make("mark", "cited", text), " ", make("cite", "quiet", source));
  const lines = [...quotes.map(quote), ...working.map((line) => make("li", "working", make("code", "", line)))];
  return lines.length > 0 && make("ul", "grounds", lines);
}

const drawProof = (() => {
  const CONTEXT = 160; // characters on each side of a quotation
  const FEW = 8; // A table or a record with no more lines than this is never cut.
  const NEIGHBOURS = 6; // fields on each side of a cited one
  const TOKEN = /"(?:[^"\\]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|[{[]\s*[}\]]|[^]/gu;

  const touches = (spans, start, end) => spans.some(([from, to]) => from < end && start < to);

  // A passage and its cited spans. Spans count code points, so the text is split into those.
  class Reading {
    constructor(passage, spans) {
      this.passage = passage;
      this.letters = Array.from(passage.text);
      this.spans = [...spans].sort((a, b) => a[0] - b[0]);
      this.isCut = false;
    }

    slice(start, end) {
      const text = this.letters.slice(start, end).join("");
      return this.passage.html ? text.replaceAll("\0", "").replace(/\s*\n\s*/g, "\n").replace(/ +/g, " ") : text;
    }

    marked(start, end) {
      const pieces = [];
      for (const span of this.spans) {
        const [from, to] = [Math.max(span[0], start), Math.min(span[1], end)];
        if (from >= to) continue;
        pieces.push(this.slice(start, from), make("mark", "cited", this.slice(from, to)));
        start = to;
      }
      return [...pieces, this.slice(start, end)];
    }

    // Draw the items that are kept, with one gap for each run of the others.
    keeping(items, isKept, draw, gap) {
      const kept = items.map(isKept);
      this.isCut ||= kept.includes(false);
      return items.map((item, at) => (kept[at] ? draw(item, at) : kept[at - 1] !== false && gap()));
    }

    prose({ start, end }, whole) {
      const windows = whole ? [[start, end]] : [];
      for (const [from, to] of whole ? [] : this.spans.filter((span) => touches([span], start, end))) {
        const window = [Math.max(start, from - CONTEXT), Math.min(end, to + CONTEXT)];
        const last = windows.at(-1);
        if (last && window[0] <= last[1]) last[1] = Math.max(last[1], window[1]);
        else windows.push(window);
      }
      const short = windows.at(-1)[1] < end;
      this.isCut ||= short || windows.some(([from]) => from > start);
      return make("div", "prose", windows.map(([from, to]) => [from > start && " … ", this.marked(from, to)]), short && " …");
    }

    table({ rows, heads }, whole) {
      const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
      const cell = (span, isHead) => make(isHead ? "th" : "td", touches(this.spans, ...span) && "cited-cell", this.marked(...span));
      const isCited = (row) => row.some((span) => touches(this.spans, ...span));
      // A row with a name and no values, such as "Current assets", heads the rows under it.
      const isSection = (row) => !row.slice(1).some((span) => /[\p{L}\p{N}]/u.test(this.slice(...span)));
      const sections = new Set();
      let section;
      for (const row of rows) {
        if (isSection(row)) section = row;
        else if (isCited(row)) sections.add(section);
      }
      const drawn = this.keeping(
        rows,
        (row, at) => whole || rows.length <= FEW || at < heads || isCited(row) || sections.has(row),
        (row, at) => make("tr", "", row.map((span) => cell(span, at < heads))),
        () => make("tr", "gap", Object.assign(make("td", "", "⋯"), { colSpan: width })),
      );
      return make("table", "", make("thead", "", drawn.slice(0, heads)), make("tbody", "", drawn.slice(heads)));
    }

    // Break JSON or a Python literal into lines, each with the line that opens its container. It may be cut short.
    lines({ start, end }) {
      const lines = [];
      const open = [];
      let [from, at, parentheses] = [start, start, 0];
      const endLine = () => {
        while (from < at && /\s/.test(this.letters[from])) from++;
        if (from < at) lines.push({ start: from, end: at, depth: open.length, parent: open.at(-1) });
        from = at;
      };
      for (const [token] of this.letters.slice(start, end).join("").matchAll(TOKEN)) {
        if (token === "}" || token === "]") {
          endLine();
          open.pop();
        }
        at += Array.from(token).length;
        parentheses += (token === "(") - (token === ")");
        if (token === "{" || token === "[" || (token === "," && !parentheses)) endLine();
        if (token === "{" || token === "[") open.push(lines.at(-1));
      }
      endLine();
      return lines;
    }

    record(block, whole) {
      const lines = this.lines(block);
      const kept = new Set();
      lines.forEach((line, at) => {
        if (!touches(this.spans, line.start, line.end)) return;
        for (let above = line; above; above = above.parent) kept.add(above);
        // The fields beside it, and the first ones of its record, say whose it is.
        const first = lines.indexOf(line.parent) + 1;
        const near = [...lines.slice(first, first + 2), ...lines.slice(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS + 1)];
        const isField = (other) => other.parent === line.parent && !"]}".includes(this.letters[other.start]);
        for (const other of near.filter(isField)) kept.add(other);
      });
      const draw = (line) => ["  ".repeat(Math.min(line.depth, 20)), this.marked(line.start, line.end), "\n"];
      const isKept = (line) => whole || lines.length <= FEW || kept.has(line);
      return make("pre", "record", this.keeping(lines, isKept, draw, () => make("span", "gap", "⋯\n")));
    }

    draw(whole) {
      const blocks = [];
      let at = 0;
      for (const block of [...this.passage.blocks, { start: this.letters.length }]) {
        if (this.slice(at, block.start).trim()) blocks.push({ start: at, end: block.start, isProse: true });
        if (block.end) blocks.push(block);
        at = block.end;
      }
      return this.keeping(
        blocks,
        (block) => whole || touches(this.spans, block.start, block.end),
        (block) => (block.isProse ? this.prose(block, whole) : block.rows ? this.table(block, whole) : this.record(block, whole)),
        () => null,
      );
    }
  }

  // A button that swaps what `body` holds. `draw` takes whether it is open.
  function toggle(closedLabel, openLabel, body, draw) {
    const button = Object.assign(make("button", "unfold", closedLabel), { type: "button", ariaExpanded: "false" });
    button.addEventListener("click", () => {
      const opens = button.ariaExpanded === "false";
      Object.assign(button, { ariaExpanded: String(opens), textContent: opens ? openLabel : closedLabel });
      body.replaceChildren(make("div", "", draw(opens)));
    });
    return button;
  }

  function drawPassage(passage, spans, quotes = []) {
    const reading = new Reading(passage, spans);
    const draw = (whole) => [quotes.map((quote) => make("div", "prose", make("mark", "cited", quote))), reading.draw(whole)];
    const body = make("div", "passage-body", draw(false));
    const button = reading.isCut && toggle("Show whole passage", "Show less", body, draw);
    return make("figure", "passage", make("figcaption", "", make("cite", "", passage.name), passage.title, button), body);
  }

  const nameOf = (place, passages) => passages[place.passage]?.name ?? place.source;

  // Draw each cited passage once, with all its places marked.
  function drawPlaces(places, passages) {
    const byPassage = new Map();
    for (const place of places.filter((each) => each?.span || each?.quote)) {
      const key = place.passage ?? place.source;
      byPassage.set(key, [...(byPassage.get(key) ?? []), place]);
    }
    return [...byPassage.values()].map((own) => {
      const passage = passages[own[0].passage] ?? { name: own[0].source, text: "", blocks: [] };
      const quotes = new Set(own.map((place) => place.quote).filter(Boolean));
      return drawPassage(passage, own.map((place) => place.span).filter(Boolean), [...quotes]);
    });
  }

  function drawOperands(operands, passages) {
    const origin = ({ sum, place, cell }) =>
      place?.source === "constant" ? " is a constant" : sum ? `: ${sum}` : place && ` from ${nameOf(place, passages)}${cell ? `, cell ${cell}` : ""}`;
    return operands.length > 0 && make("ul", "operands", operands.map((each) => make("li", "", make("b", "", each.value), origin(each))));
  }

  // A claim of a reply, or a field of a call or a record.
  function drawChecked(className, { text, support, reason, place, sources = [], quotes, working }, passages, isProved) {
    const places = () => drawPlaces([place, ...sources.map((source) => source.place)], passages);
    const grounds = isProved && drawGrounds({ quotes, working });
    return make(
      "div",
      className,
      make("p", "", make("span", `tag ${support}`, support), " ", text),
      reason && make("p", "why", reason),
      drawOperands(sources.filter((source) => source.sum && source.value), passages),
      grounds ? [grounds, fold("context", "In context", places)] : places(),
    );
  }

  function drawScore(score) {
    const cell = make("td", "", typeof score === "number" ? score.toFixed(2) : "-");
    if (typeof score === "number") cell.style.background = `hsl(${score < 0.5 ? 5 : 205} 75% 52% / ${0.1 + Math.abs(score - 0.5)})`;
    return cell;
  }

  function drawSteps(steps) {
    const channels = ["logic", "fact", "epist", "info", "triang", "adv", "min"].filter((name) => name in steps[0].scores);
    const names = [...new Set([...channels, ...steps.flatMap((step) => Object.keys(step.scores))])];
    const rows = steps.map((step) => make("tr", "", make("td", "", step.text), names.map((name) => drawScore(step.scores[name]))));
    return make("table", "heat", make("tr", "", ["step", ...names].map((name) => make("th", "", name))), rows);
  }

  function drawEvidence(passages) {
    const body = make("div", "");
    const label = `Show all the evidence (${passages.length} passage${passages.length === 1 ? "" : "s"})`;
    const draw = (opens) => opens && passages.map((passage) => drawPassage(passage, []));
    return make("div", "evidence", toggle(label, "Hide the evidence", body, draw), body);
  }

  return (proof, passages) => {
    const { note, prover, derivation, place, operands = [], claims = [], fields = [], steps = [] } = proof ?? {};
    return make(
      "div",
      "proof",
      note && make("p", "quiet", note),
      derivation && make("pre", "derivation", derivation),
      drawOperands(operands, passages),
      drawPlaces([place, ...operands.map((operand) => operand.place)], passages),
      claims.map((claim) => drawChecked("claim", claim, passages, prover)),
      fields.map((field) => drawChecked("field", field, passages)),
      steps.length > 0 && drawSteps(steps),
      passages.length > 0 && drawEvidence(passages),
    );
  };
})();
