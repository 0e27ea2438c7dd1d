// Draws a layout, and reports each stroke on it as [x, y, milliseconds] points in 0..1.

const WIDTH = 1000;
const GAP = 5;

function shape(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

export class Keyboard {
  #svg;
  #height = 1;
  #keys = [];
  #strokes = new Map(); // By pointer: two thumbs may be down at once.
  #trail = shape("polyline", { class: "trail" });
  #ideal = shape("polyline", { class: "ideal" });

  constructor(svg, onStroke) {
    this.#svg = svg;
    svg.onpointerdown = (event) => {
      svg.setPointerCapture(event.pointerId);
      this.#strokes.set(event.pointerId, []);
      this.#extend(event);
    };
    svg.onpointermove = (event) => this.#extend(event);
    svg.onpointercancel = (event) => this.#strokes.delete(event.pointerId);
    svg.onpointerup = (event) => {
      const points = this.#strokes.get(event.pointerId);
      this.#strokes.delete(event.pointerId);
      if (points) onStroke(points);
    };
  }

  show(layout) {
    this.#keys = layout.keys;
    const height = (this.#height = WIDTH / layout.aspect);
    this.#svg.setAttribute("viewBox", `0 0 ${WIDTH} ${height}`);
    const parts = layout.keys.flatMap(({ label, x, y, w, h }) => {
      const text = shape("text", { x: x * WIDTH, y: y * height });
      text.textContent = label;
      const box = { x: (x - w / 2) * WIDTH + GAP, y: (y - h / 2) * height + GAP, rx: 12 };
      return [shape("rect", { ...box, width: w * WIDTH - 2 * GAP, height: h * height - 2 * GAP }), text];
    });
    this.#draw(this.#trail, []);
    this.#svg.replaceChildren(...parts, this.#trail, this.#ideal);
  }

  showIdeal(points) {
    this.#draw(this.#ideal, points);
  }

  labelAt([x, y]) {
    const distance = (key) => Math.max(Math.abs(key.x - x) / key.w, Math.abs(key.y - y) / key.h);
    return this.#keys.reduce((best, key) => (distance(key) < distance(best) ? key : best)).label;
  }

  #extend(event) {
    const points = this.#strokes.get(event.pointerId);
    if (!points) return;
    const box = this.#svg.getBoundingClientRect();
    const place = (offset, size) => Number(Math.min(Math.max(offset / size, -1), 2).toFixed(4));
    const time = Math.round(event.timeStamp);
    points.push([place(event.clientX - box.x, box.width), place(event.clientY - box.y, box.height), time]);
    this.#draw(this.#trail, points);
  }

  #draw(line, points) {
    line.setAttribute("points", points.map(([x, y]) => `${x * WIDTH},${y * this.#height}`).join(" "));
  }
}
