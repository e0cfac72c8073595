// Draws a control-flow graph in layers, after Sugiyama: rank the blocks, order each rank, then spread it out.

const EDGE_CLASSES = ["plain", "taken", "untaken", "exception"]; // As EdgeKind in ir/text/listing.h.
const GAP = { x: 14, y: 26 };
const LONGEST_ROUTED_EDGE = 40; // In ranks. A longer one takes no room in those that it crosses.

function svgElement(parent, tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return parent.appendChild(made);
}

// Marks the edges that close loops, and gives each node the length of the longest other path to it.
function rankNodes(nodes) {
  const finished = [];
  for (const root of nodes) {
    for (const path = root.state ? [] : [[root, 0]]; path.length; ) {
      const [node, next] = path.at(-1);
      const edge = node.edges[next];
      node.state = edge ? "open" : "done";
      path.at(-1)[1]++;
      if (!edge) finished.push(path.pop()[0]);
      else if (edge.to.state === "open") edge.isBackward = true;
      else if (!edge.to.state) path.push([edge.to, 0]);
    }
  }
  for (const node of finished.reverse())
    for (const edge of node.edges) if (!edge.isBackward) edge.to.rank = Math.max(edge.to.rank, node.rank + 1);
}

// An edge gets a bend in each rank that it crosses. A backward one also gets one beside each of its ends.
function buildRanks(nodes) {
  const ranks = [];
  const place = (item) => ((ranks[item.rank] ??= []).push(Object.assign(item, { above: [], below: [] })), item);
  nodes.forEach(place);
  for (const node of nodes) {
    for (const edge of node.edges) {
      const [top, bottom] = edge.isBackward ? [edge.to.rank, node.rank] : [node.rank + 1, edge.to.rank - 1];
      edge.bends = [];
      for (let rank = top; rank <= bottom && bottom - top < LONGEST_ROUTED_EDGE; rank++)
        edge.bends.push(place({ rank, width: 0, height: 0 }));
      const chain = edge.isBackward ? edge.bends : [node, ...edge.bends, edge.to];
      for (let i = 1; i < chain.length; i++) {
        chain[i].above.push(chain[i - 1]);
        chain[i - 1].below.push(chain[i]);
      }
      if (!edge.isBackward || !edge.bends.length) continue;
      edge.bends[0].beside = edge.to;
      edge.bends.at(-1).beside = node;
      edge.bends.reverse();
    }
  }
  return ranks;
}

// Moves each item as near to the mean of its neighbours as the others allow, by pooling those that collide.
function spreadRank(rank, side) {
  for (const item of rank) {
    const near = item[side];
    item.wish = near.length ? near.reduce((sum, other) => sum + other.x, 0) / near.length : (item.x ?? 0);
  }
  for (const item of rank)
    if (item.beside && !item[side].length) item.wish = item.beside.wish - item.beside.width / 2 - GAP.x;
  rank.sort((a, b) => a.wish - b.wish);
  const pools = [];
  let edge = 0;
  for (const item of rank) {
    item.offset = edge + item.width / 2;
    edge += item.width + GAP.x;
    let pool = { sum: item.wish - item.offset, count: 1 };
    while (pools.length && pools.at(-1).sum / pools.at(-1).count > pool.sum / pool.count) {
      const before = pools.pop();
      pool = { sum: before.sum + pool.sum, count: before.count + pool.count };
    }
    pools.push(pool);
  }
  let next = 0;
  for (const pool of pools)
    for (const end = next + pool.count; next < end; next++) rank[next].x = pool.sum / pool.count + rank[next].offset;
}

function placeRanks(ranks) {
  for (const side of ["above", "below", "above", "below", "above"])
    for (const rank of side === "above" ? ranks : [...ranks].reverse()) spreadRank(rank, side);
  const items = ranks.flat();
  const left = items.reduce((least, item) => Math.min(least, item.x - item.width / 2), Infinity) - GAP.x;
  let y = GAP.y;
  for (const rank of ranks) {
    const height = rank.reduce((most, item) => Math.max(most, item.height), 0);
    for (const item of rank) Object.assign(item, { x: item.x - left, y, floor: y + height });
    y += height + GAP.y;
  }
  return { width: items.reduce((most, item) => Math.max(most, item.x + item.width / 2), 0) + GAP.x, height: y };
}

function drawEdge(svg, from, edge, index) {
  const to = edge.to;
  let [x, y] = [from.x + ((index + 1) / (from.edges.length + 1) - 0.5) * from.width * 0.8, from.floor];
  let path = `M${x},${from.y + from.height} V${y}`;
  const curveTo = (endX, endY, leave, arrive) => {
    path += ` C${x},${y + leave} ${endX},${endY + arrive} ${endX},${endY}`;
    [x, y] = [endX, endY];
  };
  const pull = GAP.y * 0.6;
  edge.bends.forEach((bend, i) => {
    if (edge.isBackward) curveTo(bend.x, bend.floor, i ? -pull : pull, pull);
    else curveTo(bend.x, bend.y, pull, -pull);
    y = edge.isBackward ? bend.y : bend.floor;
    path += ` V${y}`;
  });
  const reach = to.width * 0.3;
  const endX = to.x + Math.max(-reach, Math.min(reach, (x - to.x) / 3));
  curveTo(endX, to.y - 5, edge.isBackward && edge.bends.length ? -pull : pull, -pull * 0.8);
  const kind = EDGE_CLASSES[edge.kind];
  svgElement(svg, "path", { class: `edge ${kind} ${edge.isBackward ? "backward" : ""}`, d: path });
  svgElement(svg, "path", { class: `arrow ${kind}`, d: `M${endX - 4},${to.y - 6} h8 l-4,6 z` });
}

// Each block has `name`, `isCold`, `edges` as [name, kind] and `labels`, its lines of text.
// It gains `element` and `box`. Returns the size of the whole.
function drawGraph(svg, blocks, letter) {
  const nodes = blocks.map((block) => ({
    block,
    rank: 0,
    width: block.labels.reduce((most, label) => Math.max(most, label.length), 0) * letter.width + 14,
    height: block.labels.length * letter.height + 6,
  }));
  const byName = new Map(nodes.map((node) => [node.block.name, node]));
  for (const node of nodes)
    node.edges = node.block.edges.map(([name, kind]) => ({ to: byName.get(name), kind })).filter((edge) => edge.to);
  rankNodes(nodes);
  const size = placeRanks(buildRanks(nodes));
  const headingOf = (edge) => (edge.bends[0] ?? edge.to).x;
  for (const node of nodes)
    node.edges.sort((a, b) => headingOf(a) - headingOf(b)).forEach((edge, index) => drawEdge(svg, node, edge, index));
  for (const { block, x, y, width, height } of nodes) {
    block.box = { x: x - width / 2, y, width, height };
    const transform = `translate(${block.box.x},${y})`;
    block.element = svgElement(svg, "g", { class: `node ${block.isCold ? "cold" : ""}`, transform });
    svgElement(block.element, "rect", { width, height, rx: 4 });
    block.labels.forEach((label, i) => {
      svgElement(block.element, "text", { x: 7, y: (i + 1) * letter.height - 1 }).textContent = label;
    });
  }
  return size;
}
