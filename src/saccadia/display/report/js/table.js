// The findings and the table of measures.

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

function panelRow(panel, estimates, most) {
  const cells = Object.keys(MEASURES).map((measure) =>
    cell(measure, estimates[measure], false, bar(estimates[measure], most[measure])),
  );
  return html(
    "tr",
    { style: colourOf(panel) },
    html("th", { scope: "row" }, badgeOf(panel)),
    ...cells,
  );
}

function differenceRow(pair, differences) {
  const cells = Object.keys(MEASURES).map((measure) => {
    const difference = differences[measure];
    if (!isClear(difference)) return cell(measure, difference, true);
    const [arrow, word] = difference.value > 0 ? ["▲", "higher"] : ["▼", "lower"];
    const sign = html(
      "span",
      { class: "sign", role: "img", "aria-label": `clearly ${word}` },
      arrow,
    );
    return fill(cell(measure, difference, true, sign), { class: "clear" }, []);
  });
  const label = pair.map((index) => labelOf(panels[index])).join(" − ");
  return html("tr", { class: "difference" }, html("th", { scope: "row" }, label), ...cells);
}

function regionRows(name, most) {
  const chosen = name === state.selected;
  const choose = {
    "data-key": name,
    "aria-pressed": chosen,
    onclick: () => selectRegion(chosen ? null : name),
  };
  const heading = html("th", { scope: "rowgroup", colspan: 6 }, html("button", choose, name));
  const rows = [html("tr", { class: "name" }, heading)];
  for (const panel of panels) {
    const estimates = estimatesOf(panel, name);
    if (estimates) rows.push(panelRow(panel, estimates, most));
  }
  for (const pair of data.pairs) {
    const differences = differencesOf(pair, name);
    if (differences) rows.push(differenceRow(pair, differences));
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
  rebuild($("#measures"), [head, ...names.map((name) => regionRows(name, most))]);
  $("#findings").replaceChildren(...findings().map((words) => html("li", {}, ...words)));
  $("#numbers").hidden = !names.length;
  $("#no-regions").hidden = names.length > 0;
}

on("regions", drawTable);
