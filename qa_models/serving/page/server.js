// Asks the server, and never waits for ever.

const RETRY_SECONDS = 2;

/** Returns the reply's JSON. Throws an error whose message is for the user, with any `status`. */
async function request(path, options, seconds) {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), 1000 * seconds);
  const signal = AbortSignal.any([late.signal, options.signal].filter(Boolean));
  const response = await fetch(path, { ...options, signal }).catch(() => null);
  const body = await response?.json().catch(() => null);
  clearTimeout(timer);
  if (response?.ok && body) return body;
  if (late.signal.aborted) throw new Error(`The server gave no reply in ${seconds} seconds.`);
  if (!response) throw new Error("The server did not reply. Is it still running?");
  const message = body?.detail ?? `The server replied with status ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

/** Returns what the server serves, however many tries that takes. */
export async function fetchDescription(onFailure) {
  for (;;) {
    try {
      return await request("model", {}, 10);
    } catch (error) {
      onFailure(error);
      await pause(RETRY_SECONDS);
    }
  }
}

export function pause(seconds) {
  return new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
}

export const fetchFolder = (version) => request(`documents?unless_version=${version}`, {}, 10);
export const fetchReply = (query, signal) => post("answer", query, signal);
export const fetchText = (query, signal) => post("text", query, signal);

function post(path, query, signal) {
  // JSON cannot carry half an emoji. Its stand-in is one code point too, so offsets still hold.
  const mend = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
  const body = JSON.stringify(query, mend);
  const headers = { "Content-Type": "application/json" };
  const seconds = 30 + Math.floor(body.length / 10_000); // A long text takes longer to read.
  return request(path, { method: "POST", headers, body, signal }, seconds);
}
