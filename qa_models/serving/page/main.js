// Sends the form to the server, and shows the reply.

import { element, percent, weighted } from "./elements.js";
import { showHeatMap } from "./heat-map.js";
import { KINDS } from "./kinds.js";
import { showPassage } from "./passage.js";

const $ = (id) => document.getElementById(id);
const UNREACHABLE = "The server did not reply. Is it still running?";

let kind = KINDS.squad;
let latest = null; // The newest request. The reply to an older one is dropped.

async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error(UNREACHABLE);
  });
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw new Error(body?.detail ?? `The server replied with status ${response.status}.`);
}

async function ask() {
  const context = $("context").value;
  const query = { question: $("question").value, context, top_k: 5, explain: true };
  latest?.abort();
  const { signal } = (latest = new AbortController());
  const began = performance.now();
  $("error").textContent = "";
  setStatus("Reading…", true);
  try {
    const reply = await request("answer", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(query),
      signal,
    });
    if (signal.aborted) return;
    setStatus(`Answered in ${Math.round(performance.now() - began).toLocaleString("en")} ms`);
    show(reply, Array.from(context));
  } catch (error) {
    if (signal.aborted) return;
    setStatus("");
    show({ answers: [] }); // The last answer would seem to be this question's.
    $("error").textContent = error.message;
  }
}

function setStatus(text, busy = false) {
  $("status").textContent = text;
  for (const id of ["answers", "passage", "attention"]) $(id).ariaBusy = busy;
}

function show({ answers, explanation: seen }, points) {
  const answered = answers.length > 0;
  $("empty").hidden = answered;
  $("passage").hidden = !answered;
  $("attention").hidden = !answered || !(seen.start || seen.attention.length);

  const choose = (chosen) => {
    buttons.forEach((button, index) => (button.ariaPressed = index === chosen));
    showPassage($("passage"), points, answers[chosen], seen);
    if ($("attention").hidden) return;
    $("caption").textContent = kind.caption + showHeatMap($("heat-map"), answers[chosen], seen);
  };
  const buttons = answers.map(({ text, score }, index) =>
    element(
      "button",
      { type: "button", onclick: () => choose(index) },
      element("bdi", { className: "text" }, text || "(no words)"),
      weighted(element("span", { className: "bar" }), score),
      element("span", { className: "score" }, percent(score)),
    ),
  );
  $("answers").replaceChildren(...buttons.map((button) => element("li", {}, button)));
  if (!answered) return;
  choose(0);
  $("answers").scrollIntoView({ block: "nearest" }); // On a phone they lie below the form.
}

function offer({ name, question, context }) {
  const onclick = () => {
    $("context").value = context;
    $("question").value = question;
    ask();
  };
  $("examples").append(element("button", { type: "button", onclick }, name));
}

$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
$("context").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
});

try {
  kind = KINDS[(await request("health")).dataset];
  $("kind").textContent = kind.name;
  $("context-label").textContent = kind.context;
  kind.examples.forEach(offer);
} catch (error) {
  $("error").textContent = error.message;
}
