// Regions on the pictures: their outlines, labels and handles.

const IS_TOUCH = matchMedia("(pointer: coarse)").matches;
const SMALL_PX = IS_TOUCH ? 56 : 36; // a region thinner than this has its handles outside it
const HANDLE_OFFSET_PX = IS_TOUCH ? 20 : 12;

let outline = null; // the unfinished one: { panel, points }

// Image pixels to one pixel of the window.
const zoomOf = ({ version, parts }) => version.width / (parts.stage.offsetWidth || 1);

// What picks and moves a region.
function areaButton({ version }, { name, points }, isSmall, share) {
  const [left, top, right, bottom] = boundsOf(points);
  const [width, height] = [right - left, bottom - top];
  const corners = points.map(([x, y]) => [(x - left) / width, (y - top) / height].map(percent));
  const style = [
    placed(version, left + width / 2, top + height / 2),
    `width:${percent(width / version.width)};height:${percent(height / version.height)}`,
    isSmall || isBox(points) ? "" : `clip-path:polygon(${corners.map((xy) => xy.join(" "))})`,
  ];
  return html("button", {
    class: isSmall ? "area small" : "area",
    style: style.join(";"),
    title: name,
    "data-key": name,
    "data-region": name,
    "aria-label": `${name}, ${share}`,
    "aria-pressed": name === state.selected,
  });
}

function handles({ version }, { name, points }, isSmall) {
  const [left, top, right, bottom] = boundsOf(points);
  const along = (place, middle, side) => {
    const offset = isSmall ? Math.sign(place - middle) * HANDLE_OFFSET_PX : 0;
    return `clamp(3px, ${percent(place / side)} + ${offset}px, 100% - 3px)`;
  };
  return cornersOf(points).map(([x, y], corner) => {
    const across = along(x, (left + right) / 2, version.width);
    return html("button", {
      class: "handle",
      style: `left:${across};top:${along(y, (top + bottom) / 2, version.height)}`,
      "data-key": `${corner}\n${name}`,
      "data-region": name,
      "data-corner": corner,
      "aria-label": `Corner ${corner + 1} of ${name}`,
    });
  });
}

function drawRegions(panel) {
  const { version, parts } = panel;
  const [shapes, buttons, labels, zoom] = [[], [], [], zoomOf(panel)];
  const trace = (tag, points, mood) =>
    shapes.push(...["edge", "line"].map((kind) => svg(tag, { class: kind + mood, points })));
  // Small regions come last, so that they can be picked out of large ones.
  const regions = version.regions.toSorted((a, b) => areaOf(b) - areaOf(a));
  for (const region of regions) {
    const { name, points } = region;
    const [left, top, right, bottom] = boundsOf(points);
    const isSmall = Math.min(right - left, bottom - top) < SMALL_PX * zoom;
    const mood = name === state.selected ? " chosen" : "";
    const share = amount("share", estimatesOf(panel, name).share.value);
    const words = [html("span", {}, name), html("b", {}, share)];
    trace("polygon", points, mood);
    labels.push(html("span", { class: `label${mood}`, "aria-hidden": true }, ...words));
    buttons.push(areaButton(panel, region, isSmall, share));
    if (mood) buttons.push(...handles(panel, region, isSmall));
  }
  if (outline?.panel === panel) {
    trace("polyline", outline.points, " chosen");
    const dotAt = ([x, y]) => html("span", { class: "handle", style: placed(version, x, y) });
    buttons.push(...outline.points.map(dotAt));
  }
  rebuild(parts.regions, [overlay(version, ...shapes), ...labels, ...buttons]);
  placeLabels(panel, regions, labels);
}

// Each label takes the first corner of its region that is on the picture and not yet taken.
function placeLabels(panel, regions, labels) {
  const [{ version }, zoom] = [panel, zoomOf(panel)];
  const sizes = labels.map((label) => [zoom * label.offsetWidth, zoom * label.offsetHeight]);
  const taken = [];
  regions.forEach(({ points }, index) => {
    const [[left, top, right, bottom], [width, height]] = [boundsOf(points), sizes[index]];
    const places = [top - height, bottom, top, bottom - height]
      .filter((y) => y >= 0 && y + height <= version.height)
      .flatMap((y) => [left, right - width].map((x) => [clamp(x, 0, version.width - width), y]));
    const isFree = ([x, y]) =>
      taken.every(
        (box) => x >= box[2] || x + width <= box[0] || y >= box[3] || y + height <= box[1],
      );
    const [x, y] = places.find(isFree) ?? places[0] ?? [Math.max(left, 0), 0];
    taken.push([x, y, x + width, y + height]);
    // A label above its region hangs by its foot, so that it stays clear on a smaller printed page.
    const lift = y < top ? 1 : 0;
    labels[index].style = `${placed(version, x, y + lift * height)};translate:0 ${percent(-lift)}`;
  });
}

const selectedArea = ({ parts }) => $("[aria-pressed=true]", parts.regions);

// Scrolls each long page, but not the window, to the selected region.
function showSelected(except) {
  for (const panel of panels) {
    const [area, { scroller }] = [selectedArea(panel), panel.parts];
    if (!area || panel === except) continue;
    const distance = Math.abs(area.offsetTop - scroller.scrollTop - scroller.clientHeight / 2);
    if (distance > 0.45 * scroller.clientHeight) {
      scroller.scrollTop = area.offsetTop - scroller.clientHeight / 2;
    }
  }
}

function focusOn(element) {
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block: "nearest" });
}

function focusSelected(panel = panels.find(({ version }) => version === homeOfSelected())) {
  showSelected();
  focusOn(selectedArea(panel));
}

on("regions", () => panels.forEach(drawRegions));
for (const panel of panels) new ResizeObserver(() => drawRegions(panel)).observe(panel.parts.stage);
