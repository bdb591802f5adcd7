// The search box, and the list of Trouves under it.

import { fill, h, isShortcut, rove, setTabStop } from "./dom.js";
import { count, symbol } from "./format.js";
import { address } from "./routes.js";

// Redrawing thousands of links at each key would slow typing.
const mostResults = 100;

/** Fills the sidebar, and returns a function that marks the Trouve in view. */
export function sidebar(aside, project) {
  const links = new Map([...project.trouves.values()].map((trouve) => [trouve.name, entry(trouve)]));
  const list = rove(h("div", { class: "trouves" }));
  const status = h("p", { class: "quiet", role: "status" });
  const input = h("input", {
    type: "search", placeholder: "Search", "aria-label": "Search Trouves", "aria-keyshortcuts": "/",
    autocomplete: "off", spellcheck: "false", oninput: show, onkeydown,
  });
  const first = () => list.querySelector("a");

  function show() {
    const query = input.value.trim();
    const found = query ? project.search(query) : [...project.trouves.values()];
    const listed = query ? found.slice(0, mostResults) : found;
    setTabStop(list, null);
    fill(list, listed.map((trouve, i) => [
      trouve.schema !== listed[i - 1]?.schema && h("div", { class: "schema name" }, trouve.schema),
      links.get(trouve.name),
    ]));
    setTabStop(list, first());
    list.scrollTop = 0;
    const part = listed.length < found.length ? `First ${listed.length} of ` : "";
    status.textContent = `${part}${count(found.length, "Trouve")}${query && " found"}`;
  }

  function onkeydown(event) {
    if (event.key === "Enter") first()?.click();
    else if (event.key === "ArrowDown") first()?.focus();
    else return;
    event.preventDefault();
  }

  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input || isShortcut(event)) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
  fill(aside, h("div", { class: "search", role: "search" }, input, h("kbd", { "aria-hidden": true }, "/")), status, list);
  show();

  let marked;
  return (name) => {
    marked?.removeAttribute("aria-current");
    marked = links.get(name);
    marked?.setAttribute("aria-current", "page");
    marked?.scrollIntoView({ block: "nearest" });
  };
}

function entry({ name, table, kind, diagnostics }) {
  const severity = diagnostics[0]?.severity;
  return h("a", { href: address("trouves", name), title: name, tabindex: -1 },
    h("span", { class: "name" }, table),
    severity && h("span", { class: "flag", "data-state": severity, role: "img", "aria-label": severity }, symbol(severity)),
    h("small", {}, kind));
}
