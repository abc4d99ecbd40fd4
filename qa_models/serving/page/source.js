// A file's text as it was indexed, with its pages and headings, open at an answer.

import { addressOf, readAddress } from "./address.js";
import { $, button, centre, element } from "./elements.js";
import { placeOf, withMarks } from "./found.js";
import { fetchText } from "./server.js";

let latest = null;
let step = 0; // The most passages that a reply has held.
let followedLink = false; // Then Back closes the file. After a reload, it would leave the page.

/** Opens a file, at the passage `found` if there is one. */
export function openFile(source, found) {
  if (!$("viewer").open) $("viewer").showModal();
  $("viewer-title").textContent = source;
  return load({ source, passage: found?.passage, heading: found?.heading }, found?.answers);
}

export function closeFile() {
  latest?.abort();
  $("viewer").close();
}

async function load(query, answers, backwards = false) {
  const box = $("text");
  latest?.abort();
  const { signal } = (latest = new AbortController());
  box.replaceChildren(element("p", { className: "aside" }, "Opening…"));
  const text = await fetchText(query, signal).catch((error) => error);
  if (signal.aborted) return;
  if (!text.passages) return box.replaceChildren(element("p", { role: "alert" }, text.message));

  const { passages, start, total, found } = text;
  const end = start + passages.length;
  step = Math.max(step, passages.length);
  const turn = (name, from) => {
    const go = () => load({ source: query.source, start: from }, [], from < start);
    return Object.assign(button(go, name), { className: "link" });
  };
  const sections = []; // One for each heading, which stays in view while its text does.
  passages.forEach((each, index) => {
    const before = passages[index - 1] ?? {};
    if (each.heading !== before.heading) {
      const title = element("h3", { dir: "auto" }, each.heading ?? "");
      sections.push(element("section", { className: "stack" }, title));
    }
    if (pageOf(each) !== pageOf(before)) {
      sections.at(-1).append(element("p", { className: "page aside" }, pageOf(each)));
    }
    const marked = withMarks({ ...each, answers: index === found ? answers : [] });
    const className = index === found ? "passage chosen" : "passage";
    sections.at(-1).append(element("div", { className }, ...marked));
  });
  const earlier = start > 0 && turn("Earlier text", Math.max(start - step, 0));
  const later = end < total && turn("Later text", end);
  box.replaceChildren(...[earlier, ...sections, later].filter(Boolean));
  box.scrollTop = backwards ? box.scrollHeight : 0;
  centre(box, box.querySelector(".first") ?? box.querySelector(".chosen"));
  box.focus();
}

function pageOf({ record, page, page_label }) {
  return placeOf({ record, page, page_label }).join(", ");
}

document.addEventListener("click", ({ target }) => {
  followedLink ||= Boolean(target.closest("a[href^='#']"));
  if (target === $("viewer") || target === $("close")) $("viewer").close();
});
$("viewer").addEventListener("close", () => {
  const { q, source, file } = readAddress();
  if (file && !$("viewer").open) {
    if (followedLink) history.back();
    else history.replaceState(null, "", addressOf({ q, source }));
  }
  followedLink = false;
});
