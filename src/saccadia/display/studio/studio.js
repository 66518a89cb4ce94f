// The page around the report. The server holds the versions; this sends changes and shows them.

import { droppedFiles, pickedFiles } from "./dropping.js";

const $ = (selector, within = document) => within.querySelector(selector);
const choices = $("#choices");
let state = { versions: [] };
let shownEdition = null;
let replacing = null; // the version whose place the picked files take
let queue = Promise.resolve();
let waiting = 0;

async function ask(path, options) {
  const reply = await fetch(path, options).catch(() => {
    throw new Error("Saccadia does not answer. Start `saccadia serve` again, and open its address");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

function formOf(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) form.append(name, value);
  return form;
}

function complain(message) {
  $("#error").hidden = !message;
  $("#error span").textContent = message && `That did not work: ${message.replace(/\.$/, "")}.`;
}

// Requests go one after another, so that an edit of regions arrives before the next version.
const inTurn = (task) => (queue = queue.then(task).catch(({ message }) => complain(message)));

function change(path, body) {
  if (!waiting++) setTimeout(watch, 150);
  showProgress({ doing: "Sending" });
  return inTurn(async () => {
    complain("");
    try {
      state = await ask(path, { method: "POST", body });
    } finally {
      waiting--;
      show();
    }
    return true;
  });
}

async function watch() {
  const { progress } = await ask("state").catch(() => ({}));
  if (!waiting) return;
  if (progress) showProgress(progress);
  setTimeout(watch, 150);
}

async function refresh() {
  state = await ask("state");
  show();
  if (state.progress) setTimeout(() => inTurn(refresh), 300);
}

function showProgress(progress) {
  $("#working").hidden = !progress;
  $("main").inert = Boolean(progress);
  $("#working span").textContent = progress ? `${progress.doing}…` : "";
  if (progress?.fraction) $("progress").value = progress.fraction;
  else $("progress").removeAttribute("value");
}

function show() {
  const { versions, screen, edition } = state;
  showProgress(waiting ? { doing: "Sending" } : state.progress);
  document.body.classList.toggle("empty", !versions.length);
  if (!waiting) {
    choices.screen.value = state.choices.screen;
    choices.width.value = state.choices.width;
    choices.online.checked = state.choices.online;
  }
  const isGuessed = versions.length && state.choices.screen === "auto";
  choices.screen.options[0].text = isGuessed ? `Automatic: ${screen}` : "Automatic";
  choices.width.placeholder = screen === "paper" ? "21cm" : "300px";
  if (edition === shownEdition) return;
  shownEdition = edition;
  $("#versions").replaceChildren(...versions.map(chipOf));
  showFaults(versions.flatMap(({ faults }) => faults));
  $("main").replaceChildren(...(versions.length ? [reportFrame(edition)] : []));
  if (versions.length) setControlsOpen(false);
}

function showFaults(faults) {
  const item = (fault) => Object.assign(document.createElement("li"), { textContent: `${fault}.` });
  $("#faults ul").replaceChildren(...faults.map(item));
  $("#online").hidden = !state.choices.online && !state.versions.some((each) => each.isWithheld);
  $("#faults").hidden = !faults.length && $("#online").hidden;
}

function chipOf({ name, layout, isAddress }, index) {
  const chip = $("#version").content.firstElementChild.cloneNode(true);
  Object.assign(chip, { title: `${name} is ${layout}` }).dataset.name = name;
  $("b", chip).textContent = String.fromCharCode(65 + index);
  $("span", chip).textContent = name;
  $("[data-does=reload]", chip).hidden = !isAddress;
  for (const button of chip.querySelectorAll("button")) {
    const { does } = button.dataset;
    button.ariaLabel = `${does[0].toUpperCase()}${does.slice(1)} ${name}`;
    button.onclick = () => (does === "replace" ? pick("#files", name) : change(does, formOf({ name })));
  }
  return chip;
}

// A new frame each time, since changing its address would add a step to the browser's history.
function reportFrame(edition) {
  const frame = Object.assign(document.createElement("iframe"), { title: "Attention report" });
  frame.src = `report?edition=${edition}#embedded`;
  frame.onload = () => takeDrops(frame.contentDocument);
  return frame;
}

addEventListener("message", ({ data, origin, source }) => {
  const isOurs = origin === location.origin && source === $("iframe")?.contentWindow;
  if (!isOurs || data.saccadia !== "regions") return;
  const [body, headers] = [JSON.stringify(data.regions), { "Content-Type": "application/json" }];
  const path = `regions/${shownEdition}`;
  inTurn(() => ask(path, { method: "POST", body, headers }));
});

function send(files, replaced) {
  const bytes = files.reduce((total, [, file]) => total + file.size, 0);
  if (bytes > state.mostBytes || files.length > state.mostFiles)
    return complain(`a drop is limited to ${state.mostBytes / 1e6} MB and ${state.mostFiles} files`);
  const form = formOf({ replacing: replaced });
  for (const [path, file] of files) form.append("files", file, path);
  change("drop", form);
}

function pick(input, replaced = null) {
  replacing = replaced;
  $(input).click();
}

// Files, or an address, dropped or pasted anywhere. On a version's chip, they replace it.
function takeDrops(page) {
  const chipAt = ({ target }) => target.closest?.("#versions li");
  const isDesign = ({ dataTransfer: { types } }) =>
    types.includes("Files") || types.includes("text/uri-list");
  function highlight(event) {
    document.body.classList.toggle("over", Boolean(event) && !chipAt(event));
    for (const chip of $("#versions").children)
      chip.classList.toggle("over", Boolean(event) && chip === chipAt(event));
  }
  page.addEventListener("dragstart", (event) => event.target.matches?.("img, a") && event.preventDefault());
  page.addEventListener("dragover", (event) => {
    if (!isDesign(event)) return;
    event.preventDefault();
    highlight(event);
  });
  page.addEventListener("dragleave", () => highlight(null));
  page.addEventListener("drop", async (event) => {
    if (!isDesign(event)) return;
    event.preventDefault();
    highlight(null);
    const [transfer, name] = [event.dataTransfer, chipAt(event)?.dataset.name];
    if (transfer.files.length) send(await droppedFiles(transfer), name);
    else change("visit", formOf({ address: transfer.getData("URL"), replacing: name }));
  });
  page.addEventListener("paste", ({ clipboardData, target }) => {
    const text = clipboardData.getData("text/plain").trim();
    if (clipboardData.files.length) send(pickedFiles(clipboardData.files));
    else if (!target.matches?.("input") && /^https?:\/\/\S+$/i.test(text))
      change("visit", formOf({ address: text }));
  });
}

const setControlsOpen = (open) => ($("#more").ariaExpanded = open);
$("#more").onclick = () => setControlsOpen($("#more").ariaExpanded !== "true");
$("#pick").onclick = () => pick("#files");
$("#pick-folder").onclick = () => pick("#folder");
for (const input of [$("#files"), $("#folder")]) {
  input.onchange = () => {
    if (input.files.length) send(pickedFiles(input.files), replacing);
    input.value = "";
  };
}
$("#visit").onsubmit = async (event) => {
  event.preventDefault();
  if ((await change("visit", new FormData(event.target))) === true) event.target.reset();
};
choices.onsubmit = (event) => {
  event.preventDefault();
  if (!waiting && choices.width.value !== state.choices.width) choices.width.onchange();
};
for (const field of choices.elements) {
  field.onchange = () => {
    // A width in pixels means nothing on paper, nor one in centimetres on a screen.
    const isMisfit = (choices.screen.value === "paper") === /px$/i.test(choices.width.value);
    if (field === choices.screen && field.value !== "auto" && isMisfit) choices.width.value = "";
    change("choose", new FormData(choices));
  };
}
$("#error button").onclick = () => complain("");
takeDrops(document);
inTurn(refresh);
