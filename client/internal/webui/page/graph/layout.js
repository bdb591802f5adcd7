// Runs the layout worker.

const workerURL = new URL("worker.js", import.meta.url).href;
const policy = globalThis.trustedTypes?.createPolicy("layout", { createScriptURL: () => workerURL });

/**
 * Places count nodes of one size, joined by edges that are pairs of their
 * numbers. If the signal is aborted, the work stops and nothing is answered.
 */
export function layOut(request, signal) {
  const worker = new Worker(policy?.createScriptURL("") ?? workerURL, { type: "module" });
  signal.addEventListener("abort", () => worker.terminate());
  worker.postMessage(request);
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = (event) => {
      event.preventDefault();
      reject(new Error(event.message ?? "its script did not load"));
    };
  }).finally(() => worker.terminate());
}
