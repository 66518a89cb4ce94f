// Numbers and findings in words.

const decimals = (value, digits) => Math.abs(value).toFixed(digits);

// How each measure is shown: a value is multiplied by `scale` and rounded to `digits`.
const TIME = data.timed
  ? { scale: 0.001, digits: 2, unit: " s", step: " s" }
  : { scale: 1, digits: 1, unit: "", step: "" };
const MEASURES = {
  share: { scale: 100, digits: 1, unit: "%", step: " pts", title: () => "Share of attention" },
  seen: {
    scale: 100,
    digits: 0,
    unit: "%",
    step: " pts",
    title: () => `Seen within ${span(data.within)}`,
  },
  first_look: {
    ...TIME,
    title: () => (data.timed ? "Time to first look" : "First look (fixation no.)"),
  },
  dwell: { ...TIME, title: () => (data.timed ? "Dwell time" : "Dwell (fixations)") },
  revisits: { scale: 1, digits: 2, unit: "", step: "", title: () => "Revisits" },
};

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const span = (time) => (data.timed ? `${time / 1000} s` : counted(time, "fixation"));
const moment = (time) =>
  data.timed ? `${decimals(time / 1000, 1)} s` : `fixation ${+time.toFixed(1)}`;

function bare(measure, value, signed = false) {
  const digits = decimals(value * MEASURES[measure].scale, MEASURES[measure].digits);
  return signed && +digits ? (value < 0 ? "−" : "+") + digits : digits;
}

function amount(measure, value, signed = false) {
  const { unit, step } = MEASURES[measure];
  return Number.isNaN(value) ? "–" : bare(measure, value, signed) + (signed ? step : unit);
}

function interval(measure, { value, low, high }, signed = false) {
  if (Number.isNaN(value)) return signed ? "" : "never seen";
  if (Number.isNaN(low)) return "no interval";
  return `${bare(measure, low, signed)} to ${bare(measure, high, signed)}`;
}

const bothSources = panels.length > versions.length;
const sourceOf = (panel) => (panel.recorded ? "people" : "model");
const labelOf = (panel) => panel.version.letter + (bothSources ? ` ${sourceOf(panel)}` : "");

// A longer page leaves each region a smaller share, so such versions are compared by dwell.
const lengths = versions.map(({ height, screenHeight }) => height / screenHeight);
const HEADLINE = Math.max(...lengths) > 1.05 * Math.min(...lengths) ? "dwell" : "share";

// A sentence for each of the largest clear differences, or else for the leading regions.
function findings() {
  const differences = data.pairs.flatMap((pair) =>
    regionNames().flatMap((name) => {
      const gap = differencesOf(pair, name)?.[HEADLINE];
      return gap ? [{ pair, name, gap }] : [];
    }),
  );
  if (!differences.length) return leaders();
  const clear = differences.filter(({ gap }) => isClear(gap));
  if (!clear.length) return [["No region gets clearly more or less attention."], ...leaders()];
  clear.sort((a, b) => Math.abs(b.gap.value) - Math.abs(a.gap.value));
  return clear.slice(0, 3).map(({ pair, name, gap }) => {
    const [a, b] = pair.map((index) => panels[index]);
    const [ours, theirs] = [a, b].map((p) =>
      amount(HEADLINE, estimatesOf(p, name)[HEADLINE].value),
    );
    const from = (panel) => (panel.recorded ? "from people" : "from the model");
    const where =
      a.version === b.version
        ? `${from(a)} than ${from(b)} in ${a.version.letter}`
        : `${bothSources ? `${from(a)} ` : ""}in ${a.version.letter} than in ${b.version.letter}`;
    const more = gap.value > 0 ? "more" : "less";
    const unit = HEADLINE === "dwell" && !data.timed ? " fixations" : "";
    return [
      html("b", {}, name),
      ` gets ${more} attention ${where}: ${ours} against ${theirs}${unit}.`,
    ];
  });
}

function leaders() {
  return panels.slice(0, 2).flatMap((panel) => {
    const all = panel.version.regions.map(({ name }) => ({ name, ...estimatesOf(panel, name) }));
    if (!all.length) return [];
    const { name, share, seen } = all.sort((a, b) => b.share.value - a.share.value)[0];
    const [part, viewers] = [amount("share", share.value), amount("seen", seen.value)];
    const rest = `${part} of attention, and ${viewers} of viewers see it within ${span(data.within)}.`;
    return [
      [html("b", {}, name), ` ${all.length > 1 ? "leads " : ""}in ${labelOf(panel)}: ${rest}`],
    ];
  });
}
