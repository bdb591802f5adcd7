// Lays a graph out with dagre, off the page's thread.

import { Graph, layout } from "../third_party/dagre/dagre.esm.js";

// Past this many edges, dagre's search for fewer crossings takes seconds, and soon minutes.
const carefulEdges = 300;

onmessage = ({ data: { count, edges, width, height } }) => {
  const quick = edges.length > carefulEdges;
  const graph = new Graph().setGraph({
    rankdir: "LR", nodesep: 14, edgesep: 8, ranksep: 56, ranker: quick ? "longest-path" : "network-simplex",
  });
  // Nodes are known by number, as a name such as "constructor" means something to an object.
  const nodes = Array.from({ length: count }, () => ({ width, height }));
  nodes.forEach((node, i) => graph.setNode(String(i), node));
  const routes = edges.map(([source, target]) => {
    const route = {};
    graph.setEdge(String(source), String(target), route);
    return route;
  });
  layout(graph, { disableOptimalOrderHeuristic: quick });
  postMessage({
    width: graph.graph().width,
    height: graph.graph().height,
    places: nodes.map(({ x, y }) => ({ x, y })),
    // Every other point lies in a column of nodes that the edge passes through.
    passes: routes.map(({ points }) => points.slice(1, -1).filter((_, i) => i % 2 === 1)),
  });
};
