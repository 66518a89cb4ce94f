// One viewer's scanpath up to a moment, and the screen as their eye resolves it.

const newCanvas = (width, height) => html("canvas", { width, height });

// The looks that a panel's chosen viewer has begun by now.
function looksSoFar({ looks }) {
  const who = state.viewer % looks.viewers.length;
  const begun = [];
  for (let look = looks.viewer.indexOf(who); looks.viewer[look] === who; look++) {
    if (looks.onset[look] > state.time) break;
    begun.push({ x: looks.x[look], y: looks.y[look], length: looks.length[look] });
  }
  return begun;
}

function pyramidOf(image, depth) {
  const levels = [];
  let [source, width, height] = [image, image.naturalWidth, image.naturalHeight];
  while (levels.length <= depth) {
    const level = newCanvas(width, height);
    level.getContext("2d").drawImage(source, 0, 0, width, height);
    levels.push(level);
    [source, width, height] = [level, Math.ceil(width / 2), Math.ceil(height / 2)];
  }
  return levels;
}

// From coarse to fine, each level shows through a hole around the gaze in the blur so far.
// The gaze is in fractions of the screen.
function foveate(target, levels, rings, across, down) {
  let blurred = levels.at(-1);
  for (let depth = rings.length - 1; depth >= 0; depth--) {
    const { width, height } = levels[depth];
    const canvas = depth ? newCanvas(width, height) : Object.assign(target, { width, height });
    const pen = canvas.getContext("2d");
    const [x, y, { reach, weights }] = [across * width, down * height, rings[depth]];
    const hole = pen.createRadialGradient(x, y, 0, x, y, reach / 2 ** depth);
    weights.forEach((weight, stop) =>
      hole.addColorStop(stop / (weights.length - 1), `rgba(0,0,0,${weight})`),
    );
    pen.drawImage(blurred, 0, 0, width, height);
    Object.assign(pen, { fillStyle: hole, globalCompositeOperation: "destination-out" });
    pen.fillRect(0, 0, width, height);
    pen.globalCompositeOperation = "destination-over";
    pen.drawImage(levels[depth], 0, 0);
    blurred = canvas;
  }
}

function drawReplay(panel) {
  const { version, parts } = panel;
  const { width, height, screenHeight, tiles, rings } = version;
  const begun = looksSoFar(panel);
  const gaze = begun.at(-1) ?? { x: width / 2, y: screenHeight / 2 };
  // The last two screens may overlap, so the page scrolls only when the gaze leaves the screen.
  const shows = (screen, y) => y >= tiles[screen].top && y < tiles[screen].top + screenHeight;
  const screen = begun.reduce(
    (now, { y }) => (shows(now, y) ? now : Math.floor(y / screenHeight)),
    0,
  );
  const [top, image] = [tiles[screen].top, parts.images[screen]];
  const key = `${state.viewer} ${begun.length}`;
  if (panel.replayed === key || !image.naturalWidth) return;
  panel.replayed = key;

  if (panel.pyramid?.screen !== screen) {
    panel.pyramid = { screen, levels: pyramidOf(image, rings.length) };
  }
  foveate(parts.fovea, panel.pyramid.levels, rings, gaze.x / width, (gaze.y - top) / screenHeight);
  parts.fovea.style = `top:${percent(top / height)};height:${percent(screenHeight / height)}`;
  follow(panel, screen);

  const marks = begun.map((look, index) => {
    const size = data.timed ? Math.sqrt(clamp(look.length / 250, 0.6, 3)) : 1;
    const style = `${placed(version, look.x, look.y)};--size:${size}`;
    return html("span", { class: look === gaze ? "mark now" : "mark", style }, `${index + 1}`);
  });
  parts.marks.replaceChildren(trail(version, begun), ...marks);
  const viewer = panel.looks.viewers[state.viewer % panel.looks.viewers.length];
  const place = tiles.length > 1 ? `, on screen ${screen + 1} of ${tiles.length}` : "";
  const who = `${panel.recorded ? "Person" : "Simulated viewer"} ${viewer}`;
  parts.notes.replaceChildren(`${who}: ${counted(begun.length, "fixation")} so far${place}`);
}

// A drawing in an image's own coordinates.
const overlay = ({ width, height }, ...shapes) =>
  svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": true },
    ...shapes,
  );

function trail(version, places) {
  const points = places.map(({ x, y }) => `${x},${y}`).join(" ");
  return overlay(
    version,
    ...["edge", "line"].map((kind) => svg("polyline", { class: kind, points })),
  );
}
