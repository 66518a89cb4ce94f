// A page's size, its main elements from the top down, and the boxes that match each selector.
function survey({ selectors, isSlot }) {
  const MOST_ELEMENTS = 200;
  const MARGIN_PX = 10; // around words, since the eye reads a line without landing right on it
  const LARGE_TYPE_PX = 24;
  const root = document.documentElement;
  const isDrawing = root instanceof SVGSVGElement;
  const style = (element) => getComputedStyle(element);
  const parentOf = (element) => element.parentElement ?? element.getRootNode().host;
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, 200).toWellFormed();

  const everything = (within) =>
    [...within.querySelectorAll("*")].flatMap((each) =>
      each.shadowRoot ? [each, ...everything(each.shadowRoot)] : [each],
    );
  const all = everything(document);

  // A phone zooms out from a page that is too wide for it; anywhere else, the rest is cut off.
  const width = Math.round(visualViewport.width);
  const contentBottom = () =>
    all.reduce((most, each) => {
      const isFrame = each === root || each === document.body;
      return isFrame ? most : Math.max(most, each.getBoundingClientRect().bottom);
    }, 1);
  const whole = Math.max((document.scrollingElement ?? root).scrollHeight, innerHeight);
  const height = Math.ceil(isDrawing ? innerHeight : Math.min(whole, isSlot ? contentBottom() : whole));

  // What shows of a rectangle, as [x, y, width, height], or null.
  function visible(element, { left, top, right, bottom } = element.getBoundingClientRect()) {
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return null;
    let { position } = style(element);
    for (let up = parentOf(element); up && position !== "fixed"; up = parentOf(up)) {
      if (up === document.body || up === root) break;
      const outer = style(up);
      if (position === "absolute" && outer.position === "static") continue;
      position = outer.position;
      const edge = up.getBoundingClientRect();
      if (outer.overflowX !== "visible")
        [left, right] = [Math.max(left, edge.left), Math.min(right, edge.right)];
      if (outer.overflowY !== "visible")
        [top, bottom] = [Math.max(top, edge.top), Math.min(bottom, edge.bottom)];
    }
    const [x, y] = [left, top].map((edge) => Math.round(Math.max(edge, 0)));
    const size = [Math.round(Math.min(right, width)) - x, Math.round(Math.min(bottom, height)) - y];
    return Math.min(...size) > 2 ? [x, y, ...size] : null;
  }

  // A block is often far wider than the words and pictures in it.
  function contentOf(element) {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
    const [range, parts] = [new Range(), []];
    while (walker.nextNode()) {
      const node = walker.currentNode;
      if (node.data?.trim()) {
        range.selectNode(node);
        parts.push(visible(node.parentElement, range.getBoundingClientRect()));
      } else if (node.matches?.("img, svg, button, input")) parts.push(visible(node));
    }
    const boxes = parts.filter(Boolean);
    if (!boxes.length) return null;
    const [[left, right], [top, bottom]] = [width, height].map((end, axis) => [
      Math.max(0, Math.min(...boxes.map((box) => box[axis])) - MARGIN_PX),
      Math.min(end, Math.max(...boxes.map((box) => box[axis] + box[axis + 2])) + MARGIN_PX),
    ]);
    return [left, top, right - left, bottom - top];
  }

  const labelOf = (element) =>
    tidy(element.getAttribute("aria-label") || element.alt || element.getAttribute("title"));
  function wordsOf(element) {
    const spans = element.matches("text") ? [...element.childNodes] : [];
    const drawn = spans.map((span) => span.textContent).join(" ");
    return tidy(element.innerText || drawn || `${element.value ?? ""}`) || labelOf(element);
  }
  const hasOwnWords = (element) =>
    [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  const typeSize = (element) =>
    parseFloat(style(element).fontSize) * (element.getScreenCTM?.()?.a ?? 1);
  const fileOf = (element) =>
    element.currentSrc || element.href?.baseVal || /url\("(.*?)"/.exec(style(element).backgroundImage)?.[1];

  function isLogo(element, [, y, across, down]) {
    if (y > 200 || down > 200 || element.matches("nav, header, body")) return false;
    const names = ["id", "class", "alt", "aria-label", "src"].map((name) => element.getAttribute(name));
    const said = names.filter((name) => name && !name.startsWith("data:")).join(" ");
    if (/logo(?!ut|n|ff)|\bbrand\b/i.test(said)) return !element.querySelector("nav, ul");
    const isHome = element.matches('a[href="/"], a[href="./"], a[href="index.html"]');
    const isImage = element.matches("header img, header svg, nav img") && across > 24;
    return (isHome && !/^home$/i.test(wordsOf(element))) || (isImage && !element.closest("button"));
  }

  function isButton(element, [, , across, down]) {
    if (down > 120 || (across < 56 && !element.innerText?.trim())) return false; // or an icon
    if (element.matches("button, [role=button], input:is([type=submit], [type=button])")) return true;
    const isNamed = /\b(btn|button|cta)\b/i.test(`${element.id} ${element.getAttribute("class")}`);
    if (isDrawing) return isNamed;
    if (!element.matches("a") && !(isNamed && hasOwnWords(element))) return false;
    const { backgroundColor, backgroundImage, borderLeftWidth, paddingLeft } = style(element);
    const isFilled = backgroundColor !== "rgba(0, 0, 0, 0)" || backgroundImage !== "none";
    const isBoxed = (isFilled || parseFloat(borderLeftWidth) > 0) && parseFloat(paddingLeft) >= 6;
    return (isNamed || isBoxed) && Boolean(wordsOf(element));
  }

  function kindOf(element, box) {
    if (!has("logo") && isLogo(element, box)) return "logo";
    if (!has("navigation") && element.matches("nav, [role=navigation], header ul")) return "navigation";
    if (isButton(element, box)) return "button";
    if (element.matches("h1, h2, h3, [role=heading]")) return "heading";
    if ((hasOwnWords(element) || element.matches("text")) && wordsOf(element).length > 2) {
      if (typeSize(element) >= LARGE_TYPE_PX) return "heading";
      if (isDrawing) return "text";
    }
    const isPicture = element.matches("img, svg, image, video, canvas, iframe, [role=img]");
    const isBackdrop = box[2] > 0.9 * width && element.childElementCount > 0;
    if (Math.min(box[2], box[3]) >= 64 && (isPicture || (fileOf(element) && !isBackdrop)))
      return "picture";
  }

  const found = [];
  const has = (kind) => found.some((each) => each.kind === kind);
  for (const element of all) {
    if (element === root || element === document.body || found.length >= MOST_ELEMENTS) continue;
    const holder = found.findLast((each) => each.element.contains(element));
    if (holder && holder.kind !== "navigation" && !holder.isBackdrop) continue;
    const outer = visible(element);
    const kind = outer && kindOf(element, outer);
    if (!kind) continue;
    const isTight = kind === "button" || kind === "picture";
    const box = isTight ? outer : (contentOf(element) ?? (kind === "logo" && outer));
    const isBackdrop = kind === "picture" && !element.matches("svg");
    if (box) found.push({ element, kind, box, isBackdrop });
  }

  const headings = found.filter(({ kind }) => kind === "heading");
  const largest = headings
    .filter(({ box }) => box[1] < innerHeight)
    .sort((a, b) => typeSize(b.element) - typeSize(a.element))[0];
  const headline = headings.find(({ element }) => element.matches("h1")) ?? largest;
  if (headline) headline.kind = "headline";

  const elements = found.map(({ element, kind, box }) => ({
    kind,
    text: kind === "picture" ? labelOf(element) : wordsOf(element),
    box,
    marks: [
      element.id && `#${element.id}`,
      element.classList.length && `.${[...element.classList].join(".")}`,
      fileOf(element)?.slice(-80).split("/").at(-1),
    ].filter(Boolean),
  }));

  const [selected, invalid] = [[], []];
  for (const selector of selectors) {
    try {
      const matches = all.filter((element) => element.matches(selector));
      selected.push([selector, matches.map((element) => visible(element)).filter(Boolean)]);
    } catch {
      invalid.push(selector);
    }
  }
  elements.sort((a, b) => a.box[1] - b.box[1] || a.box[0] - b.box[0]);
  return { size: [width, height], elements, selected, invalid };
}
