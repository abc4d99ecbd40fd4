// A reply from documents: each passage once, under its place, with its answers marked.

import { addressOfFile } from "./address.js";
import { scored, showVerdict } from "./answers.js";
import { $, centre, element, listed, spaced } from "./elements.js";
import { unreadNote } from "./folder.js";
import { passageBox } from "./passage.js";

const ELSEWHERE = "The documents seem to say nothing about this";

/** Returns the reply's passages, best first, each with its `answers`. */
export function passagesOf({ answers, best_guess: guess, passages }) {
  const found = new Map();
  for (const each of [...answers, ...(guess ? [guess] : []), ...passages]) {
    const key = JSON.stringify([each.source, each.heading, each.passage]);
    if (!found.has(key)) found.set(key, { ...each, answers: [] });
    if ("text" in each) found.get(key).answers.push(each);
  }
  return [...found.values()];
}

export function showFound(reply, thresholds, source) {
  const [best] = reply.answers;
  const all = passagesOf(reply);
  const cards = all.map((found, index) => card(found, index, Boolean(best)));
  const answering = best ? all.filter((found) => found.answers.length).length : 0;
  const changed = reply.changed ?? [];
  const notes = [
    ...(changed.length ? [`Changed, and left out until read again: ${listed(changed)}.`] : []),
    ...(best ? best.notes : unreadNote(source)),
  ];
  const none = reply.close || changed.length ? undefined : ELSEWHERE;
  const from = best && placeOf(best).join(", ");
  const sure = showVerdict(best, thresholds, notes, { none, from });

  $("reveal").hidden = true;
  $("answers").hidden = $("meaning").hidden = !best;
  const list = element("ol", { className: "found", ariaLabel: "Answers, best first" });
  list.append(...cards.slice(0, answering));
  $("answers").replaceChildren(list);
  $("hits").replaceChildren(...cards.slice(answering));
  $("others").hidden = answering === cards.length;
  const close = best ? !sure : Boolean(reply.close);
  $("others").open = close;
  const title = best ? "Other passages" : "What the search found";
  $("others-title").textContent = close ? "Closest passages" : title;
  $("others").ontoggle = () => showMarks($("hits"));
  showMarks($("result"));
}

/** Returns the parts of a place, as in "pump.pdf", "page 12 (printed 8)", "Care > Filter". */
export function placeOf({ source, record, page, page_label: label, heading }) {
  const printed = label ? ` (printed ${label})` : "";
  const parts = [source, record && `id ${record}`, page && `page ${page}${printed}`, heading];
  return parts.filter(Boolean);
}

/** Returns a passage's text with its answers marked, less the titles that `heading` repeats. */
export function withMarks({ passage, heading, answers = [] }) {
  const points = Array.from(passage); // The server's offsets count code points.
  const owners = points.map((_, at) => answers.findIndex((a) => a.start <= at && at < a.end));
  let start = 0;
  for (const title of (heading ?? "").split(" > ")) {
    const end = start + Array.from(title).length + 2;
    const repeats = points.slice(start, end).join("") === `${title}\n\n`;
    if (repeats && owners.slice(start, end).every((owner) => owner < 0)) start = end;
  }
  const parts = [];
  for (let end = start + 1; end <= points.length; end++) {
    const owner = owners[start];
    if (owners[end] === owner) continue;
    const text = spaced(points.slice(start, end).join(""));
    const className = owner ? "lesser" : "first";
    parts.push(...(owner < 0 ? text : [element("mark", { className }, ...text)]));
    start = end;
  }
  return parts;
}

function card(found, index, answered) {
  const parts = placeOf(found).flatMap((part) => [", ", element("bdi", {}, part)]);
  const href = addressOfFile(found.source, index);
  const place = element("a", { className: "place", href }, ...parts.slice(1));
  const rows = (answered ? found.answers : []).map((answer, rank) =>
    element("div", { className: index || rank ? "answer" : "answer best" }, ...scored(answer)),
  );
  const box = passageBox();
  box.append(...withMarks(found));
  return element("li", { className: "stack" }, place, ...rows, box);
}

function showMarks(within) {
  for (const box of within.querySelectorAll(".passage")) centre(box, box.querySelector(".first"));
}
