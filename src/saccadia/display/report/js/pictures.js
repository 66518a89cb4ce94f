// A picture for each panel, and what each view lays over it.

const NAME_END = 12;

function buildPicture(panel) {
  const { name, letter, width, height, screenHeight, tiles } = panel.version;
  const images = tiles.map(({ top, url }, screen) =>
    html("img", {
      src: url,
      alt: tiles.length > 1 ? `${name}, screen ${screen + 1}` : name,
      style: `top:${percent(top / height)};height:calc(${percent(screenHeight / height)} + 1px)`,
      onload: () => state.view === "replay" && drawReplay(panel),
    }),
  );
  const folds = tiles.slice(1).map((_, fold) => {
    const style = `top:${percent(((fold + 1) * screenHeight) / height)}`;
    return html("div", { class: "fold", style }, html("span", {}, `Screen ${fold + 2}`));
  });
  const [map, fovea] = ["map", "fovea"].map((kind) => html("canvas", { class: kind }));
  const [marks, regions] = ["marks", "regions"].map((kind) => html("div", { class: kind }));
  const layers = [...images, map, fovea, ...folds, regions, marks];
  const stage = html(
    "div",
    { class: "stage", style: `aspect-ratio:${width}/${height}` },
    ...layers,
  );
  const scrolling = { class: "scroller long", tabindex: 0, role: "group", "aria-label": name };
  const scroller = html("div", tiles.length > 1 ? scrolling : { class: "scroller" }, stage);
  const [lead, notes] = ["opening", "notes"].map((kind) => html("div", { class: kind }));
  const source = html("span", { class: "source" }, panel.recorded ? "Recorded" : "Predicted");
  const count = new Set(panel.looks.people).size;
  const group = panel.source === "people" ? "eyes tracked" : panel.source;
  const who = panel.recorded
    ? `${count.toLocaleString("en")} ${count === 1 ? "person" : "people"}, ${group}`
    : `${counted(count, "simulated viewer")}, model ${panel.source}`;
  const viewers = html("small", {}, tiles.length > 1 ? `${who} · ${tiles.length} screens` : who);
  panel.parts = {
    images,
    map,
    fovea,
    marks,
    regions,
    stage,
    scroller,
    lead,
    notes,
    source,
    viewers,
  };

  const saving = { "aria-label": `Save ${name} as PNG`, onclick: () => savePicture(panel) };
  const caption = html(
    "figcaption",
    {},
    badgeOf(panel, letter),
    html("b", { title: name }, ...halves(name).map((half) => html("span", {}, half.join("")))),
    html("button", saving, "PNG"),
    html("span", { class: "who" }, source, viewers),
  );
  const style = `--shape:${width / screenHeight}`;
  return html("figure", { class: sourceOf(panel), style }, caption, lead, scroller, notes);
}

// Versions often differ only at the end of a long name, so the middle gives way.
const halves = (name) => [[...name].slice(0, -NAME_END), [...name].slice(-NAME_END)];

function badgeOf(panel, text = labelOf(panel)) {
  const kind = panel.recorded && bothSources ? "badge hollow" : "badge";
  return html("span", { class: kind, style: colourOf(panel) }, text);
}

const colourOf = (panel) => `--own:var(--version-${versions.indexOf(panel.version) % 4})`;

function drawMaps() {
  const densities = panels.map((panel) => densityOf(panel, state.time));
  const highest = largest(densities.map(({ values }) => largest(values))) || 1;
  const peak = state.view === "heat" ? highest : REVEALED_AT;
  panels.forEach((panel, n) => paint(panel.parts.map, densities[n], peak, COLOURS[state.view]));
}

function drawOrder(panel) {
  const { version, parts } = panel;
  panel.noticed ??= labelled(
    version,
    version.tiles.flatMap((_, screen) => noticedOn(panel, screen)),
  );
  const reached = panel.noticed.filter(({ times }) => times[0] <= state.time);
  const marks = reached.map((place) => {
    const style = placed(version, place.x, place.y);
    return html("span", { class: "mark spot", style }, `${panel.noticed.indexOf(place) + 1}`);
  });
  parts.marks.replaceChildren(trail(version, reached), ...marks);
  const items = panel.noticed.map((place) => {
    const seen = `: ${seenBy(panel, place, state.time)} of viewers by ${clock()}`;
    return html("li", {}, html("b", {}, place.label), seen);
  });
  parts.notes.replaceChildren(html("ol", {}, ...items));
}

// Scrolls a long page when the viewing moves to another screen, and otherwise leaves it be.
function follow(panel, screen) {
  const { version, parts } = panel;
  if (panel.followed === screen) return;
  panel.followed = screen;
  parts.scroller.scrollTop =
    (version.tiles[screen].top / version.height) * parts.stage.offsetHeight;
}

function followMedianViewer(panel) {
  follow(
    panel,
    panel.looks.arrivals.findLastIndex((time, screen) => !screen || time <= state.time),
  );
}

function drawPictures() {
  if ($("#pictures").dataset.view !== state.view) {
    $("#pictures").dataset.view = state.view;
    for (const panel of panels) {
      panel.parts.marks.replaceChildren();
      panel.parts.notes.replaceChildren();
      panel.replayed = panel.followed = null;
    }
  }
  if (state.view in COLOURS) drawMaps();
  if (state.view === "order") panels.forEach(drawOrder);
  if (state.view === "replay") panels.forEach(drawReplay);
}

$("#pictures").append(...panels.map(buildPicture));
on("view", drawPictures);
on("time", () => state.view !== "replay" && panels.forEach(followMedianViewer));
on("settled", () => {
  for (const panel of panels) panel.noticed = null;
  if (state.view === "order") drawPictures();
});
