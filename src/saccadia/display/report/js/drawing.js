// Drawing, moving and reshaping regions by mouse, touch or keyboard.

const SMALLEST_DRAG_PX = 6;
const CLOSING_PX = 14; // a click this near an outline's first corner closes it
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function pointOf({ version, parts }, event) {
  const frame = parts.stage.getBoundingClientRect();
  return [
    Math.round(clamp((event.clientX - frame.left) / frame.width, 0, 1) * version.width),
    Math.round(clamp((event.clientY - frame.top) / frame.height, 0, 1) * version.height),
  ];
}

// Calls `move` with each new point, once the pointer has really moved, until it is let go.
function drag(panel, down, move) {
  const { stage } = panel.parts;
  let begun = false;
  stage.setPointerCapture(down.pointerId);
  stage.onpointermove = (event) => {
    begun ||=
      Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) >= SMALLEST_DRAG_PX;
    if (begun) move(pointOf(panel, event));
  };
  return new Promise((done) => {
    stage.onpointerup = stage.onpointercancel = () => {
      stage.onpointermove = null;
      done(begun);
    };
  });
}

function moved({ width, height }, points, right, down) {
  const [left, top, far, bottom] = boundsOf(points);
  const dx = clamp(right, Math.min(-left, 0), Math.max(width - far, 0));
  const dy = clamp(down, Math.min(-top, 0), Math.max(height - bottom, 0));
  return points.map(([x, y]) => [x + dx, y + dy]);
}

function boxBetween([x1, y1], [x2, y2]) {
  const [left, top] = [Math.min(x1, x2), Math.min(y1, y2)];
  return boxPoints(left, top, Math.max(x1, x2, left + 1), Math.max(y1, y2, top + 1));
}

const withCorner = (points, corner, point) =>
  isBox(points)
    ? boxBetween(points[(corner + 2) % 4], point)
    : points.map((old, index) => (index === corner ? point : old));

const change = (version, points) => reshapeSelected(version, points, $("#together").checked);

function useTool(tool) {
  state.tool = tool;
  outline = null;
  announce("regions");
}

function finishDrawing(byMouse) {
  useTool(null);
  if (!byMouse) return;
  $("#name").focus({ preventScroll: true });
  $("#name").select();
}

async function drawBox(panel, down) {
  const from = pointOf(panel, down);
  const drawn = await drag(panel, down, (to) => {
    const box = boxBetween(from, to);
    outline = { panel, points: [...box, box[0]] };
    panel.grabbed = true;
    drawRegions(panel);
  });
  if (!drawn || !outline) return;
  addRegion(panel.version, outline.points.slice(0, 4));
  finishDrawing(down.pointerType === "mouse");
}

function extendOutline(panel, event) {
  if (outline?.panel !== panel) outline = { panel, points: [] };
  const [x, y] = pointOf(panel, event);
  const reach = (CLOSING_PX * panel.version.width) / panel.parts.stage.offsetWidth;
  const isNear = (point) => point && Math.hypot(point[0] - x, point[1] - y) < reach;
  if (isNear(outline.points[0]) || isNear(outline.points.at(-1))) return closeOutline();
  outline.points.push([x, y]);
  announce("regions");
}

function closeOutline() {
  if (!outline || outline.points.length < 3) return;
  addRegion(outline.panel.version, outline.points);
  finishDrawing(matchMedia("(pointer: fine)").matches);
}

function press(panel, event) {
  if (event.button || state.tool === "outline") return;
  const { key, corner } = event.target.dataset;
  const isBlank = key === undefined && corner === undefined;
  if (state.tool === "box" || (isBlank && event.pointerType === "mouse"))
    return drawBox(panel, event);
  const scrolls = event.pointerType === "touch" && key !== state.selected;
  if (isBlank || (scrolls && corner === undefined)) return;
  selectRegion(key ?? state.selected);
  const { version, parts } = panel;
  const [{ points }, from] = [regionOf(version, state.selected), pointOf(panel, event)];
  drag(panel, event, (to) => {
    if (!regionOf(version, state.selected)) return; // Escape has let go of it
    const slid = () => moved(version, points, to[0] - from[0], to[1] - from[1]);
    change(version, corner === undefined ? slid() : withCorner(points, +corner, to));
  }).then(() => $("[aria-pressed=true]", parts.regions)?.focus({ preventScroll: true }));
  panel.grabbed = true;
}

function tap(panel, event) {
  if (state.tool === "outline") extendOutline(panel, event);
  else if (!panel.grabbed) selectRegion(event.target.dataset.key ?? null);
}

function type({ version }, event) {
  const name = event.target.dataset.key;
  if (event.key === "Enter" || event.key === " ") selectRegion(name);
  else if (event.key === "Delete" || event.key === "Backspace") removeRegion(name);
  else if (event.key in ARROWS) {
    const [dx, dy] = ARROWS[event.key].map((step) => step * Math.ceil(version.width / 200));
    const { points } = regionOf(version, name);
    const [left, top, right, bottom] = boundsOf(points);
    const grown = () => boxBetween([left, top], [right + dx, bottom + dy]);
    state.selected = name;
    change(version, event.shiftKey && isBox(points) ? grown() : moved(version, points, dx, dy));
  } else return;
  event.preventDefault();
}

for (const panel of panels) {
  const { stage } = panel.parts;
  stage.addEventListener("pointerdown", (event) => {
    panel.grabbed = false; // once it is true, the click that ends the drag selects nothing
    press(panel, event);
  });
  stage.addEventListener("click", (event) => tap(panel, event));
  stage.addEventListener("keydown", (event) => type(panel, event));
}
