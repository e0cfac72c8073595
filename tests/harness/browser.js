// What the scripts of the browser tests may use. browser.py puts it before each.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const one = (selector, within = document) => within.querySelector(selector);
const texts = (selector, within) => all(selector, within).map((part) => part.textContent);
const having = (selector, text, within) => all(selector, within).find((part) => part.textContent.includes(text));

// Waits until the page has loaded what it needs, and has seen its scrolls and resizes. It throws what the page has
// thrown since the first call.
async function settle() {
  const MOST_FRAMES = 2000;
  const notes = document.documentElement.dataset;
  if (!notes.isWatched) {
    notes.isWatched = true;
    window.addEventListener("error", ({ message }) => (notes.fault = message));
    window.addEventListener("unhandledrejection", ({ reason }) => (notes.fault = `${reason} ${reason?.stack}`));
  }
  for (let i = 0; i < MOST_FRAMES && !notes.fault; i++) {
    await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
    if (document.body?.getAttribute("aria-busy") !== "true" && !notes.fault) return;
  }
  throw new Error(`the page has failed: ${notes.fault ?? "it stays busy"}`);
}

// A point near the start of the element that a click would hit it at, or null.
function visiblePoint(part) {
  const box = part.getClientRects()[0];
  if (!box) return null;
  const point = [Math.round(box.x + Math.min(box.width / 2, 12)), Math.round(box.y + Math.min(box.height / 2, 8))];
  return part.contains(document.elementFromPoint(...point)) ? point : null;
}

function pointOn(part) {
  const point = part && visiblePoint(part);
  if (!point) throw new Error(part ? `“${part.textContent}” is not on the screen` : "there is no such element");
  return point;
}

// As red, green, blue and opacity, from 0 to 255.
const pen = Object.assign(document.createElement("canvas"), { width: 1, height: 1 }).getContext("2d");
const knownColours = new Map();
function colourOf(css) {
  if (!knownColours.has(css)) {
    pen.clearRect(0, 0, 1, 1);
    pen.fillStyle = css;
    pen.fillRect(0, 0, 1, 1);
    knownColours.set(css, [...pen.getImageData(0, 0, 1, 1).data]);
  }
  return knownColours.get(css);
}

function backgroundOf(part) {
  if (part.matches("svg text")) return colourOf(getComputedStyle(part.parentElement.firstChild).fill);
  const colour = colourOf(getComputedStyle(part).backgroundColor);
  return colour[3] ? colour : backgroundOf(part.parentElement);
}

// WCAG's ratio, for the text on the page that has the least, with that text.
function leastContrast() {
  const linear = (value) => (value <= 10 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const luminance = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const hasText = (part) => part.value || [...part.childNodes].some((child) => child.data?.trim());
  const ratios = all("body *").filter((part) => part.checkVisibility()).flatMap((part) => {
    const inks = [];
    if (hasText(part)) inks.push(getComputedStyle(part)[part.matches("svg text") ? "fill" : "color"]);
    if (part.dataset.line) inks.push(getComputedStyle(part, "::before").color);
    return inks.map((ink) => luminance(colourOf(ink)) / luminance(backgroundOf(part)))
      .map((ratio) => [Math.max(ratio, 1 / ratio), `${part.getAttribute("class")}: ${part.textContent}`]);
  });
  return ratios.reduce((least, next) => (next[0] < least[0] ? next : least));
}
