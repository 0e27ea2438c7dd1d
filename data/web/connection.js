// The stream on the server. The page owns the text, as the actions that made it: whenever the
// socket opens they are sent again, so nothing is lost to a reload or a restart.
import { notify, warn } from "./dom.js";

const RETRY = 700; // Milliseconds.

export class Connection {
  #socket;
  #onState;
  #draft = null; // { opening, actions }
  #asked = []; // For each message that awaits its answer: how it was sent.
  #waiting = [];
  #refused = false;
  #keyboard;
  #latest;

  /** `onState(state, settled)` gets each answer, and whether it covers all that was sent. */
  constructor(onState) {
    this.#onState = onState;
    this.#connect();
  }

  open(draft) {
    this.#draft = draft;
    this.#asked.fill("stale");
    this.#send({ type: "open", ...draft.opening }, "opening");
    for (const action of draft.actions) this.#send(action, "again");
  }

  send(action) {
    this.#send(action, "new");
  }

  /** Resolves once the server has answered everything. */
  settled() {
    if (this.#isOpen && !this.#asked.length) return Promise.resolve();
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  get #isOpen() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  #connect() {
    this.#socket = new WebSocket(new URL("stream", location.href).href.replace("http", "ws"));
    this.#socket.onopen = () => this.#draft && this.open(this.#draft);
    this.#socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    this.#socket.onclose = () => {
      this.#asked = [];
      warn("Reconnecting to the server. Your text is safe.");
      setTimeout(() => this.#connect(), RETRY);
    };
  }

  #send(message, how) {
    if (!this.#isOpen) return;
    this.#asked.push(how);
    this.#socket.send(JSON.stringify(message));
  }

  #receive(answer) {
    const how = this.#asked.shift();
    if (how === "opening") {
      this.#refused = Boolean(answer.error);
      this.#keyboard = answer.keyboard;
      warn(answer.error ?? "");
    }
    if (how === "stale") return;
    if (!this.#refused) this.#show(answer, how);
    if (!this.#asked.length) for (const resolve of this.#waiting.splice(0)) resolve();
  }

  #show(answer, how) {
    if (!answer.error) this.#latest = answer;
    else if (how === "new") notify(answer.error);
    if (this.#asked.includes("again")) return; // Not each step of the replay.
    this.#onState({ ...this.#latest, keyboard: this.#keyboard }, !this.#asked.length);
  }
}

/** Asks the server over HTTP. It throws an Error whose message is for the user. */
export async function ask(path, question) {
  const options = question ? { method: "POST", body: JSON.stringify(question) } : {};
  const answer = await fetch(path, options)
    .then((response) => response.json())
    .catch(() => ({ error: "The server does not answer. Nothing is lost: try again." }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}
