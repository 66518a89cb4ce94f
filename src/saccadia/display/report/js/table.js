// The table of measures.

function bar({ value, low, high }, most) {
  const at = (number) => percent(clamp(number / most || 0, 0, 1));
  const style = `--value:${at(value)};--low:${at(low)};--high:${at(high)}`;
  return html("span", { class: "bar", style, "aria-hidden": true });
}

function cell(measure, estimate, signed, ...extra) {
  return html(
    "td",
    { "data-measure": measure, "data-title": MEASURES[measure].title() },
    html("b", {}, amount(measure, estimate.value, signed)),
    " ",
    html("small", {}, interval(measure, estimate, signed)),
    ...extra,
  );
}

function panelRow(panel, name, most) {
  const estimates = estimatesOf(panel, name);
  const cells = Object.keys(MEASURES).map((measure) =>
    cell(measure, estimates[measure], false, bar(estimates[measure], most[measure])),
  );
  const baseline = amount("share", baselineOf(panel.version, name));
  cells[0].append(html("small", { class: "baseline" }, `size and place alone: ${baseline}`));
  return html(
    "tr",
    { style: colourOf(panel) },
    html("th", { scope: "row" }, badgeOf(panel)),
    ...cells,
  );
}

// One pair's differences in one region, a row of `differences` for each measure.
function differenceRow(rows) {
  const cells = rows.map(({ measure, estimate, verdict, low, high }) => {
    const word = html("span", { class: "verdict" }, verdict);
    const content = cell(measure, { ...estimate, low, high }, true, word);
    return fill(content, { "data-verdict": verdict }, []);
  });
  const label = `${labelOf(rows[0].a)} − ${labelOf(rows[0].b)}`;
  return html("tr", { class: "difference" }, html("th", { scope: "row" }, label), ...cells);
}

function regionRows(name, most, own = []) {
  const chosen = name === state.selected;
  const choose = {
    "data-key": name,
    "aria-pressed": chosen,
    onclick: ({ detail: isPointer }) => {
      selectRegion(chosen ? null : name);
      if (isPointer || chosen) showSelected();
      else focusSelected();
    },
  };
  const heading = html("th", { scope: "rowgroup", colspan: 6 }, html("button", choose, name));
  const rows = [html("tr", { class: "name" }, heading)];
  for (const panel of panels) {
    if (regionOf(panel.version, name)) rows.push(panelRow(panel, name, most));
  }
  const count = Object.keys(MEASURES).length;
  for (let first = 0; first < own.length; first += count) {
    rows.push(differenceRow(own.slice(first, first + count)));
  }
  return html("tbody", { class: chosen ? "chosen" : "" }, ...rows);
}

function drawTable() {
  const [names, measures] = [regionNames(), Object.keys(MEASURES)];
  const all = panels.flatMap((panel) =>
    panel.version.regions.map((r) => estimatesOf(panel, r.name)),
  );
  const highest = (measure) =>
    largest(all.map((each) => each[measure].high || each[measure].value || 0));
  const most = {
    ...Object.fromEntries(measures.map((measure) => [measure, highest(measure)])),
    seen: 1,
  };
  const titles = measures.map((measure) => html("th", { scope: "col" }, MEASURES[measure].title()));
  const head = html("thead", {}, html("tr", {}, html("th", { scope: "col" }, "Region"), ...titles));
  const byName = Map.groupBy(differences(), ({ name }) => name);
  rebuild($("#measures"), [head, ...names.map((name) => regionRows(name, most, byName.get(name)))]);
  $("#numbers").hidden = !names.length;
  $("#no-regions").hidden = names.length > 0;
}

on("regions", () => cancelDrag || drawTable());
