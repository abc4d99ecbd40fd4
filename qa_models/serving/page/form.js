// Keeps what the user typed through an example, a reload and Back. It stays in this tab.

import { $, button } from "./elements.js";

const KEY = "qa-models";

let examples = [];
let setAside = []; // The user's texts that examples replaced, the newest last.

export function typed() {
  return { question: $("question").value, context: $("context").value };
}

export function isTyped({ question, context }) {
  return question === $("question").value && context === $("context").value;
}

/** Adds a button for each example, which puts it in the form and asks. */
export function offer(offered) {
  examples = offered;
  $("examples").hidden = !examples.length;
  const tryOut = (example) => {
    putAside("push");
    fill(example);
    $("form").requestSubmit();
  };
  $("examples").append(...examples.map((each) => button(() => tryOut(each), each.name)));
}

/** Keeps whatever of the form is the user's own. A question about an example comes back last. */
function putAside(where) {
  const { question, context } = typed();
  if (!(question || context) || examples.some(isTyped)) return;
  setAside[examples.some((each) => each.context === context) ? "unshift" : where](typed());
}

function fill({ question, context }) {
  $("question").value = question;
  $("context").value = context;
  $("restore").hidden = !setAside.length;
  $("form").dispatchEvent(new Event("input"));
}

/** Returns whether the texts fitted in the browser's storage. */
function save() {
  try {
    sessionStorage.removeItem(KEY); // An older text must not come back in place of a larger one.
    sessionStorage.setItem(KEY, JSON.stringify([...setAside, typed()]));
    return true;
  } catch {
    return false;
  }
}

function saved() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY)) ?? [];
  } catch {
    return []; // The user has turned storage off.
  }
}

$("restore").addEventListener("click", () => {
  const back = setAside.pop();
  putAside("unshift");
  fill(back);
  $("context").focus();
});
$("context").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
});
document.addEventListener("visibilitychange", save); // A phone may discard a hidden tab.
window.addEventListener("beforeunload", (event) => {
  if (!save()) event.preventDefault(); // The browser then asks before it leaves.
});

setAside = saved();
if (setAside.length) fill(setAside.pop());
