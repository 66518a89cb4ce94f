// The measures of a region. These repeat analysis/comparison/{estimates,attention}.py.

function contains(points, x, y) {
  let inside = false;
  for (let corner = 0; corner < points.length; corner++) {
    const from = points[corner];
    const to = points[(corner + 1) % points.length];
    if (from[1] <= y === to[1] <= y) continue;
    if (x < from[0] + ((y - from[1]) * (to[0] - from[0])) / (to[1] - from[1])) inside = !inside;
  }
  return inside;
}

function meanOf(values, step, most = Infinity) {
  const viewers = values.length;
  const value = sum(values) / viewers;
  if (viewers < 2) return { value, low: NaN, high: NaN, viewers };
  const variance = sum(values.map((each) => (each - value) ** 2)) / (viewers - 1);
  const student = data.tQuantiles[viewers - 2] * Math.sqrt(variance / viewers);
  const margin = Math.max(student, (step * data.z ** 2) / (viewers + data.z ** 2));
  return { value, low: Math.max(value - margin, 0), high: Math.min(value + margin, most), viewers };
}

function proportionOf(hits, viewers) {
  const square = data.z ** 2;
  const centre = (hits + square / 2) / (viewers + square);
  const spread = Math.sqrt((hits * (viewers - hits)) / viewers + square / 4);
  const margin = (data.z * spread) / (viewers + square);
  const [low, high] = [hits ? centre - margin : 0, hits < viewers ? centre + margin : 1];
  return { value: hits / viewers, low, high, viewers };
}

function widened({ value, low, high, viewers }, comparisons) {
  const stretch = roughT(0.025 / comparisons, viewers - 1) / roughT(0.025, viewers - 1);
  const [below, above] = [stretch * (value - low), stretch * (high - value)];
  return { value, low: Math.max(value - below, 0), high: value + above, viewers };
}

function roughT(tail, freedom) {
  const root = Math.sqrt(-2 * Math.log(tail));
  const z = root - (2.30753 + 0.27061 * root) / (1 + 0.99229 * root + 0.04481 * root * root);
  return Math.sqrt(freedom * Math.expm1((z * z) / (freedom - 0.5)));
}

const UNPAIRED = { correlation: 0, people: 0 };

// As analysis/groups.py, from two maps of each person's value.
function pairingOf(first, second) {
  const both = [...first.keys()].filter((person) => second.has(person));
  const people = both.length;
  const sides = [first, second].map((values) => both.map((person) => values.get(person)));
  const isFlat = (values) => values.every((value) => Math.abs(value - values[0]) < 1e-9);
  if (people < 2 || (people === 2 && first.size + second.size > 4) || sides.some(isFlat)) {
    return { correlation: 0, people };
  }
  const [ours, theirs] = sides.map((values) => {
    const mean = sum(values) / people;
    return values.map((value) => value - mean);
  });
  const dot = (a, b) => sum(a.map((value, index) => value * b[index]));
  const within = dot(ours, theirs) / Math.sqrt(dot(ours, ours) * dot(theirs, theirs));
  return { correlation: (within * people) / Math.sqrt(first.size * second.size), people };
}

function differenceOf(a, b, { correlation, people }) {
  const margin = (ours, theirs) =>
    Math.sqrt(Math.abs(ours ** 2 + theirs ** 2 - 2 * correlation * ours * theirs));
  const value = a.value - b.value;
  const low = value - margin(a.value - a.low, b.high - b.value);
  const high = value + margin(a.high - a.value, b.value - b.low);
  return { value, low, high, viewers: a.viewers + b.viewers - people };
}

// The indices of the looks that fall in a shape.
function looksInside({ x, y }, points) {
  const [left, top, right, bottom] = boundsOf(points);
  const inside = [];
  for (let look = 0; look < x.length; look++) {
    const isNear = y[look] >= top && y[look] < bottom && x[look] >= left && x[look] <= right;
    if (isNear && contains(points, x[look], y[look])) inside.push(look);
  }
  return inside;
}

// When each viewer who looks at a shape first does so.
function firstLooks(looks, points, inside = looksInside(looks, points)) {
  const isFirst = (look, index) => looks.viewer[look] !== looks.viewer[inside[index - 1]];
  return inside.filter(isFirst).map((look) => looks.onset[look]);
}

// Each person's mean of their trials' values, leaving out NaN.
function personMeans(people, values) {
  const own = new Map();
  values.forEach((value, trial) => {
    if (!Number.isNaN(value)) own.set(people[trial], [...(own.get(people[trial]) ?? []), value]);
  });
  return new Map([...own].map(([person, some]) => [person, sum(some) / some.length]));
}

function measureRegion(looks, points, within) {
  const { viewers, people, viewer, onset, delay, length, returns } = looks;
  const [total, dwell, visits, seen] = [0, 0, 0, 0].map(() => new Float64Array(viewers.length));
  const first = new Float64Array(viewers.length).fill(NaN);
  const inside = looksInside(looks, points);
  viewer.forEach((who, look) => (total[who] += length[look]));
  inside.forEach((look, index) => {
    const who = viewer[look];
    if (!visits[who]) first[who] = onset[look];
    if (!visits[who] || inside[index - 1] !== look - 1 || returns[look]) visits[who]++;
    if (delay[look] <= within) seen[who] = 1;
    dwell[who] += length[look];
  });
  const [oneLook, itsShare] = [sum(total) / viewer.length, viewers.length / viewer.length];
  const overPeople = (values, estimate) => {
    const means = personMeans(people, values);
    return { ...estimate([...means.values()]), means };
  };
  const shares = dwell.map((time, who) => time / total[who]);
  const revisits = visits.map((count) => Math.max(count - 1, 0));
  return {
    share: overPeople(shares, (each) => meanOf(each, itsShare, 1)),
    seen: overPeople(seen, (each) => proportionOf(sum(each), each.length)),
    first_look: overPeople(first, (each) => meanOf(each, oneLook, looks.end)),
    dwell: overPeople(dwell, (each) => meanOf(each, oneLook)),
    revisits: overPeople(revisits, (each) => meanOf(each, 1)),
  };
}
