// The regions: finding, measuring and changing them. A name ties a region across versions.

const regionNames = () => [...new Set(versions.flatMap((v) => v.regions.map(({ name }) => name)))];
const regionOf = (version, name) => version.regions.find((region) => region.name === name);

// A shape is measured once for each deadline; changing a region replaces its points.
const measured = new WeakMap();

function estimatesOf(panel, name) {
  const points = regionOf(panel.version, name)?.points;
  if (!points) return undefined;
  if (!measured.has(points)) measured.set(points, new Map());
  const [known, key] = [measured.get(points), `${panels.indexOf(panel)} ${data.within}`];
  if (!known.has(key)) known.set(key, measureRegion(panel.looks, points, data.within));
  return known.get(key);
}

function differencesOf([a, b], name) {
  const [ours, theirs] = [a, b].map((index) => estimatesOf(panels[index], name));
  if (!ours || !theirs) return undefined;
  return Object.fromEntries(
    Object.keys(ours).map((measure) => [measure, differenceOf(ours[measure], theirs[measure])]),
  );
}

// The regions after each change, for undoing. Changes in quick succession count as one.
const PAUSE_MS = 500;
const snapshot = (time) => ({
  time,
  lists: versions.map(({ regions }) => regions.map((r) => ({ ...r }))),
});
const steps = [snapshot(-Infinity)];

function undo() {
  if (steps.length < 2) return;
  const [{ lists }] = steps.splice(-2);
  versions.forEach((version, index) => (version.regions = lists[index]));
  steps.push(snapshot(-Infinity));
  Object.assign(state, { selected: null, unsaved: true });
  announce("regions");
}

function regionsChanged() {
  if (performance.now() - steps.at(-1).time < PAUSE_MS) steps.pop();
  steps.push(snapshot(performance.now()));
  state.unsaved = true;
  announce("regions");
}

// The same place on another version, which may be a screenshot at another resolution.
function carried(points, from, to) {
  const scale = to.width / from.width;
  return points.map(([x, y]) => [x * scale, y * scale]);
}

function addRegion(drawnOn, points) {
  const taken = regionNames();
  let number = taken.length + 1;
  while (taken.includes(`Region ${number}`)) number++;
  state.selected = `Region ${number}`;
  for (const version of versions) {
    const own = carried(points, drawnOn, version);
    if (boundsOf(own)[1] < version.height)
      version.regions.push({ name: state.selected, points: own });
  }
  regionsChanged();
}

function reshapeSelected(changedOn, points, everywhere) {
  for (const version of everywhere ? versions : [changedOn]) {
    const region = regionOf(version, state.selected);
    if (region) region.points = carried(points, changedOn, version);
  }
  regionsChanged();
}

function renameRegion(name, newName) {
  for (const version of versions) {
    const region = regionOf(version, name);
    if (region) region.name = newName;
  }
  state.selected = newName;
  regionsChanged();
}

function removeRegion(name) {
  for (const version of versions) {
    version.regions = version.regions.filter((region) => region.name !== name);
  }
  state.selected = null;
  regionsChanged();
}

function selectRegion(name) {
  if (state.selected === name) return;
  state.selected = name;
  announce("regions");
}
