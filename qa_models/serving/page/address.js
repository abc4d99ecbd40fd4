// The address holds the question and the open file, so a reload, Back and a link all show the same.
// They follow the "#", which a browser never sends, so no proxy logs a question.

/** Returns `q`, `source`, `file` and `at`: which of the reply's passages the file is open at. */
export function readAddress() {
  return { q: "", source: "", ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
}

export function addressOf(state) {
  return `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value !== ""))}`;
}

/** Returns the address of a file's text, over the answer that is on show. */
export function addressOfFile(file, at = "") {
  const { q, source } = readAddress();
  return addressOf({ q, source, file, at });
}
