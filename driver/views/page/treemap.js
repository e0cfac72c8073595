// Draws the tree that `pencil size --format json` prints. Each box has an area in proportion to its bytes.
"use strict";

const LABEL_HEIGHT = 16, MARGIN = 2, SMALLEST_SIDE = 3, DEEPEST = 2;
const root = JSON.parse(document.getElementById("data").textContent);
const map = document.querySelector("main");
let path = [root];

function sizeText(bytes) {
  return bytes < 1e3 ? `${bytes} B` : bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(2)} MB`;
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

function drawBox(trail, { x, y, width, height }, hue) {
  const node = trail.at(-1), depth = trail.length - path.length - 1;
  const box = map.appendChild(document.createElement("div"));
  box.className = "box";
  box.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px; --hue: ${hue}; --depth: ${depth}`;
  if (width > 30 && height >= LABEL_HEIGHT) box.textContent = `${node.name} ${sizeText(node.bytes)}`;
  box.title = `${trail.slice(1).map((part) => part.name).join(" › ")}: ${sizeText(node.bytes)}, ` +
    `${((100 * node.bytes) / root.bytes).toFixed(1)}% of the file, ${sizeText(node.code)} of code`;
  box.onmouseenter = box.onfocus = () => { document.getElementById("detail").textContent = box.title; };
  box.onclick = () => show(node.children ? trail : trail.slice(0, -1));
  box.onkeydown = (event) => event.key === "Enter" && box.click();
  if (depth === 0) box.tabIndex = 0;
  const inside = { x: x + MARGIN, y: y + LABEL_HEIGHT, width: width - 2 * MARGIN, height: height - LABEL_HEIGHT - MARGIN };
  if (depth < DEEPEST && node.children && inside.width > 20 && inside.height > 12)
    for (const [child, place] of tile(node.children, inside)) drawBox([...trail, child], place, hue);
}

function show(trail) {
  path = trail;
  document.querySelector("nav").replaceChildren(...path.map((node, index) => {
    const button = document.createElement("button");
    button.textContent = `${node.name} ${sizeText(node.bytes)}`;
    button.onclick = () => show(path.slice(0, index + 1));
    return button;
  }));
  map.replaceChildren();
  tile(path.at(-1).children, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight })
    .forEach(([node, place], index) => drawBox([...path, node], place, (210 + 137.5 * index) % 360));
}

addEventListener("resize", () => show(path));
addEventListener("keydown", (event) => event.key === "Escape" && path.length > 1 && show(path.slice(0, -1)));
show(path);
