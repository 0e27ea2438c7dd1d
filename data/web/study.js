// A study's screens: the lobby, the prompts, a break before each condition, and the end.
import { byId, element, notify, onTap } from "./dom.js";
import { Run } from "./run.js";
import { download } from "./shelf.js";

const CURRENT = "keyfst.current";

export class Study {
  #where;
  #onChange;
  #run = null;
  #busy = false;

  /** `onChange(run)` is told each new prompt's run, and null when the study is left. */
  constructor({ saved }, onChange) {
    this.#where = saved ? "on the server" : "in this browser";
    this.#onChange = onChange;
    for (const place of document.querySelectorAll(".where")) place.textContent = this.#where;
    const buttons = {
      start: async () => this.#enter(await Run.enrol(byId("study-language").value)),
      leave: () => this.#leave(),
      resume: () => this.#showScreen(null),
      next: () => this.#run.finish(device()).then(() => this.#enter(this.#run)),
      again: () => this.#again(),
      pause: () => this.#run.keepUnfinished(device()).then(() => this.showLobby()),
      download: () => this.#download(this.#run),
      "download-all": () => this.#download(this.#run),
      "redo-last": () => this.#again(),
      "next-participant": () => this.showLobby(),
    };
    for (const [id, handle] of Object.entries(buttons)) this.#wire(byId(id), handle);
    // A tab that was left open follows the one in use, so that it never writes old progress.
    addEventListener("storage", ({ key }) => {
      if (this.#run && key?.endsWith(this.#run.user)) this.resume();
    });
  }

  get takesInput() {
    return !this.#busy && byId("screen").hidden;
  }

  /** Takes up the run that was open in this browser, and says whether there was one. */
  resume() {
    const run = Run.all().find(({ user }) => user === localStorage.getItem(CURRENT));
    if (run) this.#enter(run);
    return Boolean(run);
  }

  showLobby() {
    localStorage.removeItem(CURRENT);
    byId("runs").replaceChildren(...Run.all().map((run) => this.#row(run)));
    this.#showScreen("lobby");
  }

  showButtons(text) {
    const { actions, at, task } = this.#run;
    byId("next").disabled = !text.trim() && !(task?.finished && !actions.length);
    byId("again").textContent = actions.length || !at ? "Restart" : "Redo last";
    byId("again").disabled = !actions.length && !at;
  }

  #enter(run) {
    this.#run = run;
    localStorage.setItem(CURRENT, run.user);
    byId("user").textContent = run.user;
    if (!run.task) return this.#showScreen("end");
    byId("progress").textContent = `${run.at + 1} of ${run.tasks.length}`;
    byId("condition").textContent = byId("coming").textContent = run.task.condition;
    byId("kept").textContent = `${run.user} · ${run.finished} kept ${this.#where}`;
    byId("prompt").textContent = run.task.prompt;
    this.#showScreen(run.startsCondition ? "break" : null);
    this.showButtons("");
    this.#onChange(run);
  }

  #again() {
    const run = this.#run;
    run.goTo(run.actions.length ? run.at : run.at - 1);
    this.#enter(run);
  }

  #leave() {
    this.#run = null;
    this.#showScreen(null);
    this.#onChange(null);
  }

  /** What is already kept can be had without the server. */
  async #download(run) {
    await run.keepUnfinished(device()).catch(() => notify("Without the server, the log lacks the open sentence."));
    await download(run.user);
  }

  #row(run) {
    const button = (label, handle) => this.#wire(element("button", {}, label), handle);
    const remove = async () => {
      if (confirm(`Delete all that this browser holds of ${run.user}?`)) await run.delete();
      this.showLobby();
    };
    const row = element("li", {}, element("span", {}, `${run.user} (${run.keyboard}), ${run.finished} of ${run.tasks.length}`));
    if (run.task) row.append(button("Continue", () => this.#enter(run)));
    if (run.inBrowser) row.append(button("Download", () => this.#download(run)));
    row.append(button("Delete", remove));
    return row;
  }

  /** One thing at a time, so that a double tap does nothing twice. */
  #wire(button, handle) {
    onTap(button, async () => {
      if (this.#busy) return;
      this.#busy = true;
      try {
        await handle();
      } catch (error) {
        notify(error.message);
      }
      this.#busy = false;
    });
    return button;
  }

  #showScreen(name) {
    byId("screen").hidden = !name;
    for (const screen of byId("screen").children) screen.hidden = screen.dataset.screen !== name;
  }
}

function device() {
  const { clientWidth, clientHeight } = byId("keyboard");
  return `keyboard of ${clientWidth} x ${clientHeight} CSS pixels`;
}
