// Verdicts and baselines. These repeat analysis/comparison/{verdicts,places}.py step for step.

const isCalled = ({ verdict }) => verdict === "more" || verdict === "less";

// Each side is { estimate, scale, error }.
function judge(measure, a, b, comparisons, pairing) {
  const widths = [a, b].map(({ estimate }) => widened(estimate, comparisons));
  const wide = differenceOf(...widths, pairing);
  const root = (side, end) => Math.sqrt(side.scale * side.estimate[end]);
  const error = a.error * root(a, "value") + b.error * root(b, "value");
  if (!Number.isFinite(wide.low + wide.high + error)) {
    return { verdict: "unclear", low: NaN, high: NaN };
  }
  const low = Math.min(wide.low, wide.value - error);
  const high = Math.max(wide.high, wide.value + error);
  if (low > 0 || high < 0) return { verdict: low > 0 ? "more" : "less", low, high };
  const chance = differenceOf(a.estimate, b.estimate, pairing);
  const negligible = data.negligible[measure] * (root(a, "high") + root(b, "high"));
  const isSmall = Math.max(-chance.low, chance.high) <= negligible;
  return { verdict: isSmall ? "same" : "unclear", low, high };
}

function baselineShare({ width, height, screenHeight }, points) {
  const { usual, samples } = data;
  const [left, top, right, bottom] = boundsOf(points).map((side, index) =>
    clamp(side, 0, index % 2 ? height : width),
  );
  const below = usual[0].map((_, column) => sum(usual.map((row) => row[column])) / usual.length);
  let total = 0;
  for (let down = 0.5; down < samples; down++) {
    const y = top + (down / samples) * (bottom - top);
    const row = usual[Math.floor((y / screenHeight) * usual.length)] ?? below;
    for (let across = 0.5; across < samples; across++) {
      const x = left + (across / samples) * (right - left);
      const column = Math.min(Math.floor((x / width) * row.length), row.length - 1);
      if (contains(points, x, y)) total += row[column];
    }
  }
  return ((total / samples ** 2) * (right - left) * (bottom - top)) / (width * height);
}
