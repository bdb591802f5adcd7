// The whole project's graph.

import { h, refill } from "../dom.js";
import { count } from "../format.js";
import { Graph } from "../graph/graph.js";
import { gather } from "../graph/schemas.js";
import { address, withOptions } from "../routes.js";
import { summary } from "./findings.js";

export function lineageView({ project, signal }) {
  const { trouves, edges, findings } = project;
  const graph = new Graph(signal);
  graph.element.classList.add("tall");
  const note = h("p", { class: "quiet note" });
  const content = [
    h("div", { class: "heading" },
      h("h1", {}, "Lineage"),
      h("span", { class: "quiet" }, `${count(trouves.size, "Trouve")}, ${count(edges.length, "reference")}`)),
    findings.length > 0 &&
      h("a", { class: "finding banner", "data-state": findings[0].severity, href: address("problems") }, summary(findings)),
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

export function trouveNode({ name, schema, table, kind, findings }, options = {}) {
  return {
    id: name, title: table, caption: `${schema} · ${kind}`, kind,
    href: address("trouves", name, options), state: findings[0]?.severity,
  };
}

function schemaNode({ findings }, { id, members }) {
  const inside = new Set(members);
  return {
    id, title: id, caption: count(members.length, "Trouve"), kind: "schema", href: withOptions({ open: id }),
    state: findings.find(({ trouves }) => trouves.some((name) => inside.has(name)))?.severity,
  };
}
