// Adding, moving and reshaping regions by keyboard.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
// The shapes that the tools add, in fifths of a screen.
const SHAPES = {
  box: boxPoints(2, 2, 3, 3),
  outline: [
    [2.5, 2],
    [3, 3],
    [2, 3],
  ],
};

let stepBeforeKey = 0; // a key that is held down is one action

// There is no dragging, so a shape appears on the part of the page that shows, for keys to move.
function addShape(tool) {
  const panel = panels.find(({ version }) => version === state.selectedOn);
  const { version, parts } = panel;
  const [width, height] = [version.width, version.screenHeight].map((side) => Math.ceil(side / 5));
  const top = Math.round(parts.scroller.scrollTop * zoomOf(panel));
  addRegion(
    version,
    SHAPES[tool].map(([x, y]) => [x * width, top + y * height]),
  );
  useTool(null);
  commit();
  focusSelected(panel);
}

// Moves the right and bottom edges of any shape, and the corners between them in proportion.
function stretched({ width, height }, points, right, down) {
  const [left, top, far, bottom] = boundsOf(points);
  const across = Math.max(Math.min(far + right, width) - left, 1);
  const high = Math.max(Math.min(bottom + down, height) - top, 1);
  return points.map(([x, y]) => [
    left + ((x - left) * across) / (far - left || 1),
    top + ((y - top) * high) / (bottom - top || 1),
  ]);
}

function withCornerAfter(points, corner) {
  const corners = cornersOf(points);
  const [[x, y], [nextX, nextY]] = [corners[corner], corners[(corner + 1) % corners.length]];
  return corners.toSpliced(corner + 1, 0, [(x + nextX) / 2, (y + nextY) / 2]);
}

const withoutCorner = (points, corner) =>
  points.length > 3 ? cornersOf(points).toSpliced(corner, 1) : points;

// The change that a key makes to the selected region, or to its `corner` if one has the focus.
function actionOf({ key, shiftKey }, version, corner) {
  const deletes = key === "Delete" || key === "Backspace";
  const [right, down] = (ARROWS[key] ?? []).map((way) => way * Math.ceil(version.width / 200));
  if (corner === undefined) {
    if (deletes) return () => removeRegion(state.selected, shiftKey ? [version] : versions);
    const stretch = (each, points, scale) => stretched(each, points, scale * right, scale * down);
    if (key in ARROWS && shiftKey) return () => reshapeSelected(version, stretch);
    if (key in ARROWS) return () => moveSelected(version, right, down);
  } else {
    const change = deletes ? withoutCorner : key === "+" && withCornerAfter;
    if (change) return () => reshapeCorners(version, (_, points) => change(points, +corner));
    if (key in ARROWS) return () => moveCorner(version, +corner, right, down);
  }
}

function type(panel, event) {
  const { region, corner } = event.target.dataset;
  if (region === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  const picks = event.key === "Enter" || event.key === " ";
  const action = actionOf(event, panel.version, corner);
  if (!picks && !action) return;
  event.preventDefault();
  if (picks && region === state.selected) return offerName();
  selectRegion(region, panel.version);
  if (!event.repeat) stepBeforeKey = now;
  action?.();
  commit(Math.min(stepBeforeKey, now));
  showSelected(panel);
  const focused = $(":focus", panel.parts.regions) ?? selectedArea(panel);
  const added = event.key === "+" && focused.nextElementSibling;
  focusOn(added || focused || $("#undo"));
}

for (const panel of panels) {
  panel.parts.stage.addEventListener("keydown", (event) => type(panel, event));
}
