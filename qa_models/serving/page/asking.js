// Sends a question, and says how that goes.

import { hideReply } from "./answers.js";
import { $ } from "./elements.js";
import { isTyped, typed } from "./form.js";
import { fetchReply } from "./server.js";

const STALE = "This is for an earlier text. Ask again.";

let latest = null; // The newest request. An older one is called off.
let answered = null; // The texts that the reply on show is for, and the time that it took.

/** Hands the reply to `show`. Asked `quietly`, the last one stays as it is meanwhile. */
export async function ask(query, show, { quietly = false } = {}) {
  const texts = { ...typed(), question: query.question };
  latest?.abort();
  const { signal } = (latest = new AbortController());
  const began = performance.now();
  if (!quietly) {
    answered = null;
    showError("");
    showStatus("Reading…", true);
    $("spoken").textContent = "Reading…";
  }
  try {
    const reply = await fetchReply({ ...query, top_k: 5 }, signal);
    if (signal.aborted) return;
    answered = { texts, ms: Math.round(performance.now() - began) };
    showError("");
    showFreshness();
    show(reply);
  } catch (error) {
    if (signal.aborted) return;
    forget();
    hideReply(); // The last answer would seem to be this question's.
    showRefusal(error, $("context-label").textContent.toLowerCase());
  }
}

/** Calls off any request, and drops all that was said of the last. */
export function forget() {
  latest?.abort();
  answered = null;
  showError("");
  showStatus("", false);
  $("spoken").textContent = "";
}

export function showError(message, field) {
  $("error").textContent = message;
  for (const each of ["context", "question", "source"].map($)) each.ariaInvalid = each === field;
  field?.focus();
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
  const field = $(message.match(/^The (question|source)/)?.[1] ?? "context");
  showError(message.replace(/^The (context|input)/, `The ${noun}`), field);
}

$("form").addEventListener("input", ({ target }) => {
  if (target.ariaInvalid === "true" || target === $("form")) showError("");
  showFreshness();
});
