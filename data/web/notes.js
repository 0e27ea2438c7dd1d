// Free writing. It is kept for this tab alone.

const KEY = "keyfst.notes";
const [MAX_TEXT, MAX_LEARNED] = [20_000, 1000]; // What the server takes.

export class Notes {
  #kept;

  constructor(keyboards) {
    const preferred = navigator.language.split("-")[0];
    const usual = [preferred, "en", ...keyboards].find((name) => keyboards.includes(name));
    const fresh = { keyboard: usual, start: Date.now(), actions: [], text: "", cursor: 0, cleared: "", learned: [] };
    this.#kept = JSON.parse(sessionStorage.getItem(KEY)) ?? fresh;
    if (!keyboards.includes(this.keyboard)) this.switchTo(usual);
  }

  get keyboard() {
    return this.#kept.keyboard;
  }

  get cleared() {
    return this.#kept.cleared;
  }

  get opening() {
    return { language: this.keyboard, learned: this.#kept.learned };
  }

  get actions() {
    return this.#kept.actions;
  }

  /** Returns the action as the server is to get it. */
  add(action) {
    this.actions.push(since(this.#kept.start, action));
    this.#change({});
    return this.actions.at(-1);
  }

  /** The text stands for all that led to it. Only pinyin that is still being typed needs its keys. */
  note({ text, cursor, pending, learned, keyboard }) {
    this.#change({ text, cursor, learned: learned.slice(-MAX_LEARNED) });
    const converting = pending && !keyboard.spaced && !this.actions.some(({ type }) => type === "undo");
    if (!converting) this.#startFrom(text, cursor);
  }

  switchTo(keyboard) {
    this.#change({ keyboard });
    this.#startFrom(this.#kept.text, this.#kept.cursor);
  }

  clear() {
    this.#change({ cleared: this.#kept.text || this.cleared });
    this.#startFrom("", 0);
  }

  /** What was cleared goes before anything typed since; if both do not fit, they change places. */
  restore() {
    const { cleared, text } = this.#kept;
    const both = cleared + (text && /\S$/.test(cleared) ? " " : "") + text;
    const [whole, left] = both.length > MAX_TEXT ? [cleared, text] : [both, ""];
    this.#change({ cleared: left });
    this.#startFrom(whole, [...whole].length);
  }

  #startFrom(text, cursor) {
    const actions = text ? [{ type: "paste", text }, { type: "move", position: cursor }] : [];
    this.#change({ text, cursor, actions });
  }

  #change(changes) {
    sessionStorage.setItem(KEY, JSON.stringify(Object.assign(this.#kept, changes)));
  }
}

/** An action, with its times counted from `start`. */
export function since(start, { time, points, ...rest }) {
  const timed = points && { points: points.map(([x, y, at]) => [x, y, at - start]) };
  return { ...rest, time: time - start, ...timed };
}
