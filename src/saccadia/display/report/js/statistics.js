// The measures of a region. These repeat analysis/{regions,estimates,attention}.py step for step.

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

function meanOf(values, most = Infinity) {
  const viewers = values.length;
  const value = sum(values) / viewers;
  if (viewers < 2) return { value, low: NaN, high: NaN, viewers };
  const variance = sum(values.map((each) => (each - value) ** 2)) / (viewers - 1);
  const margin = data.tQuantiles[viewers - 2] * Math.sqrt(variance / viewers);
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

function differenceOf(a, b) {
  const value = a.value - b.value;
  const low = value - Math.hypot(a.value - a.low, b.high - b.value);
  const high = value + Math.hypot(a.high - a.value, b.value - b.low);
  return { value, low, high, viewers: a.viewers + b.viewers };
}

function measureRegion(looks, points, within) {
  const { viewer, x, y, onset, length } = looks;
  const [total, dwell, visits] = [0, 0, 0].map(() => new Float64Array(looks.viewers.length));
  const [, top, , bottom] = boundsOf(points);
  const first = [];
  let wasInside = false;
  for (let look = 0; look < viewer.length; look++) {
    const who = viewer[look];
    const inside = y[look] >= top && y[look] < bottom && contains(points, x[look], y[look]);
    total[who] += length[look];
    if (inside) {
      if (!visits[who]) first.push(onset[look]);
      if (!(wasInside && viewer[look - 1] === who)) visits[who]++;
      dwell[who] += length[look];
    }
    wasInside = inside;
  }
  return {
    share: meanOf(
      dwell.map((time, who) => time / total[who]),
      1,
    ),
    seen: proportionOf(first.filter((time) => time <= within).length, total.length),
    first_look: meanOf(first),
    dwell: meanOf(dwell),
    revisits: meanOf(visits.map((count) => Math.max(count - 1, 0))),
  };
}

// Whether a difference's interval leaves out zero.
const isClear = (difference) => difference.low > 0 || difference.high < 0;
