// The user's text, with a reader's answer marked or a story's attended parts shaded.
// `points` is the text as an array of code points: the server's offsets count those, and a
// JavaScript string's count UTF-16 units.

import { centre, element, weighted } from "./elements.js";
import { strongest } from "./heat-map.js";

const REACH = 1500; // The code points kept on each side of what matters in a long text.

/** Returns a box for `showPassage`. It scrolls, so the keyboard must be able to reach it. */
export function passageBox() {
  const region = { role: "region", ariaLabel: "The text", tabIndex: 0 };
  return element("div", { className: "passage scrolls", ...region });
}

/** Fills `box`, which must be on the page already, and scrolls it to what matters. */
export function showPassage(box, points, answer, seen) {
  const parts = answer.start === null ? shaded(seen) : marked(answer, seen?.reread ?? []);
  box.replaceChildren();
  let done = 0;
  for (const { span: [start, end], holder } of parts) {
    holder.append(points.slice(Math.max(start, done), end).join(""));
    box.append(shortened(points, done, start), holder);
    done = Math.max(end, done);
  }
  box.append(shortened(points, done, points.length));
  const top = Math.max(...parts.map((part) => part.weight));
  centre(box, parts.findLast((part) => part.weight === top)?.holder);
}

function shaded(seen) {
  return strongest(seen.attention, seen.context_spans).map((weight, index) => ({
    span: seen.context_spans[index],
    holder: weighted(element("span"), weight),
    weight,
  }));
}

function marked({ start, end }, reread) {
  const inside = reread.some(([from, to]) => from < end && to > start);
  const mark = element("mark", { className: inside ? "reread" : "" });
  return reread
    .flatMap(([from, to]) => [[from, Math.min(to, start)], [Math.max(from, end), to]])
    .filter(([from, to]) => from < to)
    .map((span) => ({ span, holder: element("u", { className: "reread" }), weight: 0 }))
    .concat({ span: [start, end], holder: mark, weight: 1 })
    .sort((a, b) => a.span[0] - b.span[0]);
}

function shortened(points, start, end) {
  const text = (from, to) => points.slice(from, to).join("");
  const skipped = end - start - 2 * REACH;
  if (skipped < REACH) return text(start, end);
  const note = `\n[… ${skipped.toLocaleString("en")} characters not shown …]\n`;
  return text(start, start + REACH) + note + text(end - REACH, end);
}
