// The text, with its caret.
import { byId, onTap, timeOf } from "./dom.js";

const text = byId("text");

export function showText({ before, pending, after }) {
  byId("committed").textContent = before;
  byId("pending").textContent = pending;
  byId("after").textContent = after;
  const caret = byId("caret");
  for (const blinking of caret.getAnimations()) blinking.currentTime = 0;
  const [top, bottom] = [caret.offsetTop - 4, caret.offsetTop + caret.offsetHeight + 4];
  text.scrollTop = Math.min(Math.max(text.scrollTop, bottom - text.clientHeight), top);
}

export function onCaretMove(act) {
  onTap(text, (event) => act({ type: "move", position: positionAt(event), time: timeOf(event) }));
}

/** In code points, as the server counts. */
function positionAt({ clientX, clientY }) {
  const found = document.caretPositionFromPoint?.(clientX, clientY) ?? document.caretRangeFromPoint(clientX, clientY);
  const node = found?.offsetNode ?? found?.startContainer;
  const before = document.createRange();
  before.selectNodeContents(text);
  if (text.contains(node)) before.setEnd(node, found.offset ?? found.startOffset);
  return [...before.toString()].length;
}
