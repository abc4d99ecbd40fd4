// The view for a collection: each answer in its passage, and then the passages that gave none.

import { scored } from "./answers.js";
import { $, element } from "./elements.js";
import { passageBox, showPassage } from "./passage.js";

export function showFound(answers) {
  const boxes = answers.map(passageBox);
  const items = answers.map((answer, index) => {
    const className = index ? "answer" : "answer best";
    const row = element("div", { className, tabIndex: -1 }, ...scored(answer));
    return element("li", {}, row, place(answer), boxes[index]);
  });
  const list = element("ol", { className: "found", ariaLabel: "Answers, best first" }, ...items);
  $("answers").replaceChildren(list);
  answers.forEach((answer, index) => showPassage(boxes[index], Array.from(answer.passage), answer));
}

export function showPassages(passages) {
  const items = passages.map((hit) =>
    element("li", {}, place(hit), element("div", { className: "passage" }, hit.passage)),
  );
  $("unanswered").hidden = !items.length;
  $("hits").replaceChildren(...items);
}

function place({ source, record, page, page_label: label, heading }) {
  const parts = [
    source,
    record && `id ${record}`,
    page && `page ${page}${label ? ` (printed ${label})` : ""}`,
    heading,
  ];
  const isolated = parts.filter(Boolean).flatMap((part) => [", ", element("bdi", {}, part)]);
  return element("p", { className: "place aside" }, ...isolated.slice(1));
}
