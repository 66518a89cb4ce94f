// The controls, and the first drawing of the page.

const TIME_PER_MS = data.timed ? 1 : 0.002; // without durations, two fixations play per second
const HINTS = {
  box: "Drag across a picture.",
  outline: "Click each corner, then the first one again.",
  null: "Draw a region on a picture, or select one to move, reshape or rename it.",
};

let playing = null; // the animation frame to come

function showTime(time) {
  state.time = time;
  announce("view");
}

function setPlaying(wanted) {
  cancelAnimationFrame(playing);
  playing = null;
  $("#play").textContent = wanted ? "Pause" : "Play";
  if (!wanted) return;
  const [from, began] = [state.time < END ? state.time : 0, performance.now()];
  const step = () => {
    showTime(Math.min(from + (performance.now() - began) * TIME_PER_MS, END));
    if (state.time < END) playing = requestAnimationFrame(step);
    else setPlaying(false);
  };
  playing = requestAnimationFrame(step);
}

function drawViewControls() {
  const clock = data.timed ? moment(state.time) : moment(Math.min(Math.floor(state.time), END - 1));
  $("#time").value = state.time;
  $("#time").setAttribute("aria-valuetext", clock);
  $("#clock").textContent = clock;
  for (const part of document.querySelectorAll("[data-views]")) {
    part.hidden = !part.dataset.views.split(" ").includes(state.view);
  }
}

function drawRegionControls() {
  const editing = state.selected !== null && !state.tool;
  for (const tool of ["box", "outline"])
    $(`#${tool}`).setAttribute("aria-pressed", state.tool === tool);
  $("#pictures").dataset.tool = state.tool ?? "";
  $("#hint").textContent = HINTS[state.tool];
  $("#hint").hidden = editing;
  $("#tools").dataset.mode = editing ? "editing" : state.tool ? "drawing" : "idle";
  $("#undo").hidden = steps.length < 2;
  $("#editor").hidden = !editing;
  if ($("#name").value.trim() !== state.selected) $("#name").value = state.selected ?? "";
  $("#name").setCustomValidity("");
  if (state.tool || editing) $("#show-regions").checked = true;
  $("#pictures").classList.toggle("bare", !$("#show-regions").checked);
}

function stopEditing() {
  state.selected = null;
  useTool(null);
}

$("#views").onchange = ({ target }) => {
  state.view = target.value;
  setPlaying(false);
  showTime(state.view === "replay" ? 0 : END);
  if (state.view === "replay" && !matchMedia("(prefers-reduced-motion)").matches) setPlaying(true);
};
Object.assign($("#time"), { max: END, step: 1 });
$("#time").oninput = ({ target }) => {
  setPlaying(false);
  showTime(target.valueAsNumber);
};
$("#time").onkeydown = (event) => {
  if (!(event.key in ARROWS)) return;
  const [right, down] = ARROWS[event.key];
  event.preventDefault();
  setPlaying(false);
  showTime(clamp(state.time + (right - down) * (data.timed ? 100 : 1), 0, END));
};
$("#play").onclick = () => setPlaying(playing === null);
$("#viewer").max = largest(panels.map(({ looks }) => looks.viewers.length));
$("#viewer").oninput = ({ target }) => {
  if (!target.value || !target.validity.valid) return;
  state.viewer = target.valueAsNumber - 1;
  announce("view");
};
$("#next-viewer").onclick = () => {
  state.viewer = (state.viewer + 1) % $("#viewer").max;
  $("#viewer").value = state.viewer + 1;
  showTime(0);
  setPlaying(true);
};
$("#scale").style.background = `linear-gradient(90deg,${data.heatColours.map(
  ([red, green, blue, alpha]) => `rgba(${red},${green},${blue},${alpha / 255})`,
)})`;

$("#box").onclick = (event) => {
  if (event.detail) return useTool(state.tool === "box" ? null : "box");
  // From the keyboard there is no dragging, so a box appears for the arrow keys to move.
  const { version, parts } = panels[0];
  const [width, height] = [version.width, version.screenHeight].map((side) => Math.ceil(side / 5));
  addRegion(version, boxPoints(2 * width, 2 * height, 3 * width, 3 * height));
  $("[aria-pressed=true]", parts.regions).focus();
};
$("#outline").onclick = () => useTool(state.tool === "outline" ? null : "outline");
$("#name").oninput = ({ target }) => {
  const name = target.value.trim();
  const isTaken = name !== state.selected && regionNames().includes(name);
  if (name && !isTaken) return renameRegion(state.selected, name);
  target.setCustomValidity(isTaken ? "Another region has this name." : "");
  target.reportValidity();
};
$("#name").addEventListener("keydown", ({ key }) => key === "Enter" && stopEditing());
$("#remove").onclick = () => removeRegion(state.selected);
$("#together").parentElement.hidden = versions.length < 2;
$("#show-regions").onchange = $("#done").onclick = stopEditing;
addEventListener("keydown", ({ key }) => key === "Escape" && stopEditing());
$("#undo").onclick = undo;
addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (key === "z" && (ctrlKey || metaKey) && target.type !== "text") undo();
});
// In a notebook's frame, following the link would load the notebook itself.
$("header a").onclick = (event) => {
  event.preventDefault();
  $("#trust").focus();
  $("#trust").scrollIntoView();
};
$("#large").onchange = ({ target }) => $("#pictures").classList.toggle("large", target.checked);

$("#within").value = data.timed ? data.within / 1000 : data.within;
$("#within").oninput = ({ target }) => {
  if (!(target.valueAsNumber > 0)) return;
  data.within = data.timed ? Math.round(1000 * target.valueAsNumber) : target.valueAsNumber;
  announce("regions");
};

on("view", drawViewControls);
on("regions", drawRegionControls);
announce("view");
announce("regions");
