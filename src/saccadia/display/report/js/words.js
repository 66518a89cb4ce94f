// Numbers in words.

const decimals = (value, digits) =>
  (Math.floor(Math.abs(value) * 10 ** digits + 0.5) / 10 ** digits).toFixed(digits);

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
const moment = (time, round = Math.round) =>
  data.timed ? `${decimals(round(time / 100) / 10, 1)} s` : `fixation ${Math.floor(time)}`;
const clock = () => moment(data.timed ? state.time : Math.min(state.time, END - 1));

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
  if (measure === "first_look" && high - low > 2 * END) return "too few looked";
  return `${bare(measure, low, signed)} to ${bare(measure, high, signed)}`;
}

const bothSources = new Set(panels.map(({ source }) => source)).size > 1;
const sourceOf = (panel) => (panel.recorded ? "people" : "model");
const labelOf = ({ version, recorded, source }) =>
  version.letter + (bothSources ? ` ${recorded ? source : "model"}` : "");
