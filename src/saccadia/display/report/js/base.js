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

const panels = data.panels.map(({ version, source, recorded, viewers, columns }) => {
  const looks = { viewers };
  for (const [name, base64] of Object.entries(columns)) looks[name] = decodeNumbers(base64);
  return { version: versions[version], source, recorded, looks };
});

const endOf = ({ looks }) => largest(looks.onset.map((onset, look) => onset + looks.length[look]));
const END = Math.ceil(largest(panels.map(endOf)));

const state = {
  view: "heat", // or reveal, order, replay, plain
  time: END,
  viewer: 0,
  tool: null, // or box, outline
  selected: null, // a region's name
  unsaved: false,
};

// Parts redraw when a topic changes: "view" (what the pictures show) or "regions".
const topics = new EventTarget();
const on = (topic, redraw) => topics.addEventListener(topic, redraw);
const announce = (topic) => topics.dispatchEvent(new Event(topic));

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

// The style that puts an element at a point of an image, however large the image is shown.
const placed = (version, x, y) =>
  `left:${percent(x / version.width)};top:${percent(y / version.height)}`;

function boundsOf(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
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
