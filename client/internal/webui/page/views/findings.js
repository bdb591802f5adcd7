// Problems, collisions and warnings, wherever they are shown.

import { code, h, link, quiet } from "../dom.js";
import { badge, count } from "../format.js";
import { address } from "../routes.js";

export function problemsView({ project }) {
  const { findings } = project;
  const content = [
    h("h1", {}, "Problems"),
    quiet(findings.length ? "Edit the project, then reload this page." : "The project has no errors, collisions or warnings."),
    findings.map(finding),
  ];
  return { title: "Problems", content };
}

export const notFound = (why) => ({
  title: "Not found",
  content: [h("h1", {}, "Not found"), h("p", {}, why, " ", link(address(""), "See the lineage."))],
});

const place = (file, line) => file && code(line ? `${file}:${line}` : file);

export function finding({ severity, code: name, message, fix, file, line, trouves = [] }) {
  return h("div", { class: "finding", "data-state": severity },
    h("p", { class: "badges" }, badge(severity), name && code(name), place(file, line)),
    h("p", { class: "text" }, message),
    fix && h("p", { class: "text" }, h("strong", {}, "Fix: "), fix),
    trouves.length > 0 && h("p", { class: "badges" }, trouves.map((trouve) => link(address("trouves", trouve), trouve))));
}

/** Shows a Failure of the API. */
export function failure({ reason, message, error_number, sql_state, file, line }) {
  const name = [reason, error_number && `error ${error_number}`, sql_state && `SQLSTATE ${sql_state}`].filter(Boolean).join(" · ");
  return h("div", { class: "finding", "data-state": "problem" },
    h("p", { class: "badges" }, code(name), place(file, line)),
    h("p", { class: "text" }, message));
}

/** Says that the page could not get its data. */
export const alert = (message) => h("p", { class: "finding text", "data-state": "problem", role: "alert" }, message);

/** Counts findings in one line that quotes the gravest. */
export function summary(findings) {
  const counts = [...Map.groupBy(findings, ({ severity }) => severity)];
  return [
    counts.map(([severity, list]) => badge(severity, count(list.length, severity))),
    h("span", { class: "name" }, [findings[0].file, findings[0].message].filter(Boolean).join(": ")),
  ];
}
