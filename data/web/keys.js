// Draws the keys, and says which one is where. Points are [x, y] in the layout's units.
import { byId, element } from "./dom.js";

export const PAGE_KEYS = { letters: "ABC", symbols: "?123", "other symbols": "=\\<" };
const ICONS = {
  shift: "M12 4l8 9h-4.5v6h-7v-6H4z",
  capslock: "M12 3l8 8h-4.5v5h-7v-5H4zM8.5 20h7",
  backspace: "M9 5h12v14H9l-6-7zM12 9l6 6M18 9l-6 6",
  enter: "M20 6v7H5M9 9l-4 4 4 4",
};

const percent = (share) => `${100 * share}%`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Keys {
  #board = byId("keyboard");
  #accents = byId("accents");
  #drawing;
  #faces = new Map();

  show(drawing) {
    if (drawing === this.#drawing) return;
    this.#drawing = drawing;
    this.#board.style.setProperty("--aspect", drawing.aspect / drawing.height);
    this.#board.querySelector(":scope > svg").setAttribute("viewBox", `0 ${drawing.top} 1 ${drawing.height}`);
    this.drawLine("trail", []);
    this.turnTo("letters");
  }

  turnTo(page) {
    this.page = page;
    this.#faces = new Map(this.#drawing.pages[page].map((key) => [key, this.#face(key)]));
    byId("keys").replaceChildren(...this.#faces.values());
  }

  showShift(state) {
    this.#board.dataset.shift = state;
  }

  showDown(key, down) {
    this.#faces.get(key)?.classList.toggle("down", down);
  }

  drawLine(name, points, lifted = false) {
    const line = this.#board.querySelector(`.${name}`);
    line.setAttribute("points", points.map(([x, y]) => `${x},${y}`).join(" "));
    line.classList.toggle("lifted", lifted);
  }

  pointOf({ clientX, clientY }) {
    const box = this.#board.getBoundingClientRect();
    const { top = 0, height = 1 } = this.#drawing ?? {};
    const point = [(clientX - box.x) / box.width, top + (height * (clientY - box.y)) / box.height];
    return point.map((value) => Number(clamp(value, -1, 2).toFixed(4)));
  }

  /** The nearest key, if any are drawn yet. */
  keyAt([x, y]) {
    const beyond = (key) => Math.hypot(
      Math.max(Math.abs(key.x - x) - key.w / 2, 0) * this.#drawing.aspect,
      Math.max(Math.abs(key.y - y) - key.h / 2, 0),
    );
    return [...this.#faces.keys()].sort((a, b) => beyond(a) - beyond(b))[0];
  }

  /** The first accent lies above the key, and the others towards the keyboard's middle. */
  openAccents(key) {
    const [popup, onRight] = [this.#accents, key.x > 0.5];
    popup.replaceChildren(...key.held.map((accent) => element("span", {}, accent)));
    popup.hidden = false;
    const [width, whole] = [popup.offsetWidth, this.#board.clientWidth];
    const left = onRight ? (key.x + key.w / 2) * whole - width : (key.x - key.w / 2) * whole;
    Object.assign(popup.style, {
      left: `${clamp(left, 0, whole - width)}px`,
      top: this.#faces.get(key).style.top,
      flexDirection: onRight ? "row-reverse" : "row",
    });
    return this.#pick(popup.firstChild);
  }

  accentAt({ clientX }) {
    const away = (accent) => Math.abs(accent.getBoundingClientRect().x + accent.offsetWidth / 2 - clientX);
    return this.#pick([...this.#accents.children].sort((a, b) => away(a) - away(b))[0]);
  }

  closeAccents() {
    this.#accents.hidden = true;
  }

  #pick(picked) {
    for (const accent of this.#accents.children) accent.classList.toggle("down", accent === picked);
    return picked.textContent;
  }

  #face({ label, x, y, w, h }) {
    const { top, height } = this.#drawing;
    const cap = element("span", {}, label in ICONS ? icon(ICONS[label]) : (PAGE_KEYS[label] ?? label));
    const face = element("div", { className: "key", role: "button", ariaLabel: label.trim() || "space" }, cap);
    face.dataset.label = label;
    if (label in ICONS || label in PAGE_KEYS) face.classList.add("control");
    else if (label.length === 1 && label !== " ") face.dataset.character = label;
    const box = { left: x - w / 2, top: (y - h / 2 - top) / height, width: w, height: h / height };
    for (const [side, share] of Object.entries(box)) face.style[side] = percent(share);
    return face;
  }
}

function icon(outline) {
  const [svg, path] = ["svg", "path"].map((name) => document.createElementNS("http://www.w3.org/2000/svg", name));
  svg.setAttribute("viewBox", "0 0 24 24");
  path.setAttribute("d", outline);
  svg.append(path);
  return svg;
}
