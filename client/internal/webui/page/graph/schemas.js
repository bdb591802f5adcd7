// Keeps a large graph readable, by drawing each schema as one node.

import { link } from "../dom.js";
import { splitName } from "../project.js";
import { withOptions } from "../routes.js";

const mostTrouves = 150;
const everySchema = "*";

/**
 * Gathers names into groups: {id, members, isSchema}. The schema that open names
 * keeps a group for each Trouve, and so does a small graph. It also returns the
 * edges between groups, the id of a name's group, the id to look at first, and a
 * note for the reader.
 */
export function gather(names, edges, open) {
  const schemas = new Map(names.map((name) => [name, splitName(name).schema]));
  const isLarge = names.length > mostTrouves && new Set(schemas.values()).size > 1;
  const idOf = (name) => (!isLarge || open === everySchema || schemas.get(name) === open ? name : schemas.get(name));
  const groups = [...Map.groupBy(names, idOf)].map(([id, members]) => ({ id, members, isSchema: id !== members[0] }));
  const between = new Map(edges
    .map((edge) => ({ source: idOf(edge.source), target: idOf(edge.target) }))
    .filter(({ source, target }) => source !== target)
    .map((edge) => [JSON.stringify(edge), edge]));
  return {
    groups, idOf, edges: [...between.values()],
    first: names.find((name) => schemas.get(name) === open),
    note: isLarge && note(open),
  };
}

function note(open) {
  const option = (value, text) => link(withOptions({ open: value }), text);
  return [
    open !== everySchema && "Trouves are gathered by schema: choose one to open it.",
    open !== everySchema && option(everySchema, "Draw every Trouve"),
    open && option("", "Close all schemas"),
  ];
}
