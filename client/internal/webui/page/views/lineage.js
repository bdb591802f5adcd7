// The whole project's graph.

import { h, refill } from "../dom.js";
import { count } from "../format.js";
import { Graph } from "../graph/graph.js";
import { gather } from "../graph/schemas.js";
import { address, withOptions } from "../routes.js";
import { summary } from "./diagnostics.js";

export function lineageView({ project, signal }) {
  const { trouves, edges, diagnostics } = project;
  const graph = new Graph(signal);
  graph.element.classList.add("tall");
  const note = h("p", { class: "quiet note" });
  const content = [
    h("div", { class: "heading" },
      h("h1", {}, "Lineage"),
      h("span", { class: "quiet" }, `${count(trouves.size, "Trouve")}, ${count(edges.length, "reference")}`)),
    diagnostics.length > 0 &&
      h("a", { class: "diagnostic banner", "data-state": diagnostics[0].severity, href: address("problems") }, summary(diagnostics)),
    note,
    graph.element,
  ];

  function update({ open }) {
    const gathered = gather([...trouves.keys()], edges, open);
    const node = (group) => (group.isSchema ? schemaNode(project, group) : trouveNode(trouves.get(group.id)));
    refill(note, gathered.note);
    graph.draw(gathered.groups.map(node), gathered.edges, gathered.first);
  }
  return { title: "Lineage", content, update };
}

export function trouveNode({ name, schema, table, kind, diagnostics }, options = {}) {
  return {
    id: name, title: table, caption: `${schema} · ${kind}`, kind,
    href: address("trouves", name, options), state: diagnostics[0]?.severity,
  };
}

function schemaNode({ diagnostics }, { id, members }) {
  const inside = new Set(members);
  return {
    id, title: id, caption: count(members.length, "Trouve"), kind: "schema", href: withOptions({ open: id }),
    state: diagnostics.find(({ trouves }) => trouves.some((name) => inside.has(name)))?.severity,
  };
}
