// Fetches from the server that served the page.

export const unreachable = "trouve docs does not answer. Is it still running?";

export async function get(path, query = {}, signal = undefined) {
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, { signal }).catch(() => {
    throw new Error(unreachable);
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Calls tick every so often while the page can be seen, until the signal is aborted. */
export async function every(ms, signal, tick) {
  for (;;) {
    await new Promise((wake) => setTimeout(wake, ms));
    if (signal.aborted) return;
    if (!document.hidden) await tick();
  }
}

/**
 * Follows a run until it succeeds or the signal is aborted. A broken stream
 * starts again by itself. on.trouble gets a message, or "" once all is well.
 */
export function followRun(id, signal, on) {
  const source = new EventSource(`api/run?${new URLSearchParams({ id })}`);
  const listen = (name, handle) => source.addEventListener(name, (event) => handle(JSON.parse(event.data)));
  signal.addEventListener("abort", () => source.close());
  listen("snapshot", (snapshot) => {
    if (snapshot.run.state === "RUN_STATE_SUCCEEDED") source.close();
    on.trouble("");
    on.snapshot(snapshot);
  });
  listen("step", on.step);
  listen("failure", on.trouble);

  // The end of every stream is an error event. Two with no answer between them are an outage.
  let errors = 0;
  source.onerror = () => ++errors > 1 && on.trouble(unreachable);
  source.onopen = () => {
    if (errors > 1) on.trouble("");
    errors = 0;
  };
}
