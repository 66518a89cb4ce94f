// A picture as a PNG that explains itself: as it is shown, with its caption and legend.

const LONGEST_CANVAS = 8000; // what a phone's browser can hold
const NARROWEST_SHEET = 720;
const SHEET = { paper: "#fff", ink: "#1a1c22", muted: "#5b606b" };

// The image and everything over it, copied from the page so that the two cannot differ.
function paintStage(pen, { parts }) {
  const frame = parts.stage.getBoundingClientRect();
  const shown = (selector) =>
    [...parts.stage.querySelectorAll(selector)]
      .filter((part) => part.checkVisibility({ visibilityProperty: true }))
      .map((part) => {
        const { left, top, width, height } = part.getBoundingClientRect();
        return [part, getComputedStyle(part), [left - frame.left, top - frame.top, width, height]];
      });
  pen.fillStyle = getComputedStyle(parts.stage).backgroundColor;
  pen.fillRect(0, 0, frame.width, frame.height);
  for (const [picture, { opacity, filter }, box] of shown("img, canvas")) {
    Object.assign(pen, { globalAlpha: opacity, filter }).drawImage(picture, ...box);
  }
  Object.assign(pen, { globalAlpha: 1, filter: "none", lineJoin: "round", textBaseline: "middle" });
  for (const [shape, { stroke, strokeWidth }] of shown("polygon, polyline")) {
    const scale = frame.width / shape.ownerSVGElement.viewBox.baseVal.width;
    pen.beginPath();
    for (const { x, y } of shape.points) pen.lineTo(scale * x, scale * y);
    if (shape.tagName === "polygon") pen.closePath();
    Object.assign(pen, { strokeStyle: stroke, lineWidth: parseFloat(strokeWidth) }).stroke();
  }
  for (const [part, style, box] of shown(".label, .label *, .mark, .fold span")) {
    const [x, y, width, height] = box;
    const [lineWidth, isRound] = [parseFloat(style.borderTopWidth), part.matches(".mark")];
    pen.save();
    pen.beginPath();
    pen.roundRect(...box, isRound ? width / 2 : 3);
    Object.assign(pen, { fillStyle: style.backgroundColor }).fill();
    if (lineWidth) Object.assign(pen, { strokeStyle: style.borderTopColor, lineWidth }).stroke();
    pen.clip();
    pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    Object.assign(pen, { fillStyle: style.color, textAlign: isRound ? "center" : "left" });
    const left = x + (isRound ? width / 2 : parseFloat(style.paddingLeft));
    if (!part.children.length) pen.fillText(part.textContent, left, y + height / 2 + 0.5);
    pen.restore();
  }
}

function wrapped(pen, text, width) {
  const lines = [""];
  for (const word of text.match(/\S{1,40}\s*/gu) ?? []) {
    if (pen.measureText(lines.at(-1) + word).width > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines;
}

// The lines above and below the picture, each as its text, colour and weight.
function captionOf(panel) {
  const { version, parts } = panel;
  const view = $("#views :checked + span").textContent;
  const title = `${version.letter}: ${version.name} · ${view}`;
  const source = `${parts.source.textContent}: ${parts.viewers.textContent}`;
  const notes = [...parts.notes.querySelectorAll("li")].map(
    (li, n) => `${n + 1}. ${li.textContent}`,
  );
  const legend = [
    $(".explanation p:not([hidden])").textContent,
    ...(notes.length ? notes : [parts.notes.textContent]),
    $(".label", parts.regions) && $("#show-regions").checked && state.view !== "replay"
      ? "Each region shows its share of attention over the whole viewing."
      : "",
  ];
  return [
    [
      [state.view === "plain" ? title : `${title} at ${clock()}`, SHEET.ink, 700],
      [source, getComputedStyle(parts.source).backgroundColor, 700],
    ],
    legend.filter(Boolean).map((text) => [text, SHEET.muted, 400]),
  ];
}

function paintScale(pen, left, top, em) {
  const colours = pen.createLinearGradient(left + 3 * em, 0, left + 15 * em, 0);
  data.heatColours.forEach((colour, level) => colours.addColorStop(level / 255, cssColour(colour)));
  pen.fillText("Less", left, top);
  pen.fillText("More attention", left + 15.7 * em, top);
  Object.assign(pen, { fillStyle: colours }).fillRect(left + 3 * em, top, 12 * em, em);
}

function sheetOf(panel) {
  const { version, parts } = panel;
  const sharpest = Math.max(parts.images[0].naturalWidth, NARROWEST_SHEET) / version.width;
  const scale = Math.min(sharpest, LONGEST_CANVAS / version.height);
  const [width, height] = [version.width, version.height].map((side) => Math.round(scale * side));
  const textWidth = Math.max(width, NARROWEST_SHEET);
  const em = Math.round(Math.max(textWidth / 60, 16));
  const [canvas, leading] = [newCanvas(textWidth + 2 * em, 1), Math.round(1.5 * em)];
  const pen = canvas.getContext("2d");
  const family = getComputedStyle(document.body).fontFamily;
  const [above, below] = captionOf(panel).map((texts) =>
    texts.flatMap(([text, fillStyle, weight]) => {
      const font = (pen.font = `${weight} ${em}px ${family}`);
      return wrapped(pen, text, textWidth).map((line) => [line, { font, fillStyle }]);
    }),
  );
  const top = em + leading * above.length;
  const legendTop = top + height + em;
  const end = legendTop + leading * below.length;
  canvas.height = end + (state.view === "heat" ? leading : 0) + em / 2;
  Object.assign(pen, { fillStyle: SHEET.paper, textBaseline: "top" });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  const write = (lines, y) =>
    lines.forEach(([line, style], n) =>
      Object.assign(pen, style).fillText(line, em, y + n * leading),
    );
  write(above, 0.75 * em);
  write(below, legendTop);
  if (state.view === "heat") paintScale(pen, em, end, em);
  const zoom = width / parts.stage.getBoundingClientRect().width;
  pen.beginPath();
  pen.rect(em, top, width, height);
  Object.assign(pen, { strokeStyle: SHEET.muted }).stroke();
  pen.clip();
  pen.setTransform(zoom, 0, 0, zoom, em, top);
  paintStage(pen, panel);
  return canvas;
}

function savePicture(panel) {
  stopEditing();
  const name = `${panel.version.name}-${panel.recorded ? panel.source : "model"}-${state.view}.png`;
  sheetOf(panel).toBlob((picture) => download(name, "image/png", picture));
}
