// Finding and measuring regions. A name ties a region across versions.

const regionNames = () => [...new Set(versions.flatMap((v) => v.regions.map(({ name }) => name)))];
const regionOf = (version, name) => version.regions.find((region) => region.name === name);

// Works out something about a shape once. Changing a region replaces its points.
const known = new WeakMap();
function once(points, key, work) {
  if (!known.has(points)) known.set(points, new Map());
  if (!known.get(points).has(key)) known.get(points).set(key, work());
  return known.get(points).get(key);
}

function estimatesOf(panel, name) {
  const points = regionOf(panel.version, name)?.points;
  const key = `${panels.indexOf(panel)} ${data.within}`;
  return points && once(points, key, () => measureRegion(panel.looks, points, data.within));
}

function baselineOf(version, name) {
  const { points } = regionOf(version, name);
  return once(points, version, () => baselineShare(version, points));
}

// The rows of Comparison.differences.
function differences() {
  const shared = data.pairs.flatMap((pair) => {
    const [a, b] = pair.map((index) => panels[index]);
    const names = a.version.regions.map(({ name }) => name).filter((n) => regionOf(b.version, n));
    return names.flatMap((name) => Object.keys(MEASURES).map((m) => [a, b, name, m]));
  });
  return shared.map(([a, b, name, measure]) => {
    const [ours, theirs] = [a, b].map((panel) => ({
      estimate: estimatesOf(panel, name)[measure],
      scale: panel.scales[measure],
      error: panel.recorded ? 0 : (data.modelError[measure] ?? Infinity),
    }));
    const means = [ours, theirs].map(({ estimate }) => estimate.means);
    const pairing = a.recorded && b.recorded ? pairingOf(...means) : UNPAIRED;
    const estimate = differenceOf(ours.estimate, theirs.estimate, pairing);
    const judgement = judge(measure, ours, theirs, shared.length, pairing);
    return { a, b, name, measure, estimate, ...judgement };
  });
}
