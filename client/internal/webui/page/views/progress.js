// The steps of a run as they stand, and when each ran.

import { word } from "../format.js";

export class Progress {
  #skew; // how far the server's clock is ahead of this one
  #waitsFor;

  constructor({ run, plan, steps, now }) {
    this.run = run;
    this.#skew = Date.parse(now) - Date.now();
    this.#waitsFor = new Map((plan.steps ?? []).map(({ trouve, depends_on = [], runs_after = [] }) => [trouve, [...depends_on, ...runs_after]]));
    this.edges = [...this.#waitsFor].flatMap(([target, sources]) => sources.map((source) => ({ source, target })));
    this.steps = new Map();
    steps.forEach((step) => this.record(step));
  }

  get isLive() {
    return word(this.run.state) === "running";
  }

  /** Takes in a StepRun, and adds its state as a word and its times in milliseconds. */
  record(step) {
    this.steps.set(step.trouve, { ...step, status: word(step.state), start: Date.parse(step.start_time), end: Date.parse(step.end_time) });
  }

  /** How many of some steps, by default all, are in each state. */
  counts(names = this.steps.keys()) {
    const counts = {};
    for (const name of names) {
      const { status } = this.steps.get(name);
      counts[status] = (counts[status] ?? 0) + 1;
    }
    return counts;
  }

  /** The start and end of each step that has started. One that has not ended lasts to the present. */
  spans() {
    const started = [...this.steps.values()].filter((step) => step.start);
    const present = this.isLive ? Date.now() + this.#skew : started.reduce((last, step) => Math.max(last, step.end || step.start), 0);
    return new Map(started.map(({ trouve, start, end }) => [trouve, { start, end: end || Math.max(start, present) }]));
  }

  /**
   * The names of the steps that set the run's length, in order: the step that
   * ended last, the one of its upstreams that ended last, and so on.
   */
  criticalPath(spans) {
    const last = (names) => names
      .filter((name) => spans.has(name))
      .reduce((a, b) => (a && spans.get(a).end > spans.get(b).end ? a : b), undefined);
    const path = [];
    for (let name = last([...spans.keys()]); name; name = last(this.#waitsFor.get(name))) path.push(name);
    return path.reverse();
  }
}
