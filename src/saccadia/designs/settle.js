// Brings a page to how a reader would have seen it: scrolled through, loaded and at rest.
async function settle({ mostPixels }) {
  const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
  const frame = () => new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
  const atMost = (ms, promise) => Promise.race([promise, pause(ms)]);
  const height = () => (document.scrollingElement ?? document.documentElement).scrollHeight;

  // Until scripts have stopped building the page and fading its parts in.
  async function rest() {
    let changed = true;
    const watcher = new MutationObserver(() => (changed = true));
    watcher.observe(document, { childList: true, subtree: true, attributeFilter: ["style"] });
    for (let round = 0; changed && round < 15; round++) {
      changed = false;
      await pause(document.scripts.length ? 150 : 0);
    }
    watcher.disconnect();
  }

  // Some pages stand still while a large panel inside them scrolls. That panel is let out.
  function unroll() {
    const panel = [...document.querySelectorAll("body, body *")].find(
      (each) =>
        each.clientHeight > innerHeight / 2 &&
        each.clientWidth > innerWidth / 2 &&
        each.scrollHeight > each.clientHeight + 20 &&
        /auto|scroll/.test(getComputedStyle(each).overflowY),
    );
    for (let each = panel; each; each = each.parentElement) {
      const loose = { height: "auto", "max-height": "none", overflow: "visible", bottom: "auto" };
      if (getComputedStyle(each).position === "fixed") loose.position = "absolute";
      for (const rule of Object.entries(loose)) each.style.setProperty(...rule, "important");
    }
  }

  await rest();
  for (const each of document.querySelectorAll("body *"))
    if (getComputedStyle(each).contentVisibility === "auto") each.style.contentVisibility = "visible";
  if (height() < innerHeight + 20) unroll();
  if (height() * innerWidth > mostPixels) return;
  for (const image of document.images) image.loading = "eager";
  // Only as far as the page reaches now, since some grow for ever.
  const end = Math.min(height(), 100 * innerHeight) - innerHeight;
  for (let top = 0; top < end; ) {
    scrollTo({ top: (top += 0.8 * innerHeight), behavior: "instant" });
    await frame();
    await frame();
  }
  scrollTo({ top: 0, left: 0, behavior: "instant" });
  if (end > 0) await rest();
  const images = [...document.images].map((image) => image.decode());
  await atMost(5000, Promise.allSettled([document.fonts.ready, ...images]));
  await frame();
  for (const animation of document.getAnimations()) {
    const ends = Number.isFinite(animation.effect?.getComputedTiming().endTime);
    if (ends && animation.playbackRate) animation.finish();
    else animation.cancel();
  }
}
