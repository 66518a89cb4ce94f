// The heatmap and the reveal map, both from one density of fixations.

const SIGMA_DEG = 1;
const CELLS_PER_SIGMA = 4;
const MOST_CELLS_ACROSS = 320;
const REVEALED_AT = 3; // times the density of evenly spread attention

// Each viewer's share of fixation time up to `until`, blurred. Attention spread
// evenly would be 1 everywhere.
function densityOf(panel, until) {
  if (until < END) return densityUntil(panel, until);
  return once(panel, "density", () => densityUntil(panel, END));
}

function densityUntil({ version, looks }, until) {
  const { width, height, ppd, screenHeight } = version;
  const widest = Math.max(width, screenHeight) / MOST_CELLS_ACROSS;
  const cell = Math.max((SIGMA_DEG * ppd) / CELLS_PER_SIGMA, widest);
  const [columns, rows] = [width, height].map((side) => Math.max(1, Math.round(side / cell)));
  const totals = new Float64Array(looks.viewers.length);
  looks.viewer.forEach((who, look) => (totals[who] += looks.length[look]));
  const scale = (columns * rows) / totals.length;
  const counts = new Float32Array(columns * rows);
  looks.viewer.forEach((who, look) => {
    const time = clamp(until - looks.onset[look], 0, looks.length[look]);
    const column = Math.floor((looks.x[look] / width) * columns);
    const row = Math.floor((looks.y[look] / height) * rows);
    counts[row * columns + column] += (scale * time) / totals[who];
  });
  const sigma = (SIGMA_DEG * ppd) / cell;
  const values = blurAndTurn(blurAndTurn(counts, columns, rows, sigma), rows, columns, sigma);
  return { values, columns, rows };
}

// Blurs along rows and transposes, so that two calls blur both ways.
function blurAndTurn(values, columns, rows, sigma) {
  const reach = Math.ceil(3 * sigma);
  const taps = Float32Array.from({ length: 2 * reach + 1 }, (_, tap) =>
    Math.exp(-0.5 * ((tap - reach) / sigma) ** 2),
  );
  const total = sum(taps);
  const result = new Float32Array(values.length);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const value = values[row * columns + column] / total;
      if (!value) continue;
      const last = Math.min(column + reach, columns - 1);
      for (let to = Math.max(column - reach, 0); to <= last; to++) {
        result[to * rows + row] += value * taps[to - column + reach];
      }
    }
  }
  return result;
}

// A colour table's entry for each cell, on a scale whose top is `peak`.
function paint(canvas, { values, columns, rows }, peak, colours) {
  Object.assign(canvas, { width: columns, height: rows });
  const picture = new ImageData(columns, rows);
  const pixels = new Uint32Array(picture.data.buffer);
  values.forEach(
    (value, cell) => (pixels[cell] = colours[Math.round(255 * Math.min(value / peak, 1))]),
  );
  canvas.getContext("2d").putImageData(picture, 0, 0);
}

const colourTable = (rgbaAt) =>
  new Uint32Array(Uint8ClampedArray.from([...Array(256).keys()].flatMap(rgbaAt)).buffer);

const COLOURS = {
  heat: colourTable((level) => data.heatColours[level]),
  reveal: colourTable((level) => [12, 14, 22, 245 * (1 - level / 255) ** 2]),
};
