// A table of attention weights. A passage's words run across it, and a story runs down it.

import { centre, element, percent, weighted } from "./elements.js";

// More cells than this would be slow to lay out, and too many to read.
const MAX_TOKENS = 200;
const MAX_LABELS = 60;

/** Returns the most weight that each context token got. */
export function strongest(seen) {
  return seen.context_tokens.map((_, token) =>
    seen.attention.reduce((most, row) => Math.max(most, row[token]), 0),
  );
}

/** Fills `box`, and returns a sentence on what was left out of it, if anything. */
export function showHeatMap(box, answer, seen) {
  const lines = seen.attention_labels
    .slice(0, MAX_LABELS)
    .map((name, row) => ({ name, weights: seen.attention[row], className: "" }));
  const inAnswer = ([start, end]) => start < answer.end && end > answer.start;
  let tokens = seen.context_tokens.map((name, index) => ({ name, index, className: "" }));

  if (seen.start) {
    lines.push({ name: "answer starts", weights: seen.start, className: "pointer" });
    lines.push({ name: "answer ends", weights: seen.end, className: "pointer" });
    const chosen = tokens.filter(({ index }) => inAnswer(seen.context_spans[index]));
    chosen.forEach((token) => (token.className = "chosen"));
    const middle = chosen[0]?.index ?? seen.start.indexOf(Math.max(...seen.start));
    const first = Math.max(0, Math.min(middle - MAX_TOKENS / 2, tokens.length - MAX_TOKENS));
    tokens = tokens.slice(first, first + MAX_TOKENS);
    box.replaceChildren(table("across", lines, tokens, (line, token) => line.weights[token.index]));
  } else {
    const most = strongest(seen);
    const ranked = tokens.toSorted((a, b) => most[b.index] - most[a.index]);
    ranked[0].className = "chosen";
    tokens = ranked.slice(0, MAX_TOKENS).sort((a, b) => a.index - b.index);
    box.replaceChildren(table("down", tokens, lines, (token, line) => line.weights[token.index]));
  }
  centre(box, box.querySelector("th.chosen"));
  const cut = seen.context_tokens.length > MAX_TOKENS || seen.attention_labels.length > MAX_LABELS;
  return cut ? " The text is long, so only a part of the map is shown." : "";
}

function table(className, rows, columns, weightAt) {
  const header = (scope, { name, className }) =>
    element("th", { scope, className, title: name }, element("bdi", {}, name.slice(0, 200)));
  const cell = (row, column) => {
    const weight = weightAt(row, column);
    return weighted(element("td", { title: percent(weight) }), weight);
  };
  const top = element("tr", {}, element("th"), ...columns.map((column) => header("col", column)));
  const body = rows.map((row) =>
    element(
      "tr",
      { className: row.className },
      header("row", row),
      ...columns.map((column) => cell(row, column)),
    ),
  );
  return element("table", { className }, element("thead", {}, top), element("tbody", {}, ...body));
}
