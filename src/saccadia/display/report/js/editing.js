// Changing the regions. The caller commits each action once it is complete.

const withoutRegion = (version, name) => version.regions.filter((region) => region.name !== name);

function selectRegion(name, version) {
  state.selectedOn = version ?? versions.find((each) => regionOf(each, name)) ?? state.selectedOn;
  state.selected = name;
  announce("regions");
}

// The same place on another version, which may be a screenshot at another resolution.
function carried(points, from, to) {
  const scale = to.width / from.width;
  return points.map(([x, y]) => [x * scale, y * scale]);
}

function moved({ width, height }, points, right, down) {
  const [left, top, far, bottom] = boundsOf(points);
  const dx = clamp(right, Math.min(-left, 0), Math.max(width - far, 0));
  const dy = clamp(down, Math.min(-top, 0), Math.max(height - bottom, 0));
  return points.map(([x, y]) => [x + dx, y + dy]);
}

function boxBetween([x1, y1], [x2, y2]) {
  const [left, top] = [Math.min(x1, x2), Math.min(y1, y2)];
  return boxPoints(left, top, Math.max(x1, x2, left + 1), Math.max(y1, y2, top + 1));
}

// A box's corners run clockwise from the top left, however they were given.
const cornersOf = (points) => (isBox(points) ? boxPoints(...boundsOf(points)) : points);

function withCornerMoved({ width, height }, points, corner, right, down) {
  const corners = cornersOf(points);
  const [x, y] = corners[corner];
  const point = [clamp(x + right, 0, width), clamp(y + down, 0, height)];
  return isBox(points) ? boxBetween(corners[(corner + 2) % 4], point) : points.with(corner, point);
}

function freeName(stem) {
  const taken = regionNames();
  let number = taken.length + 1;
  while (taken.includes(`${stem} ${number}`)) number++;
  return `${stem} ${number}`;
}

// A new region goes on every version that is long enough, as a copy until it is changed there.
function addRegion(drawnOn, points, name = freeName("Region")) {
  for (const version of versions) {
    const region = { name, points: carried(points, drawnOn, version), isCopy: version !== drawnOn };
    if (boundsOf(region.points)[1] < version.height) version.regions = [...version.regions, region];
  }
  Object.assign(state, { selected: name, selectedOn: drawnOn });
}

// Applies `change(version, points, scale)` to the selected region as it was at the last step:
// on one version, or with "Move on all" on each version's own shape.
function reshapeSelected(changedOn, change) {
  versions.forEach((version, index) => {
    if (version !== changedOn && !$("#together").checked) return;
    version.regions = steps[now][index].map((region) => {
      if (region.name !== state.selected) return region;
      const points = change(version, region.points, version.width / changedOn.width);
      return { ...region, points, isCopy: region.isCopy && version !== changedOn };
    });
  });
}

function moveSelected(changedOn, right, down) {
  reshapeSelected(changedOn, (version, points, scale) =>
    moved(version, points, scale * right, scale * down),
  );
}

// Applies `change` only to shapes with as many corners, since a corner goes by its number.
function reshapeCorners(changedOn, change) {
  const count = regionOf(changedOn, state.selected).points.length;
  reshapeSelected(changedOn, (version, points, scale) =>
    points.length === count ? change(version, points, scale) : points,
  );
}

function moveCorner(changedOn, corner, right, down) {
  reshapeCorners(changedOn, (version, points, scale) =>
    withCornerMoved(version, points, corner, scale * right, scale * down),
  );
}

// A name that is taken means "that region is here, on this version".
function renameSelected(name) {
  const { selected: old, selectedOn } = state;
  const isTaken = name !== old && regionNames().includes(name);
  for (const version of versions) {
    const [region, namesake] = [old, name].map((each) => regionOf(version, each));
    if (!region) continue;
    if (!isTaken || version === selectedOn) {
      const renamed = { ...region, name, isCopy: region.isCopy && !isTaken };
      const rest = isTaken && namesake ? withoutRegion(version, old) : version.regions;
      version.regions = rest.map((each) => (each === (namesake ?? region) ? renamed : each));
    } else if (region.isCopy) version.regions = withoutRegion(version, old);
  }
  state.selected = name;
}

// The version on which the selected region was picked, or else the first that has it.
const homeOfSelected = () =>
  [state.selectedOn, ...versions].find((version) => regionOf(version, state.selected));

function addSelectedTo(version) {
  const home = homeOfSelected();
  const points = carried(regionOf(home, state.selected).points, home, version);
  const raised = moved(version, points, 0, Math.min(version.height - boundsOf(points)[3], 0));
  version.regions = [...version.regions, { name: state.selected, points: raised }];
  state.selectedOn = version;
}

function removeRegion(name, from = versions) {
  for (const version of from) version.regions = withoutRegion(version, name);
}
