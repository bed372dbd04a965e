// Cuts two texts into pieces, with the words `removed` from the first and `added` to the second marked.
const MOST_COMPARISONS = 25_000_000;

// Gives the places in each list of a longest run of words that both have, in order.
function commonWords(old, now) {
  const kept = [new Set(), new Set()];
  const keep = (...places) => places.forEach((at, side) => kept[side].add(at));
  let [start, oldEnd, nowEnd] = [0, old.length, now.length];
  for (; start < Math.min(oldEnd, nowEnd) && old[start] === now[start]; start++) keep(start, start);
  while (start < Math.min(oldEnd, nowEnd) && old[oldEnd - 1] === now[nowEnd - 1]) keep(--oldEnd, --nowEnd);
  const [rows, columns] = [oldEnd - start, nowEnd - start];
  if (rows * columns > MOST_COMPARISONS) return kept;
  const longest = Array.from({ length: rows + 1 }, () => new Uint16Array(columns + 1));
  const same = (row, column) => old[start + row] === now[start + column];
  for (let row = rows - 1; row >= 0; row--) {
    for (let column = columns - 1; column >= 0; column--) {
      longest[row][column] = same(row, column) ? longest[row + 1][column + 1] + 1 : Math.max(longest[row + 1][column], longest[row][column + 1]);
    }
  }
  for (let row = 0, column = 0; row < rows && column < columns; ) {
    if (same(row, column)) keep(start + row++, start + column++);
    else if (longest[row + 1][column] >= longest[row][column + 1]) row++;
    else column++;
  }
  return kept;
}

function difference(...texts) {
  const tokens = texts.map((text) => text.match(/(?:\d+(?:[.,]\d+)+|[\p{L}\p{M}\p{N}_]+|\S)\s*|\s+/gu) ?? []);
  const kept = commonWords(...tokens.map((own) => own.map((token) => token.trim())));
  return ["removed", "added"].map((mark, side) => {
    const runs = [];
    tokens[side].forEach((token, at) => {
      const kind = kept[side].has(at) ? "" : mark;
      if (runs.at(-1)?.[1] === kind) runs.at(-1)[0] += token;
      else runs.push([token, kind]);
    });
    return runs.flatMap(([text, kind]) => [[text.trimEnd(), kind], [text.slice(text.trimEnd().length), ""]]);
  });
}
