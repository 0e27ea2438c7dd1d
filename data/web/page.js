// Connects the keyboard to a stream on the server, and keeps the study's log in this page alone.
import { Keyboard } from "./keyboard.js";

const byId = (id) => document.getElementById(id);
const titles = await (await fetch("/languages")).json();
const preferred = navigator.language.split("-")[0];
for (const [name, title] of Object.entries(titles)) {
  byId("language").add(new Option(title, name, false, name === preferred));
}
const socket = new WebSocket(`ws://${location.host}/stream`);
const send = (message) => socket.send(JSON.stringify(message));
const language = () => byId("language").value;
const study = { user: crypto.randomUUID().slice(0, 8), layout: "", prompts: [], strokes: [], lines: [] };
let shown = { pending: "", candidates: [] };
let spaced = true;

function element(name, text, properties = {}) {
  return Object.assign(document.createElement(name), { textContent: text }, properties);
}

function restart() {
  study.strokes = [];
  send({ type: "open", language: language() });
}

function enter(text) {
  study.strokes.push(text);
  send({ type: "text", text });
}

const keyboard = new Keyboard(byId("keyboard"), (points) => {
  study.strokes.push(points);
  if (spaced) return send({ type: "stroke", points });
  const label = keyboard.labelAt(points[0]);
  if (label !== " ") send({ type: "text", text: label });
  else if (shown.candidates.length && !byId("study").checked) send({ type: "choose", index: 0 });
});

function reason({ text, units, spatial, language, confidence }) {
  const row = document.createElement("tr");
  const chance = spatial === null ? "" : `${Math.round(100 * confidence)}%`;
  const cells = [units.join(" + ") || text, spatial?.toFixed(1), language?.toFixed(1), chance];
  row.append(...cells.map((cell) => element("td", cell ?? "")));
  return row;
}

function showPrompt() {
  byId("prompt").textContent = study.prompts[study.lines.length % study.prompts.length];
  byId("download").disabled = !study.lines.length;
}

socket.onopen = restart;
socket.onclose = () => (byId("error").textContent = "The server has gone. Start it, and reload.");
socket.onmessage = (event) => {
  const state = JSON.parse(event.data);
  byId("error").textContent = state.error ?? "";
  if (state.error) return;
  if (state.layout) {
    spaced = state.spaced;
    keyboard.show(state.layout);
    Object.assign(study, { layout: state.layout.name, prompts: state.prompts });
    showPrompt();
    document.body.dataset.language = language();
  }
  shown = state;
  byId("committed").textContent = state.committed;
  byId("pending").textContent = state.pending;
  byId("text").scrollTop = byId("text").scrollHeight;
  // A log holds strokes alone, so a study offers nothing that it could not record.
  const disabled = byId("study").checked;
  const choice = ({ text }, index) =>
    element("button", text, { disabled, onclick: () => send({ type: "choose", index }) });
  byId("candidates").replaceChildren(...state.candidates.map(choice));
  byId("reasons").replaceChildren(...state.candidates.map(reason));
  keyboard.showIdeal(state.path);
  for (const button of document.querySelectorAll("[data-send]")) {
    const { send: type } = button.dataset;
    button.disabled = type !== "backspace" && (disabled || (!spaced && type !== "undo"));
  }
};

for (const button of byId("controls").children) {
  const { send: type, text } = button.dataset;
  button.onclick = () => {
    if (text) return enter(text);
    if (type === "backspace") study.strokes.push("\b");
    send({ type });
  };
}
byId("language").onchange = byId("clear").onclick = restart;
byId("study").onchange = () => {
  byId("task").hidden = !byId("study").checked;
  restart();
};
byId("next").onclick = () => {
  const { user, layout, strokes, lines } = study;
  if (!strokes.length) return;
  const text = byId("prompt").textContent;
  lines.push(JSON.stringify({ id: `${user}-${lines.length + 1}`, user, layout, language: language(), text, strokes }) + "\n");
  restart();
};
byId("download").onclick = () => {
  const href = URL.createObjectURL(new Blob(study.lines, { type: "application/jsonl" }));
  element("a", "", { href, download: `keyfst-${study.user}.jsonl` }).click();
  URL.revokeObjectURL(href);
};
