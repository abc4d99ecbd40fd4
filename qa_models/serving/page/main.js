// Learns what the server serves, and sets the page up for it.

import { showReply } from "./answers.js";
import { ask, showError } from "./asking.js";
import { startDocuments } from "./documents.js";
import { $, counted } from "./elements.js";
import { offer, typed } from "./form.js";
import { kindOf, nameOf } from "./kinds.js";
import { fetchDescription } from "./server.js";

/** Returns what to do when the form is sent. */
function start(model) {
  const kind = kindOf(model);
  const words = model.known_words;
  showError("");
  $("kind").textContent = `${nameOf(model)}. ${kind.summary}`;
  $("context-label").textContent = kind.context;
  $("meaning").textContent = kind.meaning;
  if (model.documents) return startDocuments(model);

  $("known").hidden = !words.length;
  $("known-title").textContent = `The ${counted(words.length, "word")} that it knows`;
  $("known-words").textContent = words.join(" ");
  const own = model.examples.map((each, index) => ({ name: `Example ${index + 1}`, ...each }));
  offer(own.length ? own : kind.examples);
  return () => {
    const texts = typed();
    ask({ ...texts, explain: true }, (reply) => showReply(reply, model.thresholds, texts.context));
  };
}

const started = fetchDescription(({ message }) => showError(message)).then(start);
$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  started.then((send) => send());
});
