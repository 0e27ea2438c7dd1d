// What every part of the page needs.

const SLIDE = 14; // Pixels that a tap may move.
const NOTICE = 4000; // Milliseconds for which a notice stays.

export const byId = (id) => document.getElementById(id);

export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

/** When an event happened, on a clock that goes on across a reload. */
export const timeOf = (event) => Math.round(performance.timeOrigin + event.timeStamp);

/**
 * Calls `handle(event, target)` for a tap on `parent` or in it. A browser withholds its own click
 * just after a quick swipe, and while another finger is down.
 */
export function onTap(parent, handle) {
  let down = null;
  parent.addEventListener("pointerdown", (event) => (down = event.button ? null : event));
  parent.addEventListener("pointerup", (event) => {
    const start = down;
    down = null;
    if (start?.pointerId !== event.pointerId || parent.disabled) return;
    if (distance(start, event) < SLIDE) handle(event, start.target);
  });
  // Or its click would land on whatever the tap has brought up.
  parent.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
  // A button that is pressed from a keyboard, or by a screen reader.
  parent.addEventListener("click", (event) => event.detail || handle(event, event.target));
}

export const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

let lasting = "";
let timer;

/** Shows a message for a moment. */
export function notify(message) {
  byId("status").textContent = message;
  clearTimeout(timer);
  timer = setTimeout(() => (byId("status").textContent = lasting), NOTICE);
}

/** Shows a message until it is replaced. */
export function warn(message) {
  byId("status").textContent = lasting = message;
}
