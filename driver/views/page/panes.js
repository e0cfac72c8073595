// The borders that resize the panes. A size is a CSS variable. It depends on the screen, so it is kept in the tab's
// history, where it outlasts a reload, and not in the address.

const KEY_STEP = 24;
const paneSizes = { ...history.state?.paneSizes };

// `pane` finds what a border resizes, and `sign` says which way that grows.
const BORDERS = {
  side: { pane: () => find("#side"), axis: "width", sign: 1, least: 0 },
  last: { pane: () => find("#last"), axis: "width", sign: -1, least: 0 },
  column: { pane: (border) => border.parentElement, axis: "width", sign: 1, least: 120 },
  source: { pane: () => find("#source"), axis: "height", sign: 1, least: 26 },
  trail: { pane: () => find("#trail"), axis: "height", sign: -1, least: 8 },
};

function trackDrag(press, onMove, onEnd) {
  const target = press.currentTarget;
  if (press.button) return;
  press.preventDefault();
  target.setPointerCapture(press.pointerId);
  target.onpointermove = (event) => onMove(event.x - press.x, event.y - press.y);
  target.onpointerup = target.onpointercancel = () => {
    target.onpointermove = target.onpointerup = target.onpointercancel = null;
    onEnd();
  };
}

// Null gives the pane its default.
function setPaneSize(name, pixels) {
  paneSizes[name] = pixels;
  find("main").style.setProperty(`--${name}`, pixels === null ? "" : `${pixels}px`);
}

const keepPaneSizes = () => history.replaceState({ paneSizes }, "");

function makeSplitter(border, name) {
  const { pane, axis, sign, least } = BORDERS[name];
  const measure = () => pane(border).getBoundingClientRect()[axis];
  const resize = (pixels) => {
    // Columns share one width, so the one that is dragged must be held in place.
    const left = pane(border).getBoundingClientRect().left;
    setPaneSize(name, pixels === null ? null : Math.max(least, pixels));
    if (name === "column") find("#columns").scrollLeft += pane(border).getBoundingClientRect().left - left;
    fillColumnsInView();
  };
  border.setAttribute("role", "separator");
  border.setAttribute("aria-orientation", axis === "width" ? "vertical" : "horizontal");
  if (name !== "column") border.tabIndex = 0;
  // A border takes the arrows only if Tab has led to it.
  border.onmousedown = (event) => event.preventDefault();
  border.onpointerdown = (press) => {
    const start = measure();
    trackDrag(press, (dx, dy) => resize(start + sign * (axis === "width" ? dx : dy)), keepPaneSizes);
  };
  border.ondblclick = () => {
    resize(null);
    keepPaneSizes();
  };
  border.onkeydown = (event) => {
    const step = (axis === "width" ? { ArrowLeft: -1, ArrowRight: 1 } : { ArrowUp: -1, ArrowDown: 1 })[event.key];
    if (!step) return;
    event.stopPropagation();
    resize(measure() + sign * step * KEY_STEP);
    keepPaneSizes();
  };
}

function setUpPanes() {
  for (const [name, pixels] of Object.entries(paneSizes)) setPaneSize(name, pixels);
  for (const border of document.querySelectorAll(".splitter")) makeSplitter(border, border.dataset.size);
  find("#columns").onscroll = fillColumnsInView;
  new ResizeObserver(() => {
    fitColumns();
    if (shown.current) scrollToColumn(shown.current);
    fillColumnsInView();
  }).observe(find("#columns"));
}
