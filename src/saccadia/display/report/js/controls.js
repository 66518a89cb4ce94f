// The view, the clock and the other controls, and the first drawing of the page.

const TIME_PER_MS = data.timed ? 1 : 0.002; // without durations, two fixations play per second
const TIME_PER_UNIT = data.timed ? 1000 : 1; // of what the reader types

let playing = null; // the animation frame to come

function showTime(time) {
  state.time = time;
  announce("view", "time");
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
  $(`#views [value=${state.view}]`).checked = true;
  $("#time").value = state.time;
  $("#time").setAttribute("aria-valuetext", clock());
  $("#clock").textContent = clock();
  for (const part of document.querySelectorAll("[data-views]")) {
    part.hidden = !part.dataset.views.split(" ").includes(state.view);
  }
}

// A number that is out of range is never used: the field says so, and goes back when it is left.
function numberField(input, limits, read, write) {
  const problem = html("span", { class: "problem", role: "alert" });
  const reset = () => {
    input.value = read();
    problem.textContent = "";
  };
  Object.assign(input, limits, { required: true, onblur: reset }).parentElement.after(problem);
  input.oninput = () => {
    const kind = input.step === "any" ? "number" : "whole number";
    const advice = `Give a ${kind} from ${input.min} to ${input.max}.`;
    problem.textContent = input.validity.valid ? "" : advice;
    if (input.validity.valid) write(input.valueAsNumber);
  };
  reset();
}

// The view comes back as it was left, after a reload or the browser's Back.
function rememberView() {
  const { view, time, viewer } = state;
  history.replaceState({ key: storageKey, view, time, viewer, within: data.within }, "");
}
if (history.state?.key === storageKey) {
  const { view, time, viewer, within } = history.state;
  Object.assign(state, { view, time: Math.min(time, END), viewer });
  data.within = within;
}
for (const event of ["change", "click"]) addEventListener(event, rememberView);

$("#views").onchange = ({ target }) => {
  state.view = target.value;
  if (state.view === "plain") setPlaying(false);
  announce("view");
};
Object.assign($("#time"), { max: END, step: 1 });
$("#time").oninput = ({ target }) => {
  setPlaying(false);
  showTime(target.valueAsNumber);
};
$("#time").onkeydown = (event) => {
  if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
  const [right, down] = ARROWS[event.key];
  event.preventDefault();
  setPlaying(false);
  showTime(clamp(state.time + (right - down) * (data.timed ? 100 : 1), 0, END));
};
$("#play").onclick = () => setPlaying(playing === null);
numberField(
  $("#viewer"),
  { min: 1, max: largest(panels.map(({ looks }) => looks.viewers.length)) },
  () => state.viewer + 1,
  (number) => {
    state.viewer = number - 1;
    announce("view");
  },
);
$("#next-viewer").onclick = () => {
  state.viewer = (state.viewer + 1) % $("#viewer").max;
  $("#viewer").value = state.viewer + 1;
  showTime(0);
  setPlaying(true);
};
numberField(
  $("#within"),
  { min: data.timed ? 0.1 : 1, max: Math.ceil(Math.max(END, data.within) / TIME_PER_UNIT) },
  () => data.within / TIME_PER_UNIT,
  (number) => {
    data.within = Math.round(TIME_PER_UNIT * number);
    announce("regions", "settled");
  },
);
$("#scale").style.background = `linear-gradient(90deg,${data.heatColours.map(cssColour)})`;
$("#large").onchange = ({ target }) => $("#pictures").classList.toggle("large", target.checked);

// In a frame, following a link would load the notebook or drop the frame's own address.
for (const link of parent === window ? [] : document.querySelectorAll("a[href^='#']")) {
  link.onclick = (event) => {
    event.preventDefault();
    $(link.getAttribute("href")).focus({ preventScroll: true });
    $(link.getAttribute("href")).scrollIntoView();
  };
}
addEventListener("beforeprint", () => {
  stopEditing();
  $("#others").open = true;
});

on("view", drawViewControls);
announce("view");
settle();
