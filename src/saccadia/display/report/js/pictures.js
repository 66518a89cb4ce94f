// A picture for each panel, and what each view lays over it.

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
  const notes = html("div", { class: "notes" });
  panel.parts = { images, map, fovea, marks, regions, stage, scroller, notes };

  const kind = panel.recorded ? "recorded viewer" : "simulated viewer";
  const pace = panel.recorded ? "" : ", one at a time";
  const screens = tiles.length > 1 ? ` · ${tiles.length} screens${pace}` : "";
  const caption = html(
    "figcaption",
    {},
    badgeOf(panel, letter),
    html("b", {}, name),
    html("small", {}, counted(panel.looks.viewers.length, kind) + screens),
    html(
      "button",
      {
        "data-views": "heat reveal",
        "aria-label": `Save ${name} as PNG`,
        onclick: () => savePicture(panel),
      },
      "PNG",
    ),
  );
  return html("figure", { style: `--shape:${width / screenHeight}` }, caption, scroller, notes);
}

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
  panel.spots ??= spotsOf(panel);
  const spots = panel.spots.filter((spot) => spot.time <= state.time);
  const marks = spots.map(({ x, y }, rank) =>
    html("span", { class: "mark spot", style: placed(version, x, y) }, `${rank + 1}`),
  );
  parts.marks.replaceChildren(trail(version, spots), ...marks);
  const items = spots.map(({ x, y, seen, time }) => {
    const names = version.regions.filter(({ points }) => contains(points, x, y)).map((r) => r.name);
    const name = html("b", {}, names.join(", ") || whereIs(version, x, y));
    return html("li", {}, name, ` at ${moment(time)}, by ${amount("seen", seen)} of viewers`);
  });
  parts.notes.replaceChildren(html("ol", {}, ...items));
}

function whereIs({ width, screenHeight, tiles }, x, y) {
  const row = ["Top", "Middle", "Bottom"][Math.floor((3 * (y % screenHeight)) / screenHeight)];
  const column = ["left", "centre", "right"][Math.floor((3 * x) / width)];
  const place = `${row} ${column}`.replace("Middle centre", "Centre");
  return `${place}${tiles.length > 1 ? ` of screen ${Math.floor(y / screenHeight) + 1}` : ""}`;
}

function drawPictures() {
  if ($("#pictures").dataset.view !== state.view) {
    $("#pictures").dataset.view = state.view;
    for (const panel of panels) {
      panel.parts.marks.replaceChildren();
      panel.parts.notes.replaceChildren();
      panel.replayed = null;
    }
  }
  if (state.view in COLOURS) drawMaps();
  if (state.view === "order") panels.forEach(drawOrder);
  if (state.view === "replay") panels.forEach(drawReplay);
}

$("#pictures").append(...panels.map(buildPicture));
on("view", drawPictures);
on("regions", () => state.view === "order" && drawPictures());
