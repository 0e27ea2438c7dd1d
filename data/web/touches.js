// Turns fingers on the keys into actions, in the order in which they came down.
import { byId, distance, timeOf } from "./dom.js";
import { PAGE_KEYS } from "./keys.js";

// In milliseconds, much as on phones.
const LONG_PRESS = 450;
const REPEAT = 60;
const DOUBLE_TAP = 350;
const STILL = 12; // Pixels that a finger may move before it is swiping.
const MAX_POINTS = 2000;

export class Touches {
  #keys;
  #act;
  #queue = []; // Presses whose action has not been passed on.
  #down = new Map(); // By pointer.
  #lastShift = 0;

  constructor(keys, act) {
    [this.#keys, this.#act] = [keys, act];
    const board = byId("keyboard");
    const ifDown = (handle) => (event) => {
      const press = this.#down.get(event.pointerId);
      if (press) handle(press, event);
    };
    board.onpointerdown = (event) => event.button || this.#press(event);
    board.onpointermove = ifDown((press, event) => this.#move(press, event));
    board.onpointercancel = ifDown((press) => this.#release(press, null));
    board.onpointerup = ifDown((press, event) => {
      this.#move(press, event);
      this.#lift(press);
    });
    // Without this a quick swipe is a fling, which swallows the next tap.
    board.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
    board.oncontextmenu = (event) => event.preventDefault();
    // A thumb that is still on a key came before one on a button.
    addEventListener("pointerdown", (event) => board.contains(event.target) || this.#liftAll(), true);
    addEventListener("blur", () => this.#liftAll());
  }

  #press(event) {
    const [point, time] = [this.#keys.pointOf(event), timeOf(event)];
    const key = this.#keys.keyAt(point);
    if (!key) return;
    byId("keyboard").setPointerCapture(event.pointerId);
    for (const other of this.#down.values()) clearTimeout(other.timer);
    const press = { key, time, start: event, points: [[...point, time]] };
    this.#down.set(event.pointerId, press);
    this.#queue.push(press);
    this.#keys.showDown(key, true);
    const control = this.#control(key.label, time);
    if (control) this.#settle(press, control);
    if (key.label === "backspace") this.#repeat(press, LONG_PRESS);
    else if (key.held.length) press.timer = setTimeout(() => this.#hold(press), LONG_PRESS);
  }

  /** These keys act as soon as they are down, so that the other thumb finds their effect. */
  #control(label, time) {
    const twice = time - this.#lastShift < DOUBLE_TAP;
    this.#lastShift = label === "shift" && !twice ? time : 0;
    if (label === "shift") return { type: twice ? "lock" : "shift" };
    if (label === "capslock") return { type: "lock" };
    if (label === "backspace") return { type: "backspace" };
    if (!(label in PAGE_KEYS)) return null;
    this.#keys.turnTo(label);
    return { type: "page" };
  }

  #repeat(press, delay) {
    press.timer = setTimeout(() => {
      this.#act({ type: "backspace", time: timeOf({ timeStamp: performance.now() }) });
      this.#repeat(press, REPEAT);
    }, delay);
  }

  #hold(press) {
    this.#keys.showDown(press.key, false);
    press.accent = this.#keys.openAccents(press.key);
  }

  #move(press, event) {
    if (press.action !== undefined) return;
    if (press.accent && timeOf(event) - press.time < LONG_PRESS) {
      press.accent = null; // It was the page that was slow, and not the finger.
      this.#keys.closeAccents();
    }
    press.moved ||= distance(press.start, event) > STILL;
    if (press.accent) {
      if (press.moved) press.accent = this.#keys.accentAt(event);
      return;
    }
    if (press.points.length >= MAX_POINTS) press.points.pop();
    const time = Math.max(timeOf(event), press.points.at(-1)[2]);
    press.points.push([...this.#keys.pointOf(event), time]);
    if (!press.moved) return;
    clearTimeout(press.timer);
    this.#keys.showDown(press.key, false);
    if (!press.key.exact) this.#keys.drawLine("trail", press.points);
  }

  #lift(press) {
    this.#release(press, this.#actionOf(press));
  }

  #liftAll() {
    for (const press of [...this.#down.values()]) this.#lift(press);
  }

  #actionOf({ key, points, accent }) {
    if (accent) return { type: "text", text: accent };
    if (key.label === " ") return key.exact ? { type: "accept" } : { type: "accept", points };
    if (key.label === "enter") return { type: "text", text: "\n" };
    return key.exact ? { type: "text", text: key.label } : { type: "stroke", points };
  }

  #release(press, action) {
    clearTimeout(press.timer);
    this.#down.delete(press.start.pointerId);
    this.#keys.showDown(press.key, false);
    if (press.accent) this.#keys.closeAccents();
    if (action?.type === "stroke") this.#keys.drawLine("trail", press.moved ? press.points : [], true);
    if (action?.type === "accept" && this.#keys.page !== "letters") this.#keys.turnTo("letters");
    if (press.action === undefined) this.#settle(press, action);
  }

  /** An earlier finger that only rests on its key has tapped it; one that swipes is waited for. */
  #settle(press, action) {
    press.action = action;
    for (const earlier of this.#queue.slice(0, this.#queue.indexOf(press))) {
      if (earlier.action === undefined && !earlier.moved) this.#lift(earlier);
    }
    while (this.#queue[0]?.action !== undefined) {
      const { action, time } = this.#queue.shift();
      if (action) this.#act({ ...action, time });
    }
  }
}
