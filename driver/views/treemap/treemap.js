// Draws the tree that `pencil size --format json` prints. Each box has an area in proportion to its bytes. With
// --against, its colour says how it has changed, and a list has the largest changes, those of what is gone included.
// The address has a `path` for each box that is looked into, and then a `select` for each step to the selected part.

const LABEL_HEIGHT = 16, MARGIN = 2, SMALLEST_SIDE = 3, DEEPEST = 2, MOST_CHANGES = 100;
const HINT = "Click a box to look inside it. Esc goes up.";
const isCompared = "before" in DATA;

// The trails from the root to the box that fills the map, and to the selected part or null.
let path, selected;

function sizeText(bytes) {
  return bytes < 1e3 ? `${bytes} B` : bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(2)} MB`;
}

const growthOf = (node) => (isCompared ? node.bytes - node.before : 0);
const growthText = (node) => `${growthOf(node) > 0 ? "+" : "−"}${sizeText(Math.abs(growthOf(node)))}`;
const labelOf = (node) => `${node.name} ${sizeText(node.bytes)}${growthOf(node) ? ` (${growthText(node)})` : ""}`;
const namesOf = (trail) => trail.map(({ name }) => name);

function describe(trail) {
  const node = trail.at(-1);
  const share = `${((100 * node.bytes) / DATA.bytes).toFixed(1)}% of the file`;
  const earlier = !isCompared ? "" : node.before ? `, ${sizeText(node.before)} before` : ", new";
  const now = node.bytes ? `${sizeText(node.bytes)}, ${share}, ${sizeText(node.code)} of code` : "gone";
  return `${namesOf(trail.slice(1)).join(" › ")}: ${now}${earlier}`;
}

// A part without parts is selected in the box that has it.
function goTo(trail) {
  const end = trail.findLastIndex((part) => part.children && part.bytes) + 1;
  go({ path: namesOf(trail.slice(1, end)), select: namesOf(trail.slice(end)) }, { isJump: true });
}

// The squarified layout of Bruls, Huizing and van Wijk: a row along the shorter side grows while its boxes get squarer.
function tile(nodes, { x, y, width, height }) {
  const scale = (width * height) / nodes.reduce((sum, node) => sum + node.bytes, 0);
  const areas = nodes.map((node) => node.bytes * scale);
  const tiles = [];
  for (let first = 0; first < nodes.length && areas[first] >= SMALLEST_SIDE ** 2;) {
    const isColumn = width >= height, side = Math.min(width, height);
    const worst = (area, last) => Math.max(areas[first] * (side / area) ** 2, (area / side) ** 2 / areas[last]);
    let end = first + 1, area = areas[first];
    while (end < nodes.length && worst(area + areas[end], end) <= worst(area, end - 1)) area += areas[end++];
    const thickness = area / side;
    for (let offset = 0; first < end; first++) {
      const length = areas[first] / thickness;
      const place = isColumn ? { x, y: y + offset, width: thickness, height: length }
                             : { x: x + offset, y, width: length, height: thickness };
      tiles.push([nodes[first], place]);
      offset += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return tiles;
}


function colourBox(box, node, hue) {
  const growth = growthOf(node);
  const strength = Math.sqrt(Math.abs(growth) / Math.max(node.bytes, node.before));
  box.style.setProperty("--hue", !isCompared ? hue : growth > 0 ? 25 : 150);
  box.style.setProperty("--chroma", !isCompared ? 0.05 : growth ? 0.02 + 0.09 * strength : 0);
}

function drawBox(trail, { x, y, width, height }, hue) {
  const node = trail.at(-1), depth = trail.length - path.length - 1;
  const box = element(find("#map"), "div", node === selected?.at(-1) ? "box selected" : "box");
  box.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px; --depth: ${depth}`;
  colourBox(box, node, hue);
  if (width > 30 && height >= LABEL_HEIGHT) box.textContent = labelOf(node);
  box.title = describe(trail);
  box.onmouseenter = box.onfocus = () => { find("#detail").textContent = box.title; };
  box.onclick = () => goTo(trail);
  box.onkeydown = (event) => event.key === "Enter" && box.click();
  if (depth === 0) box.tabIndex = 0;
  const room = { width: width - 2 * MARGIN, height: height - LABEL_HEIGHT - MARGIN };
  const inside = { x: x + MARGIN, y: y + LABEL_HEIGHT, ...room };
  if (depth < DEEPEST && node.children && inside.width > 20 && inside.height > 12)
    for (const [child, place] of tile(node.children, inside)) drawBox([...trail, child], place, hue);
}

function drawMap() {
  const map = find("#map");
  map.replaceChildren();
  tile(path.at(-1).children, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight })
    .forEach(([node, place], index) => drawBox([...path, node], place, (250 + 137.5 * index) % 360));
}

// The trails to the smallest parts that have changed. What is new or gone as a whole counts as one.
function changesWithin(trail) {
  return trail.at(-1).children.flatMap((node) => {
    if (node.children && node.bytes && node.before) return changesWithin([...trail, node]);
    return growthOf(node) ? [[...trail, node]] : [];
  });
}

function listChanges() {
  const list = find("#changes");
  const changes = changesWithin(path).sort((a, b) => Math.abs(growthOf(b.at(-1))) - Math.abs(growthOf(a.at(-1))));
  list.replaceChildren();
  element(list, "b", "", changes.length ? "The largest changes" : "Nothing here has changed.");
  for (const trail of changes.slice(0, MOST_CHANGES)) {
    const node = trail.at(-1);
    const row = Object.assign(button(list, "", () => goTo(trail)), { title: describe(trail) });
    row.classList.toggle("selected", node === selected?.at(-1));
    element(row, "span", growthOf(node) > 0 ? "grown" : "shrunk", growthText(node));
    element(row, "span", "", namesOf(trail.slice(Math.max(path.length, trail.length - 2))).join(" › "));
    element(row, "small", "", !node.before ? "new" : node.bytes ? "" : "gone");
  }
  if (changes.length > MOST_CHANGES) element(list, "small", "", `${changes.length - MOST_CHANGES} more`);
}

// As far as the names lead.
function follow(start, names, isFit) {
  const trail = [...start];
  for (const name of names) {
    const node = trail.at(-1).children?.find((child) => child.name === name && isFit(child));
    if (!node) {
      find("#notice").textContent ||= `This report has no “${name}” in ${trail.at(-1).name}.`;
      break;
    }
    trail.push(node);
  }
  return trail;
}

const showDetail = () => { find("#detail").textContent = selected ? describe(selected) : HINT; };

function showAddress() {
  const address = readAddress();
  find("#notice").textContent = "";
  path = follow([DATA], address.getAll("path"), (node) => node.children && node.bytes);
  selected = follow(path, address.getAll("select"), () => true);
  if (selected.length === path.length) selected = null;
  document.title = `${path.at(-1).name} · pencil size`;
  find("nav").replaceChildren();
  path.forEach((node, index) => button(find("nav"), labelOf(node), () => goTo(path.slice(0, index + 1))));
  showDetail();
  if (isCompared) listChanges();
  drawMap();
}

find("#changes").hidden = !isCompared;
find("#map").onmouseleave = showDetail;
addEventListener("resize", drawMap);
addEventListener("keydown", (event) => event.key === "Escape" && goTo(path.length > 1 ? path.slice(0, -1) : path));
addEventListener("hashchange", showAddress);
showAddress();
