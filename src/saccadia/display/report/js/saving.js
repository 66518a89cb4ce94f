// Saving the regions, the numbers and the page itself.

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

const csvOf = (rows) => `\ufeff${rows.map((row) => row.map(csvField).join(",")).join("\n")}\n`;
const ESTIMATE_COLUMNS = ["region", "measure", "unit", "value", "low", "high", "viewers"];
const namesOf = ({ version, source }) => [version.name, source];
const fieldsOf = (name, measure, { value, low, high, viewers }) => [
  ...[name, measure, data.units[measure]],
  ...[value, low, high, viewers],
];

// The table of Comparison.measures.
function measuresCsv() {
  const rows = [["image", "source", ...ESTIMATE_COLUMNS, "baseline"]];
  for (const panel of panels) {
    for (const { name } of panel.version.regions) {
      for (const [measure, estimate] of Object.entries(estimatesOf(panel, name))) {
        const baseline = measure === "share" ? baselineOf(panel.version, name) : NaN;
        rows.push([...namesOf(panel), ...fieldsOf(name, measure, estimate), baseline]);
      }
    }
  }
  return csvOf(rows);
}

// The table of Comparison.differences.
function differencesCsv() {
  const names = ["image", "source", "less_image", "less_source"];
  const rows = differences().map(({ a, b, name, measure, estimate, verdict, low, high }) => [
    ...[a, b].flatMap(namesOf),
    ...fieldsOf(name, measure, estimate),
    ...[verdict, low, high],
  ]);
  return csvOf([
    [...names, ...ESTIMATE_COLUMNS, "verdict", "verdict_low", "verdict_high"],
    ...rows,
  ]);
}

function pageWithRegions() {
  const page = untouchedPage.cloneNode(true);
  $("#data", page).textContent = JSON.stringify(data).replaceAll("<", "\\u003c");
  return `<!doctype html>\n${page.outerHTML}`;
}

$("#save-regions").onclick = () => download("regions.json", "application/json", regionsJson());
$("#save-page").onclick = () => download("report.html", "text/html", pageWithRegions());
$("#save-measures").onclick = () => download("measures.csv", "text/csv", measuresCsv());
$("#save-differences").onclick = () => download("differences.csv", "text/csv", differencesCsv());
$("#save-differences").hidden = !data.pairs.length;
