// One participant's way through a study. Every change is stored, so any tab can take it up again.
import { ask } from "./connection.js";
import { since } from "./notes.js";
import * as shelf from "./shelf.js";

const PREFIX = "keyfst.run.";

export class Run {
  user;
  number;
  keyboard;
  tasks; // Each has a condition and a prompt; later also `attempts` and `finished`.
  at = 0; // The task on the screen, or tasks.length at the end.
  actions = [];
  start = 0; // The time of the first of them.
  inBrowser = false; // Whether any of its log is.

  static all() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    const runs = keys.map((key) => Object.assign(new Run(), JSON.parse(localStorage.getItem(key))));
    return runs.sort((a, b) => b.number - a.number);
  }

  static async enrol(keyboard) {
    const plan = await ask("participants", { keyboard, after: Run.all()[0]?.number ?? 0 });
    const run = Object.assign(new Run(), plan, { keyboard });
    run.#store();
    return run;
  }

  get opening() {
    return { language: this.keyboard, study: true };
  }

  get task() {
    return this.tasks[this.at];
  }

  get finished() {
    return this.tasks.filter((task) => task.finished).length;
  }

  /** Whether nothing has been typed yet under this task's condition. */
  get startsCondition() {
    const { condition, attempts } = this.task;
    return Boolean(condition) && condition !== this.tasks[this.at - 1]?.condition && !attempts;
  }

  /** Returns the action as the server is to get it, or nothing if a study does not allow it. */
  add(action) {
    if (action.type === "paste" || (action.type === "move" && !this.actions.length)) return null;
    // A physical key's letter would be logged as a touch that never was.
    if (action.type === "key" && /\p{L}/u.test(action.text)) action = { ...action, type: "text" };
    if (!this.actions.length) {
      this.start = action.time;
      this.task.attempts = (this.task.attempts ?? 0) + 1;
    }
    this.actions.push(since(this.start, action));
    this.#store();
    return this.actions.at(-1);
  }

  /** Moves on only once the line is safe. */
  async finish(device) {
    if (this.actions.length) await this.#keep(device, false);
    this.task.finished = true;
    const next = this.tasks.findIndex((task) => !task.finished);
    this.goTo(next < 0 ? this.tasks.length : next);
  }

  /** Logs the sentence on the screen, unless that would replace a finished attempt. */
  async keepUnfinished(device) {
    if (this.actions.length && !this.task.finished) await this.#keep(device, true);
  }

  goTo(at) {
    Object.assign(this, { at, actions: [] });
    this.#store();
  }

  async delete() {
    if (this.inBrowser) await shelf.remove(this.user);
    localStorage.removeItem(PREFIX + this.user);
  }

  async #keep(device, unfinished) {
    const { user, keyboard, actions } = this;
    const { prompt, condition, attempts: attempt } = this.task;
    const number = this.at + 1;
    const { line } = await ask("trials", { user, keyboard, number, prompt, condition, actions, attempt, device, unfinished });
    if (!line) return; // The server has saved it.
    await shelf.store(user, number, line);
    this.inBrowser = true;
    this.#store();
  }

  #store() {
    localStorage.setItem(PREFIX + this.user, JSON.stringify(this));
  }
}
