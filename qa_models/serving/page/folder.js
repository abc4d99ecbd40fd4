// What the server has read and what it could not, kept current.

import { addressOfFile } from "./address.js";
import { $, counted, element, listed } from "./elements.js";
import { fetchFolder, pause } from "./server.js";

const LOOK_SECONDS = 2;
const MOST_LISTED = 2000; // More would be slow to lay out. The box above the list finds the rest.

let folder = { version: "", files: [], skipped: [] };

/** Shows the folder, and calls `onLook` after each look with whether it has changed. */
export async function watchFolder(onLook) {
  for (;;) {
    const now = await fetchFolder(folder.version).catch(({ message }) => ({ problem: message }));
    $("folder-problem").textContent = now.problem ?? "";
    if (now.checked_at) $("checked").replaceChildren("Up to date at ", moment(now.checked_at));
    if (now.files) showFolder(now);
    onLook(Boolean(now.files));
    do await pause(LOOK_SECONDS);
    while (document.hidden);
  }
}

/** Chooses a file or a folder to ask, even an unlisted one. The server says if it is gone. */
export function chooseSource(source) {
  const choice = $("source");
  const offered = [...choice.options].some(({ value }) => value === source);
  if (!offered) choice.append(new Option(source, source));
  choice.value = source;
}

/** Returns a list with a sentence on what was not read under `source`, or an empty one. */
export function unreadNote(source) {
  const within = `${source.replace(/\/$/, "")}/`;
  const under = folder.skipped.filter((skip) => !source || `${skip.source}/`.startsWith(within));
  const names = [...new Set(byCause(under).flatMap(([, sources]) => sources))];
  return names.length ? [`The answer may be in what was not read: ${listed(names)}.`] : [];
}

function showFolder(now) {
  folder = now;
  const passages = folder.files.reduce((sum, file) => sum + file.passages, 0);
  document.title = `${folder.name} · qa-models`;
  $("title").textContent = $("folder-title").textContent = folder.name;
  const files = counted(folder.files.length, "file");
  $("size").textContent = `${counted(passages, "passage")} in ${files}`;
  $("unread").hidden = !folder.skipped.length;
  $("skipped").replaceChildren(...byCause(folder.skipped).map(skippedFor));
  $("filter").hidden = folder.files.length < 10 && !$("filter").value;
  showFiles();

  const sources = folder.files.map((file) => file.source);
  const above = (path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
  const groups = Object.entries({ Folders: [...new Set(sources.flatMap(above))], Files: sources })
    .filter(([, names]) => names.length)
    .map(([label, names]) =>
      element("optgroup", { label }, ...names.slice(0, MOST_LISTED).map((n) => new Option(n, n))),
    );
  const chosen = $("source").value;
  $("source").replaceChildren(new Option("All files", ""), ...groups);
  chooseSource(chosen);
}

function showFiles() {
  const wanted = $("filter").value.toLowerCase();
  const files = folder.files.filter(({ source }) => source.toLowerCase().includes(wanted));
  const items = files.slice(0, MOST_LISTED).map(({ source, read_at: read }) => {
    const link = element("a", { href: addressOfFile(source) }, element("bdi", {}, source));
    link.onclick = () => void (link.href = addressOfFile(source)); // The question may differ now.
    return element("li", {}, link, element("span", { className: "aside" }, "read ", moment(read)));
  });
  const more = files.length - items.length;
  if (more) items.push(element("li", { className: "aside" }, `and ${counted(more, "other file")}`));
  $("files").replaceChildren(...items);
}

/** Returns `[cause, sources]`, the rarest first: one damaged file matters more than 90 pictures. */
function byCause(skipped) {
  const name = ({ source }) => (source === "." ? folder.name : source);
  return [...Map.groupBy(skipped, (skip) => skip.cause)]
    .map(([cause, skips]) => [cause, skips.map(name)])
    .sort((a, b) => a[1].length - b[1].length);
}

function skippedFor([cause, sources]) {
  const why = element("span", { className: "aside" }, cause);
  if (sources.length <= 3) return element("li", {}, element("bdi", {}, sources.join(", ")), why);
  const summary = element("summary", {}, counted(sources.length, "file"));
  return element("li", {}, element("details", {}, summary, sources.join(", ")), why);
}

function moment(iso) {
  const date = new Date(iso);
  const today = date.toDateString() === new Date().toDateString();
  const style = { dateStyle: today ? undefined : "medium", timeStyle: "short" };
  return element("time", { dateTime: iso }, date.toLocaleString(undefined, style));
}

$("filter").addEventListener("input", showFiles);
