// The region tools: drawing, naming, choosing versions, undoing.

const HINTS = {
  box: "Drag across a picture.",
  outline: "Click each corner, then the first again or Finish.",
  idle: "Drag on a picture to draw a region, or select one to change it.",
  keys: "Arrows move; with Shift they resize. Enter names. Tab reaches the corners, where + adds one.",
};

let naming = null; // while a name is typed: the step, the name and the version before it

function offerName() {
  $("#name").focus({ preventScroll: true });
  $("#name").select();
}

// Each letter renames afresh, so "Logo 2" can be typed although "Logo" is taken.
function previewName(name) {
  naming ??= { step: now, selected: state.selected, selectedOn: homeOfSelected() };
  const { step, selected, selectedOn } = naming;
  restore(steps[step]);
  Object.assign(state, { selected, selectedOn });
  naming.isTaken = name !== state.selected && regionNames().includes(name);
  if (name) renameSelected(name);
  naming.typed = state.selected;
  commit(step);
}

function versionToggle(version) {
  const has = Boolean(regionOf(version, state.selected));
  const onclick = () => {
    if (has) removeRegion(state.selected, [version]);
    else addSelectedTo(version);
    commit();
    showSelected();
  };
  const title = `${has ? "Remove from" : "Add to"} ${version.name}`;
  const attributes = { "aria-pressed": has, "data-key": version.letter, title, onclick };
  return html("button", attributes, version.letter);
}

function hint() {
  if (state.tool) return HINTS[state.tool];
  if (naming?.isTaken) return `That region is now here on ${state.selectedOn.letter}.`;
  if (state.selected === null) return HINTS.idle;
  return $(".regions :focus-visible") ? HINTS.keys : "";
}

function drawEditor() {
  if (naming?.typed !== state.selected || naming.selectedOn !== state.selectedOn) naming = null;
  const isEditing = state.selected !== null && !state.tool;
  for (const tool in SHAPES) $(`#${tool}`).setAttribute("aria-pressed", state.tool === tool);
  $("#pictures").dataset.tool = state.tool ?? "";
  $("#tools").dataset.mode = isEditing ? "editing" : state.tool ? "drawing" : "idle";
  $("#hint").textContent = hint();
  $("#finish").hidden = !(state.tool === "outline" && outline?.points.length > 2);
  $("#undo").disabled = !now && !outline;
  $("#redo").disabled = now === steps.length - 1;
  $("#editor").hidden = !isEditing;
  if (!naming) $("#name").value = state.selected ?? "";
  rebuild($("#on-versions"), isEditing ? versions.map(versionToggle) : []);
  if (state.tool || isEditing) $("#show-regions").checked = true;
  $("#pictures").classList.toggle("bare", !$("#show-regions").checked);
  $("#kept").hidden = !isChanged() || isEmbedded;
  $("#kept span").textContent = isKept
    ? "Your changes are kept in this browser only. Save the page to share them."
    : "This browser cannot keep your changes. Save the page or the regions before you leave.";
}

function stopEditing() {
  naming = state.selected = null;
  useTool(null);
}

// Escape ends the innermost thing: a drag, a new name, or else the tool and the selection.
function escape() {
  if (cancelDrag) return cancelDrag();
  if (naming) previewName("");
  stopEditing();
}

function stepBy(by) {
  if (cancelDrag) return;
  naming = null;
  if (!outline || by > 0) return travel(by);
  outline.points.pop();
  if (!outline.points.length) outline = null;
  announce("regions");
}

for (const tool in SHAPES) {
  $(`#${tool}`).onclick = ({ detail: isPointer }) => {
    if (isPointer) useTool(state.tool === tool ? null : tool);
    else addShape(tool);
  };
}
$("#finish").onclick = closeOutline;
$("#name").oninput = ({ target }) => previewName(target.value.trim());
$("#name").onblur = () => {
  if (!document.hasFocus()) return; // another window is in front, and the typing may go on
  naming = null;
  $("#name").value = state.selected ?? "";
};
$("#name").onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  const panel = panels.find(({ version }) => version === homeOfSelected());
  selectedArea(panel).focus({ preventScroll: true });
  stopEditing();
};
$("#remove").onclick = () => {
  removeRegion(state.selected);
  commit();
};
$("#start-again").onclick = () => {
  restore(steps[0]);
  commit();
};
for (const part of document.querySelectorAll(".between-versions"))
  part.hidden = versions.length < 2;
$("#show-regions").onchange = $("#done").onclick = stopEditing;
$("#undo").onclick = () => stepBy(-1);
$("#redo").onclick = () => stepBy(1);
$("#pictures").addEventListener("focusin", () => ($("#hint").textContent = hint()));
addEventListener("keydown", (event) => {
  const [key, { ctrlKey, metaKey, shiftKey, target }] = [event.key.toLowerCase(), event];
  if (key === "escape") return escape();
  if (key === "enter" && outline) closeOutline();
  else if (!(ctrlKey || metaKey) || target.type === "number") return;
  else if (key === "z") stepBy(shiftKey ? 1 : -1);
  else if (key === "y" && ctrlKey) stepBy(1);
  else return;
  event.preventDefault();
});

on("regions", drawEditor);
