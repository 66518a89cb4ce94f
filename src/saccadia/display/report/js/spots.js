// What is noticed first: the strongest spots of each screen, and when viewers reach them.

const SPOTS_PER_SCREEN = 5;
const SPOT_RADIUS_DEG = 2;
const LARGEST_NAMER = 1 / 3; // of a screen; a larger region says too little about a spot in it

// The strongest peaks of a panel's density on one screen.
function findSpots(panel, screen) {
  const { width, height, ppd, screenHeight } = panel.version;
  const { values, columns, rows } = densityOf(panel, END);
  const [from, to] = [screen, screen + 1].map(
    (edge) => columns * Math.min(Math.round((edge * screenHeight * rows) / height), rows),
  );
  const radius = Math.min(SPOT_RADIUS_DEG * ppd, width / 6);
  const floor = largest(values.subarray(from, to)) / 8;
  const isPeak = (cell) =>
    [-columns, -1, 1, columns].every((step) => !(values[cell + step] > values[cell]));
  const cells = Array.from({ length: to - from }, (_, index) => from + index);
  const peaks = cells.filter((cell) => values[cell] > floor && isPeak(cell));
  const most = SPOTS_PER_SCREEN * Math.min(height / screenHeight - screen, 1);
  const spots = [];
  for (const cell of peaks.sort((a, b) => values[b] - values[a])) {
    const x = (((cell % columns) + 0.5) * width) / columns;
    const y = ((Math.floor(cell / columns) + 0.5) * height) / rows;
    if (spots.some((spot) => Math.hypot(spot.x - x, spot.y - y) < 2 * radius)) continue;
    const angles = Array.from({ length: 16 }, (_, corner) => (corner * Math.PI) / 8);
    const points = angles.map((turn) => [x + radius * Math.cos(turn), y + radius * Math.sin(turn)]);
    if (spots.push({ x, y, points }) >= most) break;
  }
  return spots;
}

const spotsOf = (panel, screen) => once(panel, screen, () => findSpots(panel, screen));

const isSpecific = ({ width, screenHeight }, region) =>
  areaOf(region) < LARGEST_NAMER * width * screenHeight;

// The smallest of `regions` that holds a point and can lend it a name.
function regionAt(version, regions, { x, y }) {
  const names = (region) => contains(region.points, x, y) && isSpecific(version, region);
  return regions.filter(names).sort((a, b) => areaOf(a) - areaOf(b))[0];
}

// A screen's spots, each as the region that holds it if there is one, and its other regions.
function placesOn(panel, screen) {
  const { version } = panel;
  const spots = spotsOf(panel, screen).map((spot) => ({
    ...spot,
    ...regionAt(version, [...version.regions, ...version.suggestions], spot),
  }));
  const regions = version.regions.flatMap((region) => {
    const [left, top, right, bottom] = boundsOf(region.points);
    const [x, y] = [(left + right) / 2, (top + bottom) / 2];
    const isHere = Math.floor(y / version.screenHeight) === screen;
    return isHere && isSpecific(version, region) ? [{ ...region, x, y }] : [];
  });
  const byName = Map.groupBy([...spots, ...regions], (place) => place.name ?? place);
  return [...byName.values()].map(([strongest]) => strongest);
}

// The places of a screen that half of the viewers reach soonest. Those that half never reach come
// last, the most seen first.
function noticedOn(panel, screen) {
  const [{ looks }, key] = [panel, `first looks ${panels.indexOf(panel)}`];
  const places = placesOn(panel, screen).flatMap((place) => {
    const times = once(place.points, key, () =>
      firstLooks(looks, place.points).sort((a, b) => a - b),
    );
    const half = times[Math.ceil(looks.viewers.length / 2) - 1] ?? Infinity;
    return times.length ? [{ ...place, times, half }] : [];
  });
  places.sort((a, b) => a.half - b.half || b.times.length - a.times.length);
  return places.slice(0, SPOTS_PER_SCREEN);
}

// Gives each place a label of its own: its region's name, or else where it is.
function labelled(version, places) {
  const wheres = places.map((place) => place.name ?? whereIs(version, place));
  return places.map((place, rank) => {
    if (place.name !== undefined) return { ...place, label: place.name, phrase: place.name };
    const twin = wheres.slice(0, rank).lastIndexOf(wheres[rank]);
    const label = twin < 0 ? wheres[rank] : `${sideOf(places[twin], place)} ${twin + 1}`;
    return { ...place, label, phrase: `${twin < 0 ? "the" : "a spot"} ${label.toLowerCase()}` };
  });
}

function whereIs({ width, screenHeight }, { x, y }) {
  const row = ["Top", "Middle", "Bottom"][Math.floor((3 * (y % screenHeight)) / screenHeight)];
  const column = ["left", "centre", "right"][Math.floor((3 * x) / width)];
  const place = `${row} ${column}`.replace("Middle centre", "Centre");
  return y < screenHeight ? place : `${place} of screen ${Math.floor(y / screenHeight) + 1}`;
}

function sideOf(from, { x, y }) {
  if (Math.abs(x - from.x) > Math.abs(y - from.y)) return x < from.x ? "Left of" : "Right of";
  return y < from.y ? "Above" : "Below";
}

// The part of the viewers who have looked at a place by `time`.
const seenBy = ({ looks }, { times }, time) =>
  amount("seen", times.filter((first) => first <= time).length / looks.viewers.length);
