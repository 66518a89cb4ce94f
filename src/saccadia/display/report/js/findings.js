// The findings in sentences, word for word as in analysis/comparison/sentences.py.

const CLAIMS = {
  more: (a, b) => `gets more attention ${a} than ${b}`,
  less: (a, b) => `gets less attention ${a} than ${b}`,
  same: (a, b) => `gets about the same attention ${a} as ${b}`,
  unclear: (a, b) => `may get more or less attention ${a} than ${b}`,
};
const SHOWN_SHARES = 3;

function differenceSentence({ a, b, name, measure, estimate, verdict, low, high }) {
  const from = (panel) => `from ${panel.recorded ? panel.source : "the model"}`;
  const [inA, inB] = [a, b].map(({ version }) => `in ${version.letter}`);
  const fromB = `${from(b)} ${inB}`;
  const places =
    a.version === b.version
      ? [from(a), fromB]
      : [bothSources ? `${from(a)} ${inA}` : inA, a.source === b.source ? inB : fromB];
  const units = { fraction: ["%", " points"], ms: [" s", " s"] }[data.units[measure]];
  const [unit, step] = units ?? [" fixations", " fixations"];
  const [ours, theirs] = [a, b].map((p) => bare(measure, estimatesOf(p, name)[measure].value));
  const [size, least, most] = [estimate.value, low, high].map((n) => bare(measure, n, true));
  const doubt = Number.isNaN(low) ? "of unknown certainty" : `likely ${least} to ${most}`;
  const figures = `${ours}${unit} against ${theirs}${unit} (${size}${step}, ${doubt})`;
  return { name, verdict, words: ` ${CLAIMS[verdict](...places)}: ${figures}.` };
}

function shareSentence({ version, name, share }) {
  const doubt = Number.isNaN(share.low) ? "one viewer" : interval("share", share);
  const [ours, baseline] = [share.value, baselineOf(version, name)].map((n) => amount("share", n));
  const earned = `its size and place alone would earn ${baseline}`;
  return { name, words: ` gets ${ours} of attention in ${version.letter} (${doubt}); ${earned}.` };
}

function findings() {
  const rows = differences().filter(({ measure }) => measure === data.leadingMeasure);
  const size = ({ estimate }) => Math.abs(estimate.value);
  rows.sort((a, b) => isCalled(b) - isCalled(a) || size(b) - size(a));
  if (rows.length) return rows.map(differenceSentence);
  const shares = panels.flatMap((panel) => {
    const { version } = panel;
    return version.regions.map(({ name }) => ({ version, name, ...estimatesOf(panel, name) }));
  });
  return shares.sort((a, b) => b.share.value - a.share.value).map(shareSentence);
}

// Regions that some versions lack, which therefore have no verdict there.
const absences = () =>
  regionNames().flatMap((name) => {
    const letters = versions.filter((v) => !regionOf(v, name)).map(({ letter }) => letter);
    const words = ` is missing from ${letters.join(", ")}, so it has no verdict there.`;
    return letters.length ? [{ name, words }] : [];
  });

const DRAW =
  data.leadingMeasure in data.modelError || panels.some(({ recorded }) => recorded)
    ? "No region gets clearly more or less attention."
    : "This model gives no verdicts, because people have not been shown to agree with it.";

function drawFindings() {
  const all = findings();
  const sentence = ({ name, words }) => [html("b", {}, name), words];
  const item = (each) => html("li", { "data-verdict": each.verdict ?? "" }, ...sentence(each));
  const count = all.filter(isCalled).length || SHOWN_SHARES;
  const others = [...all.slice(count), ...absences()];
  $("#findings").replaceChildren(...all.slice(0, count).map(item));
  $("#others ul").replaceChildren(...others.map(item));
  $("#others summary").textContent = counted(others.length, "other finding");
  $("#others").hidden = !others.length;

  const [first] = all;
  const isDraw = first?.verdict && !isCalled(first);
  const headline = isDraw ? [DRAW] : sentence(first ?? {});
  $("#headline span").replaceChildren(...(first ? headline : [$("#no-regions").textContent]));
  $("#headline a").hidden = !first;
}

on("settled", drawFindings);
