// Shows a reply: how sure the model is, and its answers.

import { $, button, element, percent, press, spaced, weighted } from "./elements.js";
import { showHeatMap } from "./heat-map.js";
import { passageBox, showPassage } from "./passage.js";

const NO_ANSWER = "No answer found";
const UNSURE = "Unsure. This answer may well be wrong.";
const REREAD = "A second, larger model reread the underlined sentences.";
const HEADLINE = 50; // In characters. A longer answer is set as running text.

export function hideReply() {
  $("reply").hidden = $("attention").hidden = true;
  $("empty").hidden = false;
}

/** Says how sure the `best` answer is, or that there is `none`, and returns whether it is sure. */
export function showVerdict(best, thresholds, notes, { none = NO_ANSWER, from } = {}) {
  const sure = best?.score >= Math.max(0.5, thresholds.strict ?? 0);
  const verdict = !best ? none : sure ? "" : UNSURE;
  $("empty").hidden = $("attention").hidden = true;
  $("reply").hidden = false;
  $("reply").classList.toggle("doubted", !sure);
  $("verdict").textContent = verdict;
  $("verdict").className = best ? "unsure" : "none";
  $("notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  const said = best
    ? [`Answer: ${best.text}, ${percent(best.score)}.`, from && `From ${from}.`, verdict]
    : [`${verdict}.`];
  $("spoken").textContent = [...said, ...notes].filter(Boolean).join(" ");
  return sure;
}

/** Shows the answers about `context`, or keeps the best guess behind a click. */
export function showReply({ answers, best_guess: guess, explanation }, thresholds, context) {
  const [best] = answers;
  const reveal = (shown) => {
    $("answers").hidden = $("meaning").hidden = !shown.length;
    $("reveal").hidden = shown.length > 0 || !guess;
    if (shown.length) showAnswersIn(context, explanation, shown);
  };
  showVerdict(best, thresholds, (best ?? guess)?.notes ?? [], { from: best?.heading });
  $("reveal").onclick = () => {
    reveal([guess]);
    $("answers").querySelector(".best").focus();
  };
  reveal(answers);
  if (!best) $("result").scrollIntoView({ block: "nearest" });
}

/** Shows the best answer, then the one text that all come from, then the runners-up. */
function showAnswersIn(context, seen, answers) {
  const points = Array.from(context);
  const passage = Object.assign(passageBox(), { id: "passage" });
  const under = element("p", { id: "under", className: "aside", dir: "auto" });
  const choose = (chosen) => {
    under.hidden = !answers[chosen].heading;
    under.textContent = `Under: ${answers[chosen].heading}`;
    press(buttons, chosen);
    showPassage(passage, points, answers[chosen], seen);
    showHeatMap(answers[chosen], seen);
    passage.scrollIntoView({ block: "nearest" }); // On a phone it lies below the form.
  };
  const buttons = answers.map((answer, index) => button(() => choose(index), ...scored(answer)));
  buttons.forEach((each) => (each.className = "answer"));
  const [best, ...others] = buttons;
  const legend = seen.reread.length ? [element("p", { className: "aside" }, REREAD)] : [];
  const list = element("ol", { ariaLabel: "Runners-up" });
  list.append(...others.map((each) => element("li", {}, each)));
  best.classList.add("best");
  $("answers").replaceChildren(best, under, passage, ...legend, list);
  choose(0);
}

/** Returns the cells of an answer's row. */
export function scored({ text, score, kind }) {
  const size = (kind ?? "phrase") === "phrase" && text.length <= HEADLINE ? "short" : "long";
  return [
    element("bdi", { className: `text ${size}` }, ...spaced(text || "(no words)")),
    weighted(element("span", { className: "bar" }), score),
    element("span", { className: "score" }, percent(score)),
  ];
}
