// A table of attention weights. A passage's words run across it, and a story runs down it.

import { $, button, centre, element, percent, press, weighted } from "./elements.js";

// More cells than this would be slow to lay out, and too many to read.
const MAX_TOKENS = 200;
const MAX_LABELS = 60;

const WORDS =
  "A strong colour ties a word of the question (a row) to a word of the passage (a column). " +
  "The last two rows say where the answer is likely to start and to end.";
const HOPS =
  "A hop is one look at the story: the model weighs each sentence, " +
  "and takes what it found into the next hop.";
const WRITING = "Each column shows where in the story the model looked as it wrote that word.";

let preferred = null; // The view that the user last chose, which outlasts a question.

/** Returns the most weight that each of `tokens` got in any row. */
export function strongest(rows, tokens) {
  return tokens.map((_, token) => rows.reduce((most, row) => Math.max(most, row[token]), 0));
}

/** Draws the part of `seen` that bears on `answer`, with a choice of its views. */
export function showHeatMap(answer, seen) {
  $("attention").hidden = !seen.start && !seen.attention.length;
  if ($("attention").hidden) return;
  const views = Object.entries({ [seen.view]: seen.attention, ...seen.other_views });
  const choose = (chosen) => {
    press(buttons, chosen);
    draw(answer, seen, views[chosen][1]);
  };
  const buttons = views.map(([name], index) =>
    button(() => {
      preferred = name;
      choose(index);
    }, name),
  );
  $("views").replaceChildren(...(views.length > 1 ? buttons : []));
  choose(Math.max(0, views.findIndex(([name]) => name === preferred)));
}

function draw(answer, seen, rows) {
  const lines = seen.attention_labels
    .slice(0, MAX_LABELS)
    .map((name, row) => ({ name, weights: rows[row], className: "" }));
  const all = seen.context_tokens.map((name, index) => ({ name, index, className: "" }));
  const tokens = seen.start ? aroundAnswer(all, answer, seen) : mostAttended(all, rows);
  const box = $("heat-map");
  const cut = tokens.length < all.length;
  const cell = (line, token) => {
    const weight = line.weights[token.index];
    return weighted(element("td", { title: percent(weight) }), weight / line.full);
  };
  scale(lines, tokens, cut);
  let caption = WORDS;
  if (seen.start) {
    const pointers = [
      { name: "answer starts", weights: seen.start, className: "pointer" },
      { name: "answer ends", weights: seen.end, className: "pointer" },
    ];
    scale(pointers, tokens, cut);
    lines.push(...pointers);
    box.replaceChildren(table("across", lines, tokens, cell));
  } else {
    caption = lines[0].name === "hop 1" ? HOPS : WRITING;
    box.replaceChildren(table("down", tokens, lines, (token, line) => cell(line, token)));
  }
  centre(box, box.querySelector("th.chosen"));
  if (cut || rows.length > MAX_LABELS) {
    caption += " The text is long, so only the part that bears on this answer is shown.";
  }
  $("caption").textContent = caption;
}

/** Gives each line the weight that gets the `full` colour, so that the strongest on show has it. */
function scale(lines, tokens, cut) {
  const shown = lines.map(({ weights }) => tokens.map(({ index }) => weights[index]));
  // A line's weight may lie mostly in what was cut, so each is then shared out among what is left.
  const totals = shown.map((row) => (cut && row.reduce((sum, weight) => sum + weight)) || 1);
  const most = Math.max(...shown.map((row, line) => Math.max(...row) / totals[line])) || 1;
  lines.forEach((line, index) => (line.full = most * totals[index]));
}

/** Of a long passage the server sends a stretch around each answer. This returns one of them. */
function aroundAnswer(tokens, answer, { context_spans: spans, context_positions: positions }) {
  const chosen = tokens.filter(
    ({ index }) => spans[index][0] < answer.end && spans[index][1] > answer.start,
  );
  chosen.forEach((token) => (token.className = "chosen"));
  const middle = chosen[0]?.index ?? 0;
  const stretch = tokens.filter(
    ({ index }) => positions[index] - positions[middle] === index - middle,
  );
  const before = middle - stretch[0].index;
  const first = Math.max(0, Math.min(before - MAX_TOKENS / 2, stretch.length - MAX_TOKENS));
  return stretch.slice(first, first + MAX_TOKENS);
}

function mostAttended(tokens, rows) {
  const most = strongest(rows, tokens);
  const ranked = tokens.toSorted((a, b) => most[b.index] - most[a.index]);
  ranked[0].className = "chosen";
  return ranked.slice(0, MAX_TOKENS).sort((a, b) => a.index - b.index);
}

function table(className, rows, columns, cell) {
  const header = (scope, { name, className }) =>
    element("th", { scope, className, title: name }, element("bdi", {}, name.slice(0, 200)));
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
