// The regions after each action: for undoing, and for keeping them when the page closes.
// A version's list is replaced and never changed, so a step need not copy it.

const currentLists = () => versions.map(({ regions }) => regions);
const steps = [currentLists()];
let now = 0; // the step that is shown
let isKept = true; // whether the shown step would survive a reload

const isEmbedded = parent !== window && location.hash === "#embedded";
const areEqual = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const isChanged = () => !areEqual(steps[now], steps[0]);

// Kept regions belong to this file, with these pictures and the regions that it came with.
const storageKey = (() => {
  const sizes = versions.map(({ name, tiles }) => [name, tiles.map(({ url }) => url.length)]);
  const mix = (hash, letter) => Math.imul(hash ^ letter.codePointAt(0), 16777619);
  return `saccadia ${location.pathname} ${[...JSON.stringify([sizes, steps[0]])].reduce(mix, 1)}`;
})();

function restore(lists) {
  versions.forEach((version, index) => (version.regions = lists[index]));
}

// Ends an action. An action that goes on, such as typing, replaces what followed its `first` step.
function commit(first = now) {
  if (!areEqual(currentLists(), steps[now])) {
    steps.length = first + 1;
    if (!areEqual(currentLists(), steps[first])) steps.push(currentLists());
    now = steps.length - 1;
  }
  settle();
}

function travel(by) {
  now = clamp(now + by, 0, steps.length - 1);
  restore(steps[now]);
  settle();
}

function settle() {
  if (!regionNames().includes(state.selected)) state.selected = null;
  if (isEmbedded) parent.postMessage({ saccadia: "regions", regions: regionsByImage() }, "/");
  else keep();
  announce("regions", "settled");
}

const regionsByImage = () =>
  Object.fromEntries(
    versions.map((v) => [v.name, v.regions.map(({ name, points }) => ({ name, points }))]),
  );

function keep() {
  try {
    if (isChanged()) localStorage.setItem(storageKey, JSON.stringify(steps[now]));
    else localStorage.removeItem(storageKey);
    isKept = true;
  } catch {
    isKept = !isChanged();
  }
}

try {
  const kept = !isEmbedded && JSON.parse(localStorage.getItem(storageKey));
  if (kept) restore((steps[++now] = kept));
} catch {
  // This browser keeps nothing, which `keep` finds out at the first change.
}

// A page cannot tell whether a download went through, so saving does not end the warning.
addEventListener("beforeunload", (event) => isKept || event.preventDefault());
