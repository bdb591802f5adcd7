// The list of runs, and the runs of one Trouve.

import { every, get } from "../api.js";
import { code, h, link, quiet, refill, table } from "../dom.js";
import { badge, count, elapsed, runBadge, tally, time, word } from "../format.js";
import { address } from "../routes.js";
import { alert } from "./diagnostics.js";
import { queries, stepColumns } from "./steps.js";

const pageSize = 25;
const refreshMs = 2000;

export function runsView({ signal }) {
  const columns = [
    { title: "Run", cell: (run) => link(address("runs", run.run_id), code(run.run_id)) },
    { title: "State", cell: runBadge },
    { title: "Environment", cell: (run) => run.environment },
    { title: "Started", cell: (run) => time(run.start_time) },
    { title: "Duration", number: true, cell: elapsed },
    { title: "Steps", cell: (run) => tally(run.steps ?? {}) },
  ];
  return { title: "Runs", content: [h("h1", {}, "Runs"), liveTable("runs", {}, columns, signal)] };
}

export function trouveRuns(trouve, signal) {
  const columns = [
    { title: "Run", cell: (step) => link(address("runs", step.run_id, { step: step.trouve }), time(step.start_time) ?? code(step.run_id)) },
    { title: "State", cell: outcome },
    ...stepColumns,
    { title: "Queries", cell: (step) => queries(step, (id) => `…${id.slice(-6)}`) },
  ];
  return liveTable("history", { trouve }, columns, signal);
}

function outcome({ state, warnings, error }) {
  return [
    h("span", { class: "badges" }, badge(word(state)), warnings && badge("warning", count(warnings.length, "warning"))),
    error && h("small", { class: "text cause" }, error.message),
  ];
}

/** A table of the newest items of a list, which keeps itself up to date. */
function liveTable(path, query, columns, signal) {
  const element = h("div", { class: "runs" }, quiet("Loading…"));
  let limit = pageSize;
  let shown;

  function showMore() {
    limit += 4 * pageSize;
    refresh();
  }

  function draw({ items, more, error }) {
    if (error) return alert(error);
    if (items.length === 0) return quiet("No runs yet. They appear here as soon as ", code("trouve run"), " starts one.");
    return [table(columns, items), more && h("button", { type: "button", onclick: showMore }, "Show more")];
  }

  async function refresh() {
    const page = await get(path, { ...query, limit }, signal).catch((error) => ({ error: error.message }));
    const text = JSON.stringify(page);
    if (text !== shown) refill(element, draw(page));
    shown = text;
  }
  refresh().then(() => every(refreshMs, signal, refresh));
  return element;
}
