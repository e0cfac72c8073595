// The pane with the current column's graph, and the camera that looks at it.

const SMALLEST_SCALE = 0.01, LEGIBLE_SCALE = 0.7, LARGEST_SCALE = 3, ZOOM_STEP = 1.4;
const LONGEST_LABEL = 80;

// The camera puts the graph's point (x, y) in the middle of the pane. While it is fitted, it shows the whole.
const camera = { x: 0, y: 0, scale: 1, isFitted: true };
let graph = { nodes: [], width: 0, height: 0 };

const graphRoom = () => find("#graph svg").getBoundingClientRect();
const middleOf = ({ box }) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });

function moveCamera(changes) {
  const { x, y, scale } = Object.assign(camera, { isFitted: false }, changes);
  const { width, height } = graphRoom();
  const transform = `translate(${width / 2 - x * scale},${height / 2 - y * scale}) scale(${scale})`;
  find("#graph svg > g").setAttribute("transform", transform);
}

function fittingScale() {
  const { width, height } = graphRoom();
  return Math.max(SMALLEST_SCALE, Math.min(1, width / (graph.width || 1), height / (graph.height || 1)));
}

const fitGraph = () => moveCamera({ x: graph.width / 2, y: graph.height / 2, scale: fittingScale(), isFitted: true });

// A graph that would be too small to read starts at its entry.
function startCamera() {
  if (fittingScale() >= LEGIBLE_SCALE || !graph.nodes.length) return fitGraph();
  const scale = graph.hasCode ? 1 : LEGIBLE_SCALE;
  moveCamera({ x: middleOf(graph.nodes[0]).x, y: graphRoom().height / 2 / scale, scale });
}

// The point that is (dx, dy) pixels from the middle of the pane stays there.
function zoomGraph(factor, dx = 0, dy = 0) {
  const scale = Math.max(Math.min(fittingScale(), LEGIBLE_SCALE), Math.min(LARGEST_SCALE, camera.scale * factor));
  const shift = 1 / camera.scale - 1 / scale;
  moveCamera({ x: camera.x + dx * shift, y: camera.y + dy * shift, scale });
}

function isInView(node) {
  const [{ x, y }, { width, height }] = [middleOf(node), graphRoom()];
  const isWithin = (distance, room) => Math.abs(distance) * camera.scale < room / 2 - 8;
  return isWithin(x - camera.x, width) && isWithin(y - camera.y, height);
}

function selectedNodes(selection) {
  const indexes = selection ? indexesOfSelected(graph.nodes, selection, (node, key) => node.keys.has(key)) : [];
  return indexes.map((index) => graph.nodes[index]);
}

function followSelection(selection) {
  const nodes = selectedNodes(selection);
  if (nodes.length && !nodes.some(isInView)) moveCamera(middleOf(nodes[0]));
}

function paintGraph(selections) {
  for (const node of graph.nodes) {
    const found = selections.findLast(({ strong, soft }) => [...strong, ...soft].some((key) => node.keys.has(key)));
    node.element.style.setProperty("--lit", found ? (graph.hasCode ? softColour : strongColour)(found.hue) : "");
  }
}

// The blocks that the user is looking at, the likeliest first.
function landmarks() {
  const distanceOf = (node) => Math.hypot(middleOf(node).x - camera.x, middleOf(node).y - camera.y);
  const nearest = graph.nodes.toSorted((a, b) => distanceOf(a) - distanceOf(b));
  return [...selectedNodes(shown.selections.at(-1)).filter(isInView), ...nearest];
}

// The first of those that is still there stays where it was. CIL and IR name their blocks apart, but share offsets.
function keepPlace(earlier) {
  const byName = new Map(graph.nodes.map((node) => [node.name, node]));
  const byOffset = new Map(graph.nodes.toReversed().flatMap((node) => node.offsets.map((offset) => [offset, node])));
  for (const old of earlier) {
    const heir = byName.get(old.name) ?? byOffset.get(old.offsets.find((offset) => byOffset.has(offset)));
    if (!heir) continue;
    const [from, to] = [middleOf(old), middleOf(heir)];
    return moveCamera({ x: camera.x + to.x - from.x, y: camera.y + to.y - from.y });
  }
  startCamera();
}

function nodesOf(column, hasCode) {
  const nodes = [];
  for (const line of column.lines) {
    if (line.label) nodes.push({ name: line.label, ...column.blocks.get(line.label), lines: [] });
    nodes.at(-1)?.lines.push(line);
  }
  return nodes.map((node) => ({
    ...node,
    labels: hasCode ? node.lines.map((line) => line.shortText.slice(0, LONGEST_LABEL)) : [node.name],
    keys: new Set(node.lines.flatMap((line) => line.keys)),
    offsets: node.lines.flatMap((line) => line.frames[0]?.offset ?? []),
  }));
}

// With its code, the graph takes the room of the columns.
function showGraph(column, hasCode, isNewMethod) {
  const earlier = isNewMethod || (camera.isFitted && hasCode !== graph.hasCode) ? [] : landmarks();
  const staysFitted = !isNewMethod && camera.isFitted && hasCode === graph.hasCode;
  if (hasCode !== Boolean(graph.hasCode)) {
    find(hasCode ? "#columns" : "#side .splitter").after(find("#graph"));
    camera.scale = 1;
  }
  const build = column.isOther ? `, with ${DATA.against}` : "";
  const title = `graph ${column.pair ? "of" : "after"} ${titleOf(column)}${build}`;
  Object.assign(find("#graph-title"), { title, textContent: title });
  find("#enlarge").textContent = hasCode ? "Close" : "With code";
  find("#enlarge").onclick = () => go({ graph: hasCode ? null : "code" }, { isJump: true });
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = getComputedStyle(find("#source .rows")).font;
  const nodes = nodesOf(column, hasCode);
  const drawing = find("#graph svg > g");
  drawing.replaceChildren();
  graph = { nodes, hasCode, ...drawGraph(drawing, nodes, { width: pen.measureText("0").width, height: ROW_HEIGHT }) };
  for (const node of nodes) node.element.token = `block:${node.name}`;
  if (staysFitted) fitGraph();
  else keepPlace(earlier);
}

function onGraphWheel(event) {
  const room = graphRoom();
  const pixels = event.deltaY * (event.deltaMode ? ROW_HEIGHT * 2 : event.ctrlKey ? 4 : 1);
  event.preventDefault();
  const factor = ZOOM_STEP ** Math.max(-1, Math.min(1, -pixels / 150));
  zoomGraph(factor, event.x - room.x - room.width / 2, event.y - room.y - room.height / 2);
}

// A press that hardly moves is a click.
function onGraphPress(press) {
  const start = { ...camera };
  const token = press.target.closest(".node")?.token;
  let isDrag = false;
  trackDrag(press, (dx, dy) => {
    isDrag ||= Math.hypot(dx, dy) > 4;
    if (isDrag) moveCamera({ x: start.x - dx / start.scale, y: start.y - dy / start.scale });
  }, () => !isDrag && token && toggleSelection(token, press, find("#graph")));
}

function setUpGraph() {
  const svg = find("#graph svg");
  svg.addEventListener("wheel", onGraphWheel, { passive: false });
  svg.onpointerdown = onGraphPress;
  find("#zoom-in").onclick = () => zoomGraph(ZOOM_STEP);
  find("#zoom-out").onclick = () => zoomGraph(1 / ZOOM_STEP);
  find("#fit").onclick = fitGraph;
  new ResizeObserver(() => (camera.isFitted ? fitGraph() : moveCamera({}))).observe(find("#graph"));
}
