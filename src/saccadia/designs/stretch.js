// Makes an SVG drawing fill its window. Gives the size that it states, or null if it is no drawing.
function stretch() {
  const root = document.documentElement;
  if (!(root instanceof SVGSVGElement) || document.querySelector("parsererror")) return null;
  const stated = (side) => root.hasAttribute(side) && !root.getAttribute(side).includes("%");
  const view = root.viewBox.baseVal?.width ? root.viewBox.baseVal : null;
  const drawn = root.getBBox();
  const shape = view ?? { width: drawn.x + drawn.width, height: drawn.y + drawn.height };
  let [width, height] = ["width", "height"].map((side) => stated(side) && root[side].baseVal.value);
  width ||= height && view ? (height * view.width) / view.height : shape.width;
  height ||= view ? (width * view.height) / view.width : shape.height;
  if (!(width > 0 && height > 0)) return null;
  const isPrinted = /(mm|cm|in|pt)$/.test(root.getAttribute("width"));
  if (!view) root.setAttribute("viewBox", `0 0 ${width} ${height}`);
  Object.assign(root.style, { width: "100%", height: "100%", maxWidth: "none" });
  return { size: [width, height], isPrinted };
}
