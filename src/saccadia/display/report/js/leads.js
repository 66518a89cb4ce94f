// Each picture's opening sentence with its thumbnails, and the regions that the page suggests.

const THUMBNAIL = [192, 120];
const LEADING_PLACES = 3;
const TIE = data.timed ? 150 : 0; // places that half of the viewers reach this close together tie
const MOST_SUGGESTED_SPOTS = 10;

// A crop around a shape, with a little of what surrounds it. That is faint around a box.
function thumbnail({ version, parts }, points) {
  const [left, top, right, bottom] = boundsOf(points);
  const [across, down] = THUMBNAIL;
  const scale = Math.max(
    Math.min(across / (right - left), down / (bottom - top)) / (isBox(points) ? 1.1 : 1.4),
    across / version.width,
    down / version.height,
  );
  const x = clamp((scale * (left + right) - across) / 2, 0, scale * version.width - across);
  const y = clamp((scale * (top + bottom) - down) / 2, 0, scale * version.height - down);
  const [width, height] = [scale * version.width, scale * version.screenHeight];
  const canvas = html("canvas", { width: across, height: down, class: "thumbnail" });
  const pen = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" });
  const [boxWidth, boxHeight] = [scale * (right - left), scale * (bottom - top)];
  pen.fillStyle = "#fffb";
  if (isBox(points)) pen.fillRect(0, 0, across, down);
  pen.clearRect(scale * left - x, scale * top - y, boxWidth, boxHeight);
  pen.globalCompositeOperation = "destination-over";
  version.tiles.forEach((tile, screen) => {
    const [image, offset] = [parts.images[screen], scale * tile.top - y];
    const draw = () => pen.drawImage(image, -x, offset, width, height + 1);
    if (offset > down || offset + height < 0) return;
    if (image.complete) draw();
    else image.addEventListener("load", draw);
  });
  return canvas;
}

function leadSentence({ recorded }, places) {
  if (!places.length) return ["Nothing on the first screen stands out."];
  const opening = recorded ? "People looked" : "Viewers are predicted to look";
  const listed = (some, word) =>
    some.flatMap(({ phrase }, index) => [index ? ` ${word} ` : "", html("b", {}, phrase)]);
  const reached = places.filter(({ half }) => half < Infinity);
  if (!reached.length) {
    return [`${opening} all over, most often at `, ...listed(places.slice(0, 2), "and"), "."];
  }
  const tied = reached.filter(({ half }) => half - reached[0].half <= TIE);
  const later = listed(reached.slice(tied.length), "and");
  return [
    `${opening} first at `,
    ...listed(tied, "or"),
    later.length ? ", then " : "",
    ...later,
    ".",
  ];
}

function drawLead(panel) {
  const places = labelled(panel.version, noticedOn(panel, 0)).slice(0, LEADING_PLACES);
  const items = places.map((place, rank) => {
    const when =
      place.half < Infinity
        ? `half by ${moment(place.half, Math.ceil)}`
        : `${seenBy(panel, place, END)} ever look`;
    const words = [html("b", { title: place.label }, place.label), html("small", {}, when)];
    const number = html("span", { class: "rank" }, `${rank + 1}`);
    return html("li", {}, thumbnail(panel, place.points), number, html("span", {}, ...words));
  });
  const sentence = html("p", {}, ...leadSentence(panel, places));
  panel.parts.lead.replaceChildren(sentence, html("ol", {}, ...items));
}

// The elements that were found in the designs, and the hot spots of those that have none.
function suggestions() {
  const [found, spots, taken] = [[], [], regionNames()];
  for (const panel of panels) {
    const { version } = panel;
    for (const { name, points } of version.suggestions) {
      if (!taken.includes(name)) found.push({ panel, name, points });
      taken.push(name);
    }
    if (version.suggestions.length || spots.length >= MOST_SUGGESTED_SPOTS) continue;
    spotsOf(panel, 0).forEach((spot, rank) => {
      const name = `Spot ${version.letter}${rank + 1}`;
      const earlier = spots.map((s) => ({ points: carried(s.points, s.panel.version, version) }));
      if (taken.includes(name) || regionAt(version, [...version.regions, ...earlier], spot)) return;
      const bounds = boundsOf(spot.points).map((side, index) =>
        Math.round(clamp(side, 0, index % 2 ? version.height : version.width)),
      );
      spots.push({ panel, name, points: boxPoints(...bounds), isSpot: true });
      taken.push(name);
    });
  }
  return [...found, ...spots];
}

function accept({ panel, name, points, isSpot }) {
  if (isSpot) return addRegion(panel.version, points, name);
  for (const version of versions) {
    version.regions = version.regions.concat(version.suggestions.filter((s) => s.name === name));
  }
  Object.assign(state, { selected: name, selectedOn: panel.version });
}

function drawSuggestions() {
  const all = suggestions();
  const button = (chosen, ...content) => {
    const onclick = () => {
      chosen.forEach(accept);
      if (chosen.length > 1) state.selected = null;
      commit();
      if (state.selected !== null) focusSelected();
    };
    return html("button", { onclick }, ...content);
  };
  const chips = all.map((each) =>
    button([each], thumbnail(each.panel, each.points), html("span", {}, each.name)),
  );
  $("#suggestions div").replaceChildren(...chips, ...(all[1] ? [button(all, "Add all")] : []));
  $("#suggestions").hidden = !all.length;
}

on("settled", () => panels.forEach(drawLead));
on("settled", drawSuggestions);
