// Learns what the server serves, sends it the form, and hands on the reply.

import { hideReply, showAnswersIn, showReply } from "./answers.js";
import { showFound, showPassages } from "./documents.js";
import { $, counted } from "./elements.js";
import { isTyped, offer, typed } from "./form.js";
import { kindOf, nameOf } from "./kinds.js";
import { fetchDescription, fetchReply } from "./server.js";

const STALE = "This is for an earlier text. Ask again.";

let latest = null; // The newest request. An older one is called off.
let answered = null; // The texts that the reply on show is for, and the time that it took.

async function ask() {
  const model = await described;
  const texts = typed();
  latest?.abort();
  const { signal } = (latest = new AbortController());
  const began = performance.now();
  answered = null;
  showError("");
  showStatus("Reading…", true);
  $("spoken").textContent = "Reading…";
  try {
    const query = model.documents ? { question: texts.question } : { ...texts, explain: true };
    const reply = await fetchReply({ ...query, top_k: 5 }, signal);
    if (signal.aborted) return;
    answered = { texts, ms: Math.round(performance.now() - began) };
    showFreshness();
    const inText = (answers) => showAnswersIn(texts.context, reply.explanation, answers);
    showReply(reply, model.thresholds, model.documents ? showFound : inText);
    if (model.documents) showPassages(reply.passages);
  } catch (error) {
    if (signal.aborted) return;
    showStatus("", false);
    $("spoken").textContent = "";
    hideReply(); // The last answer would seem to be this question's.
    showRefusal(error, kindOf(model).context.toLowerCase());
  }
}

function showStatus(text, faded) {
  $("status").textContent = text;
  document.body.classList.toggle("faded", faded);
}

function showFreshness() {
  if (!answered) return;
  const fresh = isTyped(answered.texts);
  showStatus(fresh ? `Answered in ${answered.ms.toLocaleString("en")} ms` : STALE, !fresh);
}

/** Puts the server's reason in the page's words, in which the context is a passage or a story. */
function showRefusal({ message, status }, noun) {
  if (status === 413) return showError(`The ${noun} is too long to send.`, $("context"));
  if (status !== 422) return showError(message);
  const field = message.startsWith("The question") ? $("question") : $("context");
  showError(message.replace(/^The (context|input)/, `The ${noun}`), field);
}

function showError(message, field) {
  $("error").textContent = message;
  for (const each of [$("context"), $("question")]) each.ariaInvalid = each === field;
  field?.focus();
}

function introduce(model) {
  const kind = kindOf(model);
  const words = model.known_words;
  showError("");
  $("kind").textContent = `${nameOf(model)}. ${kind.summary}`;
  document.body.classList.toggle("documents", Boolean(model.documents));
  if (model.documents) $("empty").textContent = "Ask a question of the documents.";
  $("context-label").textContent = kind.context;
  $("meaning").textContent = kind.meaning;
  $("known").hidden = !words.length;
  $("known-title").textContent = `The ${counted(words.length, "word")} that it knows`;
  $("known-words").textContent = words.join(" ");
  const own = model.examples.map((each, index) => ({ name: `Example ${index + 1}`, ...each }));
  offer(own.length ? own : kind.examples);
  return model;
}

$("form").addEventListener("input", showFreshness);
$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
const described = fetchDescription(({ message }) => showError(message)).then(introduce);
