// Joins the parts. Each input becomes an action, which goes to the open draft and to the server.
import { Connection, ask } from "./connection.js";
import { byId, notify, onTap, timeOf, warn } from "./dom.js";
import { Keys } from "./keys.js";
import { Notes } from "./notes.js";
import * as physical from "./physical.js";
import { Study } from "./study.js";
import { Suggestions } from "./suggestions.js";
import { onCaretMove, showText } from "./text.js";
import { Touches } from "./touches.js";

const setup = await ask("setup");
const notes = new Notes(Object.keys(setup.keyboards));
const keys = new Keys();
const suggestions = new Suggestions(act);
const connection = new Connection(show);
const study = new Study(setup, (run) => open(run ?? notes));
let draft = notes; // Or a participant's run.
let shown = { text: "" };

const hasItsKeys = () => shown.keyboard?.name === draft.keyboard;

function open(opened) {
  draft = opened;
  document.body.dataset.mode = draft === notes ? "notes" : "study";
  if (!hasItsKeys()) warn("Loading the keyboard…");
  connection.open(draft);
  physical.focus();
}

function act(action) {
  const added = study.takesInput && (hasItsKeys() || !action.points) && draft.add(action);
  if (!added) return;
  suggestions.noteTyping();
  connection.send(added);
}

function show(state, settled) {
  shown = state;
  const { name, language, spaced, compounds } = state.keyboard;
  if (draft !== notes) study.showButtons(state.text);
  else if (settled) notes.note(state);
  Object.assign(document.body.dataset, { language: name, spaced });
  byId("paper").lang = byId("bar").lang = byId("prompt").lang = language;
  keys.show(state.keyboard);
  keys.showShift(state.shift);
  keys.drawLine("ideal", state.path);
  showText(state);
  suggestions.show(state);
  byId("undo").disabled = !state.undoable && !canRestore();
  byId("join").hidden = !compounds;
  byId("copy").disabled = byId("clear").disabled = !state.text;
}

const canRestore = () => draft === notes && Boolean(notes.cleared);

/** These start from the whole text, so they wait until it is known. */
async function changeNotes(change) {
  await connection.settled();
  change();
  if (draft === notes) open(notes);
}

async function undo(event) {
  if (canRestore()) await connection.settled();
  if (canRestore() && !(shown.undoable && shown.text)) changeNotes(() => notes.restore());
  else act({ type: "undo", time: timeOf(event) });
}

async function clear() {
  await changeNotes(() => notes.clear());
  await connection.settled();
  notify("Undo brings it back.");
}

function copy() {
  notify(physical.copy(shown.text.replace(/ +$/, "")) ? "Copied." : "This browser does not allow copying.");
}

const redo = (event) => act({ type: "redo", time: timeOf(event) });

new Touches(keys, act);
onCaretMove(act);
physical.listen(act, { z: undo, Z: redo, y: redo, c: copy });
onTap(byId("undo"), undo);
onTap(byId("join"), (event) => act({ type: "join", time: timeOf(event) }));
onTap(byId("copy"), copy);
onTap(byId("clear"), clear);
onTap(byId("why"), (_, button) => (button.ariaPressed = button.ariaPressed !== "true"));
onTap(byId("study"), () => {
  byId("study-language").value = notes.keyboard;
  study.showLobby();
});
byId("language").onchange = ({ target }) => changeNotes(() => notes.switchTo(target.value));

for (const select of [byId("language"), byId("study-language")]) {
  for (const [name, title] of Object.entries(setup.keyboards)) select.add(new Option(title, name));
  select.value = notes.keyboard;
}
document.body.dataset.saved = setup.saved;
byId("study-language").hidden = Object.keys(setup.keyboards).length === 1;
byId("stored").textContent = setup.dictionary
  ? "It stores the words that it learns, and nothing else."
  : "Nothing is stored beyond this tab.";

open(notes);
if (!study.resume() && setup.study) study.showLobby();
