// @ts-check
// Added to a page of `explain`: replaces it by what the browser made of it.

/** @param {string} selector */
const all = (selector) => [...document.querySelectorAll(selector)];

/** The relative luminance of WCAG. @param {string} colour */
function luminance(colour) {
  const [red, green, blue] = (colour.match(/\d+/g) ?? []).map((part) => (Number(part) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

const paper = luminance(getComputedStyle(document.body).backgroundColor);

/** @param {string} colour */
const contrast = (colour) => (Math.max(luminance(colour), paper) + 0.05) / (Math.min(luminance(colour), paper) + 0.05);

/** What the pointer finds at the middle of an edge. @param {Element} edge */
function tooltip(edge) {
  edge.scrollIntoView({ block: "center" });
  const path = /** @type {SVGPathElement} */ (edge.querySelector("path"));
  const middle = path.getPointAtLength(path.getTotalLength() / 2).matrixTransform(path.getScreenCTM() ?? undefined);
  return document.elementFromPoint(middle.x, middle.y)?.parentElement?.querySelector("title")?.textContent;
}

const names = all(".op").map((name) => name.getBoundingClientRect());
document.body.textContent = JSON.stringify({
  heading: all("h1")[0].textContent,
  source: all("#source")[0].textContent,
  operations: all(".op").map((name) => name.textContent),
  dark: paper < 0.5,
  contrast: Math.min(...all(".lattice text").map((text) => contrast(getComputedStyle(text).fill))),
  overlaps: names.filter((box, index) => index > 0 && box.top === names[index - 1].top && box.left < names[index - 1].right).length,
  scrollsSideways: [document.documentElement, ...all(".row")].some((box) => box.scrollWidth > box.clientWidth),
  rows: all(".row").length,
  chosen: all(".chosen").length,
  linked: all(".lattice a").filter((link) => document.querySelector(link.getAttribute("href") ?? "")).length,
  rejectedOpacity: Number(getComputedStyle(all(".rejected .line")[0]).opacity),
  tooltips: [".chosen", ".rejected"].map((kind) => tooltip(all(kind)[0])),
  fetched: performance.getEntriesByType("resource").length,
}).replace(/[<>&]/g, (mark) => "\\u00" + mark.charCodeAt(0).toString(16));
