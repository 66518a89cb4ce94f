// Saving the regions, the numbers, a picture and the page itself.

const LONGEST_CANVAS = 8000; // what a phone's browser can hold

function download(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The format that `--regions` reads: one list if all versions agree, else a list for each.
function regionsJson() {
  const lists = versions.map(({ regions }) =>
    regions.map(({ name, points }) => {
      const [x, y, right, bottom] = boundsOf(points);
      return isBox(points)
        ? { name, x, y, width: right - x, height: bottom - y }
        : { name, points };
    }),
  );
  const alike = new Set(lists.map((list) => JSON.stringify(list))).size === 1;
  const byName = Object.fromEntries(versions.map(({ name }, index) => [name, lists[index]]));
  return `${JSON.stringify(alike ? lists[0] : byName, null, 2)}\n`;
}

// Text is quoted, and an apostrophe keeps a spreadsheet from running it as a formula.
function csvField(value) {
  if (typeof value === "number") return Number.isNaN(value) ? "" : `${value}`;
  return `"${value.replace(/^(?='*[=+\-@\s])/, "'").replaceAll('"', '""')}"`;
}

// The tables of Comparison.measures and Comparison.differences.
function csvOf(nameColumns, groups, estimatesFor) {
  const rows = [[...nameColumns, "region", "measure", "unit", "value", "low", "high", "viewers"]];
  for (const group of groups) {
    const names = group.flatMap((index) => [panels[index].version.name, panels[index].source]);
    for (const { name } of panels[group[0]].version.regions) {
      for (const [measure, estimate] of Object.entries(estimatesFor(group, name) ?? {})) {
        const { value, low, high, viewers } = estimate;
        rows.push([...names, name, measure, data.units[measure], value, low, high, viewers]);
      }
    }
  }
  return `\ufeff${rows.map((row) => row.map(csvField).join(",")).join("\n")}\n`;
}

function savePicture(panel) {
  const { version, parts } = panel;
  const scale = Math.min(
    parts.images[0].naturalWidth / version.width,
    LONGEST_CANVAS / version.height,
  );
  const canvas = newCanvas(Math.ceil(scale * version.width), Math.ceil(scale * version.height));
  const pen = canvas.getContext("2d");
  pen.filter = getComputedStyle(parts.images[0]).filter;
  version.tiles.forEach(({ top }, screen) => {
    const [y, height] = [Math.floor(scale * top), Math.ceil(scale * version.screenHeight)];
    pen.drawImage(parts.images[screen], 0, y, canvas.width, height);
  });
  pen.filter = "none";
  pen.drawImage(parts.map, 0, 0, canvas.width, canvas.height);
  const name = `${version.name}-${sourceOf(panel)}-${state.view}.png`;
  canvas.toBlob((picture) => download(name, "image/png", picture));
}

function pageWithRegions() {
  const page = untouchedPage.cloneNode(true);
  $("#data", page).textContent = JSON.stringify(data).replaceAll("<", "\\u003c");
  return `<!doctype html>\n${page.outerHTML}`;
}

$("#save-regions").onclick = () => {
  download("regions.json", "application/json", regionsJson());
  state.unsaved = false;
};
$("#save-page").onclick = () => {
  download("report.html", "text/html", pageWithRegions());
  state.unsaved = false;
};
$("#save-measures").onclick = () => {
  const alone = panels.map((_, index) => [index]);
  const text = csvOf(["image", "source"], alone, ([index], name) =>
    estimatesOf(panels[index], name),
  );
  download("measures.csv", "text/csv", text);
};
$("#save-differences").onclick = () => {
  const text = csvOf(["image", "source", "less_image", "less_source"], data.pairs, differencesOf);
  download("differences.csv", "text/csv", text);
};
$("#save-differences").hidden = !data.pairs.length;
addEventListener("beforeunload", (event) => state.unsaved && event.preventDefault());
