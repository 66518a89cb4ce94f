// Regions on the pictures: their outlines, labels and handles.

let outline = null; // the unfinished one: { panel, points }

function areaOf({ points }) {
  const [left, top, right, bottom] = boundsOf(points);
  return (right - left) * (bottom - top);
}

function drawRegions(panel) {
  const { version, parts } = panel;
  const [shapes, areas, labels, handles] = [[], [], [], []];
  const trace = (tag, points, mood) =>
    shapes.push(...["edge", "line"].map((kind) => svg(tag, { class: kind + mood, points })));
  const handleAt = ([x, y], corner) =>
    html("span", { class: "handle", "data-corner": corner, style: placed(version, x, y) });
  // Small regions come last, so that they can be picked out of large ones.
  const regions = [...version.regions].sort((a, b) => areaOf(b) - areaOf(a));
  for (const { name, points } of regions) {
    const chosen = name === state.selected;
    const mood = chosen ? " chosen" : "";
    const share = amount("share", estimatesOf(panel, name).share.value);
    const corners = points.map(
      ([x, y]) => `${percent(x / version.width)} ${percent(y / version.height)}`,
    );
    const named = { "data-key": name, "aria-label": `${name}, ${share}`, "aria-pressed": chosen };
    const words = [html("span", {}, name), html("b", {}, share)];
    trace("polygon", points, mood);
    areas.push(html("button", { class: "area", style: `clip-path:polygon(${corners})`, ...named }));
    labels.push(html("span", { class: `label${mood}`, "aria-hidden": true }, ...words));
    if (chosen) handles.push(...points.map(handleAt));
  }
  if (outline?.panel === panel) {
    trace("polyline", outline.points, " chosen");
    handles.push(...outline.points.map(handleAt));
  }
  rebuild(parts.regions, [overlay(version, ...shapes), ...areas, ...labels, ...handles]);
  placeLabels(panel, regions, labels);
}

// Each label takes the first corner of its region that is on the picture and not yet taken.
function placeLabels({ version, parts }, regions, labels) {
  const scale = version.width / (parts.stage.offsetWidth || 1);
  const sizes = labels.map((label) => [scale * label.offsetWidth, scale * label.offsetHeight]);
  const taken = [];
  regions.forEach(({ points }, index) => {
    const [[left, top, right, bottom], [width, height]] = [boundsOf(points), sizes[index]];
    const places = [top - height, top, bottom, bottom - height]
      .filter((y) => y >= 0 && y + height <= version.height)
      .flatMap((y) => [left, right - width].map((x) => [clamp(x, 0, version.width - width), y]));
    const isFree = ([x, y]) =>
      taken.every(
        (box) => x >= box[2] || x + width <= box[0] || y >= box[3] || y + height <= box[1],
      );
    const [x, y] = places.find(isFree) ?? places[0] ?? [Math.max(left, 0), 0];
    taken.push([x, y, x + width, y + height]);
    labels[index].style = placed(version, x, y);
  });
}

on("regions", () => panels.forEach(drawRegions));
for (const panel of panels) new ResizeObserver(() => drawRegions(panel)).observe(panel.parts.stage);
