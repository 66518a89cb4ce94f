// The report's data, the state that its parts share, and small helpers.

const untouchedPage = document.documentElement.cloneNode(true);
const $ = (selector, within = document) => within.querySelector(selector);
const data = JSON.parse($("#data").textContent);
const versions = data.versions;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function decodeNumbers(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Float64Array(bytes.buffer);
}

// How long each look's screen had been in view, as Looks.delays, and when the median viewer
// arrives at each screen.
function screenTimes({ viewers, viewer, y, onset }, { screenHeight, tiles }) {
  const screenOf = (look) => Math.floor(y[look] / screenHeight);
  const arrivals = viewers.map(() => tiles.map((_, screen) => (screen ? Infinity : 0)));
  viewer.forEach((who, look) => {
    for (let screen = screenOf(look); arrivals[who][screen] > onset[look] && screen; screen--) {
      arrivals[who][screen] = onset[look];
    }
  });
  const median = (values) => Float64Array.from(values).sort()[(values.length - 1) >> 1];
  return {
    delay: onset.map((time, look) => time - arrivals[viewer[look]][screenOf(look)]),
    arrivals: tiles.map((_, screen) => median(arrivals.map((times) => times[screen]))),
  };
}

const panels = data.panels.map(({ version, viewers, people, columns, ...rest }) => {
  const looks = { viewers, people };
  for (const [name, base64] of Object.entries(columns)) looks[name] = decodeNumbers(base64);
  looks.end = largest(looks.onset.map((onset, look) => onset + looks.length[look]));
  Object.assign(looks, screenTimes(looks, versions[version]));
  return { ...rest, version: versions[version], looks };
});

const END = Math.ceil(largest(panels.map(({ looks }) => looks.end)));

const state = {
  view: "heat", // or reveal, order, replay, plain
  time: END,
  viewer: 0,
  tool: null, // or box, outline
  selected: null, // a region's name
  selectedOn: versions[0], // the version on which it was picked
};

// Parts redraw when a topic changes: "view" (what the pictures show), "time", "regions" (also
// during a drag) or "settled" (the regions after an action).
const topics = new EventTarget();
const on = (topic, redraw) => topics.addEventListener(topic, redraw);
const announce = (...changed) => changed.forEach((topic) => topics.dispatchEvent(new Event(topic)));

// Children that are strings become text, never markup.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Replaces an element's children, and returns the focus to the child with the same `data-key`.
function rebuild(element, children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...children);
  const keyed = key ? [...element.querySelectorAll("[data-key]")] : [];
  keyed.find((child) => child.dataset.key === key)?.focus({ preventScroll: true });
}

const percent = (fraction) => `${100 * fraction}%`;

const cssColour = ([red, green, blue, alpha]) => `rgba(${red},${green},${blue},${alpha / 255})`;

// The style that puts an element at a point of an image, however large the image is shown.
const placed = (version, x, y) =>
  `left:${percent(x / version.width)};top:${percent(y / version.height)}`;

function boundsOf(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

function areaOf({ points }) {
  const [left, top, right, bottom] = boundsOf(points);
  return (right - left) * (bottom - top);
}

const boxPoints = (left, top, right, bottom) => [
  [left, top],
  [right, top],
  [right, bottom],
  [left, bottom],
];

// Whether each edge is level or upright, so that four points make a rectangle.
const isBox = (points) =>
  points.length === 4 &&
  points.every(([x, y], corner) => {
    const [nextX, nextY] = points[(corner + 1) % 4];
    return x === nextX || y === nextY;
  });
