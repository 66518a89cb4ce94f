// Drawing, moving and reshaping regions by mouse or touch.

const SMALLEST_DRAG_PX = 4;
const CLOSING_PX = IS_TOUCH ? 12 : 5; // a click this near an outline's first corner closes it

let cancelDrag = null; // during a drag

function pointOf({ version, parts }, event) {
  const frame = parts.stage.getBoundingClientRect();
  return [
    Math.round(clamp((event.clientX - frame.left) / frame.width, 0, 1) * version.width),
    Math.round(clamp((event.clientY - frame.top) / frame.height, 0, 1) * version.height),
  ];
}

// Calls `move` with each new point, once the pointer has really moved. Resolves to whether the
// drag was made and finished.
function drag(panel, down, move) {
  const { stage } = panel.parts;
  let begun = false;
  stage.setPointerCapture(down.pointerId);
  stage.onpointermove = (event) => {
    begun ||=
      Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) >= SMALLEST_DRAG_PX;
    if (!begun) return;
    panel.grabbed = true;
    move(pointOf(panel, event));
    announce("regions");
  };
  return new Promise((done) => {
    const end = (isMade) => {
      stage.onpointermove = stage.onpointerup = stage.onpointercancel = cancelDrag = null;
      done(isMade);
    };
    stage.onpointerup = () => end(begun);
    stage.onpointercancel = cancelDrag = () => end(false);
  });
}

function useTool(tool) {
  state.tool = tool;
  outline = null;
  announce("regions");
}

function finishDrawing({ version }, points) {
  addRegion(version, points);
  useTool(null);
  commit();
  showSelected();
  if (!IS_TOUCH) offerName();
}

async function drawBox(panel, down) {
  const from = pointOf(panel, down);
  const isDrawn = await drag(panel, down, (to) => {
    const box = boxBetween(from, to);
    outline = { panel, points: [...box, box[0]] };
  });
  if (isDrawn) finishDrawing(panel, outline.points.slice(0, 4));
  else if (outline) useTool(state.tool);
}

function extendOutline(panel, event) {
  if (outline?.panel !== panel) outline = { panel, points: [] };
  const [[x, y], { points }] = [pointOf(panel, event), outline];
  const isWithin = (point, reach) =>
    point && Math.hypot(point[0] - x, point[1] - y) <= reach * zoomOf(panel);
  const isRepeated = isWithin(points.at(-1), 1); // as by a double click
  if (isRepeated || (points.length > 2 && isWithin(points[0], CLOSING_PX))) return closeOutline();
  points.push([x, y]);
  announce("regions");
}

function closeOutline() {
  if (outline?.points.length > 2) finishDrawing(outline.panel, outline.points);
}

async function press(panel, event) {
  if (event.button || !event.isPrimary || state.tool === "outline") return;
  const { region, corner } = event.target.dataset;
  if (state.tool === "box" || (region === undefined && event.pointerType === "mouse")) {
    return drawBox(panel, event);
  }
  const scrolls = event.pointerType === "touch" && region !== state.selected;
  if (region === undefined || scrolls) return;
  const [{ version }, [x, y]] = [panel, pointOf(panel, event)];
  panel.grabbed = true;
  const dragged = drag(panel, event, (to) => {
    if (corner === undefined) moveSelected(version, to[0] - x, to[1] - y);
    else moveCorner(version, +corner, to[0] - x, to[1] - y);
  });
  selectRegion(region, version);
  if (!(await dragged)) restore(steps[now]);
  commit();
  showSelected(panel);
  selectedArea(panel)?.focus({ preventScroll: true });
}

function tap(panel, event) {
  if (state.tool === "outline") extendOutline(panel, event);
  else if (!panel.grabbed) selectRegion(event.target.dataset.region ?? null, panel.version);
}

for (const panel of panels) {
  const { stage } = panel.parts;
  stage.addEventListener("pointerdown", (event) => {
    panel.grabbed = false; // once it is true, the click that ends the drag selects nothing
    press(panel, event);
  });
  stage.addEventListener("click", (event) => tap(panel, event));
}
