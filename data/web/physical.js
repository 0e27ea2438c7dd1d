// A physical keyboard. It types into a hidden field, so that dead keys and pasting work.
import { byId, timeOf } from "./dom.js";

const field = byId("physical");
const KEYS = {
  Backspace: { type: "backspace" },
  ArrowLeft: { type: "left" },
  ArrowRight: { type: "right" },
  Enter: { type: "text", text: "\n" },
};

export const focus = () => field.focus({ preventScroll: true });

/** `shortcuts` has a function for some letters with Control or Command; capitals are shifted. */
export function listen(act, shortcuts) {
  const flush = (event) => {
    if (event.isComposing) return;
    const [text, time] = [field.value, timeOf(event)];
    field.value = "";
    if (event.inputType === "insertFromPaste") return act({ type: "paste", text, time });
    for (const key of text) act(key === " " ? { type: "accept", time } : { type: "key", text: key, time });
  };
  field.addEventListener("input", flush);
  field.addEventListener("compositionend", flush);

  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.isComposing || !byId("screen").hidden || key === "Tab" || key === "Shift") return;
    if (target.matches("select") || (target.matches("button") && [" ", "Enter"].includes(key))) return;
    const commanded = (event.ctrlKey || event.metaKey) && !event.altKey;
    if (commanded && key !== "v" && (!shortcuts[key] || String(getSelection()))) return;
    focus();
    if (commanded && shortcuts[key]) shortcuts[key](event);
    else if (KEYS[key]) act({ ...KEYS[key], time: timeOf(event) });
    else return;
    event.preventDefault();
  });
  // A click on a button leaves the typing here.
  addEventListener("mousedown", ({ target }) => target.matches("select, #text, #text *") || setTimeout(focus));
  focus();
}

/** The clipboard's own interface needs a secure context, which a phone on the network lacks. */
export function copy(text) {
  field.value = text;
  focus();
  field.select();
  const copied = document.execCommand("copy");
  field.value = "";
  return copied;
}
