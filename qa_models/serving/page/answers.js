// Shows a reply: how sure the model is, and its answers.

import { $, button, element, percent, press, weighted } from "./elements.js";
import { showHeatMap } from "./heat-map.js";
import { passageBox, showPassage } from "./passage.js";

const NO_ANSWER = "No answer found";
const UNSURE = "Unsure. This answer may well be wrong.";
const REREAD = "A second, larger model reread the underlined sentences.";

export function hideReply() {
  $("reply").hidden = $("attention").hidden = $("unanswered").hidden = true;
  $("empty").hidden = false;
}

/** `showAnswers` fills #answers, at once or when the user asks for the best guess. */
export function showReply({ answers, best_guess: guess }, thresholds, showAnswers) {
  const [best] = answers;
  const sure = best?.score >= Math.max(0.5, thresholds.strict ?? 0);
  const verdict = !best ? NO_ANSWER : sure ? "" : UNSURE;
  const notes = (best ?? guess)?.notes ?? [];
  const reveal = (shown) => {
    $("answers").hidden = $("meaning").hidden = !shown.length;
    $("reveal").hidden = shown.length > 0 || !guess;
    if (shown.length) showAnswers(shown);
  };

  $("empty").hidden = $("attention").hidden = true;
  $("reply").hidden = false;
  $("reply").classList.toggle("doubted", !sure);
  $("verdict").textContent = verdict;
  $("verdict").className = best ? "unsure" : "none";
  $("notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  $("reveal").onclick = () => {
    reveal([guess]);
    $("answers").querySelector(".best").focus();
  };
  reveal(answers);
  const said = best ? [`Answer: ${best.text}, ${percent(best.score)}.`, verdict] : [`${verdict}.`];
  $("spoken").textContent = [...said, ...notes].join(" ");
  if (!best) $("result").scrollIntoView({ block: "nearest" });
}

/** Shows the best answer, then the one text that all come from, then the runners-up. */
export function showAnswersIn(context, seen, answers) {
  const points = Array.from(context);
  const passage = Object.assign(passageBox(), { id: "passage" });
  const choose = (chosen) => {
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
  $("answers").replaceChildren(best, passage, ...legend, list);
  choose(0);
}

/** Returns the cells of an answer's row. */
export function scored({ text, score }) {
  return [
    element("bdi", { className: "text" }, text || "(no words)"),
    weighted(element("span", { className: "bar" }), score),
    element("span", { className: "score" }, percent(score)),
  ];
}
