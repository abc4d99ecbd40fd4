// The page for a collection. It shows what the address says, as the documents are now.

import { addressOf, readAddress } from "./address.js";
import { hideReply } from "./answers.js";
import { ask, forget } from "./asking.js";
import { $ } from "./elements.js";
import { chooseSource, watchFolder } from "./folder.js";
import { passagesOf, showFound } from "./found.js";
import { closeFile, openFile } from "./source.js";

let asked = addressOf({}); // The question and the source that were last sent.
let shown = null; // The reply on show.

/** Sets the page going, and returns what to do when the form is sent. */
export function startDocuments(model) {
  document.body.classList.add("documents");
  $("empty").textContent = "Ask a question of the documents.";

  const answer = async (quietly = false) => {
    const { q, source } = readAddress();
    const show = (reply) => {
      const same = !$("reply").hidden && JSON.stringify(reply) === JSON.stringify(shown);
      shown = reply;
      if (!same) showFound(reply, model.thresholds, source);
    };
    asked = addressOf({ q, source });
    if (!quietly) shown = null;
    await ask({ question: q, source: source || null }, show, { quietly });
  };
  const follow = async () => {
    const { q, source } = readAddress();
    if (addressOf({ q, source }) !== asked) {
      $("question").value = q;
      chooseSource(source);
      if (q) await answer();
      else {
        [asked, shown] = [addressOf({ q, source }), null];
        forget();
        hideReply();
      }
    }
    const { file, at } = readAddress();
    const found = shown && passagesOf(shown)[at];
    if (file) openFile(file, found?.source === file ? found : null);
    else closeFile();
  };

  let started = false;
  watchFolder((changed) => {
    if (!started) follow();
    else if (changed && readAddress().q) answer(true);
    started = true;
  });
  window.addEventListener("popstate", follow);
  $("source").addEventListener("change", () => $("question").value && $("form").requestSubmit());
  return () => {
    const address = addressOf({ q: $("question").value, source: $("source").value });
    if (address !== asked) history.pushState(null, "", address);
    answer();
  };
}
