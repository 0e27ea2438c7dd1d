// The bar of suggestions, and the panel that explains them.
import { byId, distance, element, onTap, timeOf } from "./dom.js";

const DOUBLE_TAP = { time: 400, distance: 30 }; // Milliseconds and pixels.
const EXPLAINED = 7;

const strip = byId("candidates");

export class Suggestions {
  #act;
  #more = false;
  #lastChoice = null;

  constructor(act) {
    this.#act = act;
    onTap(strip, (event, target) => target !== strip && this.#choose(event, target.textContent));
    onTap(byId("earlier"), (event) => this.#turn(event, -1));
    onTap(byId("later"), (event) => this.#turn(event, 1));
    strip.onscroll = (event) => this.#scrolled(event);
  }

  show({ candidates, more, pending }) {
    // More of the same list is added at its end, so that the page being read stays.
    const goesOn = [...strip.children].every((button, at) => button.textContent === candidates[at]?.text);
    if (!goesOn) {
      strip.replaceChildren();
      strip.scrollLeft = 0;
    }
    const added = candidates.slice(strip.children.length);
    strip.append(...added.map(({ text }) => element("button", {}, element("bdi", {}, text))));
    strip.classList.remove("tight");
    strip.classList.toggle("tight", strip.scrollWidth > strip.clientWidth);
    strip.firstChild?.classList.toggle("shown", Boolean(pending));
    this.#more = more;
    this.#showArrows();
    byId("reasons").replaceChildren(...candidates.slice(0, EXPLAINED).map(reason));
  }

  /** Anything typed in between makes two taps on a suggestion two choices. */
  noteTyping() {
    this.#lastChoice = null;
  }

  #choose(event, text) {
    const last = this.#lastChoice;
    const soon = last && event.timeStamp - last.timeStamp < DOUBLE_TAP.time;
    if (soon && distance(event, last) < DOUBLE_TAP.distance) return;
    this.#act({ type: "choose", text, time: timeOf(event) });
    this.#lastChoice = event;
  }

  /** The next page starts with the first candidate that this one cuts off. */
  #turn(event, direction) {
    const [left, width] = [strip.scrollLeft, strip.clientWidth];
    const starts = (button) =>
      direction > 0
        ? button.offsetLeft > left + 1 && button.offsetLeft + button.offsetWidth > left + width
        : button.offsetLeft >= left - width;
    strip.scrollLeft = [...strip.children].find(starts)?.offsetLeft ?? left + direction * width;
    this.#act({ type: "page", time: timeOf(event) });
    this.#scrolled(event);
  }

  #scrolled(event) {
    if (this.#more && strip.scrollLeft + 3 * strip.clientWidth > strip.scrollWidth) {
      this.#more = false;
      this.#act({ type: "more", time: timeOf(event) });
    }
    this.#showArrows();
  }

  #showArrows() {
    byId("earlier").disabled = strip.scrollLeft < 1;
    byId("later").disabled = !this.#more && strip.scrollLeft + strip.clientWidth > strip.scrollWidth - 1;
  }
}

function reason({ text, words, spatial, language, confidence }) {
  const space = document.body.dataset.spaced === "true" ? " ␣ " : " · ";
  const units = words.map((word) => word.join(" + ")).join(space) || text;
  const chance = spatial === null ? "" : `${Math.round(100 * confidence)}%`;
  const cells = [units, spatial?.toFixed(1), language?.toFixed(1), chance];
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell ?? "")));
}
