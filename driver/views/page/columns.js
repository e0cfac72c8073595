// Shows one method at a time from the JSON that driver/views/view-page.c writes:
//   sources  [{method, path, first, lines}]: the method's own, then those of what was inlined
//   origins  [[source, line, CIL offset], ...] for each place that code comes from, the outermost call first
//   lines    [kind, origin or -1, part, ...], where a part is text or [text, variable or -1, name or null]
//   stages   [{name, isPass, rows, blocks}], with only the name if nothing changed. A row is 3 * line + change.
//   remarks  [source, line, text]
// Whatever can be selected has keys, which are also its classes, so one style rule lights it up in every column.
"use strict";

const DATA = JSON.parse(document.getElementById("data").textContent);
const KINDS = ["declaration", "label", "instruction"]; // As LineKind in ir/text/listing.h.
const CHANGES = ["kept", "added", "removed"]; // As Change in driver/views/diff.h.
const COLOURS = ["255 196 0", "0 170 255", "255 80 200", "0 200 140", "255 120 40", "150 110 255"];
const ROW_HEIGHT = 17;
const MOST_EAGER_ROWS = 3000; // A method with more gets each column when that scrolls into view.
const TOKEN = /"(?:\\.|[^"\\])*"|;.*|[\p{L}_.][\p{L}\d_.]*|\d[\w.]*/gu;

const find = (selector) => document.querySelector(selector);
const highlights = document.head.appendChild(document.createElement("style"));
let method, columns, current, selections, nameIndexes, watcher;

function element(parent, tag, className = "", text = "") {
  const made = parent.appendChild(document.createElement(tag));
  if (className) made.className = className;
  if (text) made.textContent = text;
  return made;
}

function nameKey(prefix, name) {
  if (!nameIndexes.has(name)) nameIndexes.set(name, nameIndexes.size);
  return prefix + nameIndexes.get(name);
}

// A part of a struct, such as `point.X`, goes with the whole.
const valueKeys = ([, variable, name]) => [
  ...(name ? [nameKey("n", name.split(".")[0])] : []),
  ...(variable >= 0 ? [`v${variable}`] : []),
];

function readLine([kind, origin, ...parts]) {
  parts[0] = parts[0].replace(/^ {4}/, " ");
  const frames = method.origins[origin] ?? [];
  const known = frames.filter(([, line]) => line);
  const places = known.map(([source, line]) => `s${source}-${line}`);
  const offsets = frames.length ? [`c${frames[0][2]}`] : [];
  const text = parts.map((part) => (Array.isArray(part) ? part[0] : part)).join("");
  const values = parts.filter(Array.isArray).map(valueKeys);
  const label = KINDS[kind] === "label" ? [nameKey("b", text.split(":")[0])] : [];
  const keys = [...places, ...offsets, ...values.flat(), ...label];
  return { kind: KINDS[kind], frames, parts, text, places, offsets, values, keys, number: known[0]?.[1] };
}

// Rows.

function appendText(row, text, column, isCode) {
  const isStart = !row.firstChild;
  let done = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const before = text.slice(0, index);
    const startsStatement = isStart && /^ +([0-9a-f]{4}  )?$/.test(before);
    let className = "";
    if (token[0] === ";" || (isStart && column.name === "cil" && /^ +$/.test(before) && isCode)) className = "comment";
    else if (column.blockNames.has(token)) className = `block ${nameKey("b", token)}`;
    else if (/^["\d]/.test(token)) className = "constant";
    else if (isCode && /^[a-z]/.test(token) && (startsStatement || before.endsWith("= "))) className = "operation";
    if (!className) continue;
    row.append(text.slice(done, index));
    element(row, "span", className, token);
    done = index + token.length;
  }
  row.append(text.slice(done));
}

function fillColumn(column) {
  if (column.body.firstChild) return;
  const rows = document.createDocumentFragment();
  for (const { line, change } of column.rows) {
    const classes = ["row", line.kind, change, ...line.places, ...line.offsets];
    const row = element(rows, "div", classes.join(" ") + (line.frames.length > 1 ? " inlined" : ""));
    row.line = line;
    row.dataset.line = line.number ?? "";
    for (const part of line.parts) {
      if (Array.isArray(part)) element(row, "span", ["value", ...valueKeys(part)].join(" "), part[0]);
      else appendText(row, part, column, line.kind === "instruction");
    }
  }
  column.body.append(rows);
}

function describeOrigin({ frames }) {
  const places = frames.map(([source, line, offset]) => {
    const place = line ? `line ${line}` : `IL_${offset.toString(16).padStart(4, "0")}`;
    return `${method.sources[source].method}, ${place}`;
  });
  return places.join("\ninlines ");
}

function fillSourceRow(row, text) {
  for (const part of text.split(/("(?:\\.|[^"\\])*"|\/\/.*|[\p{L}_][\p{L}\d_]*)/u)) {
    if (part.startsWith("//")) element(row, "span", "comment", part);
    else if (part.startsWith('"')) element(row, "span", "constant", part);
    else if (method.variableNames.has(part)) element(row, "span", `value ${nameKey("n", part)}`, part);
    else row.append(part);
  }
}

function showSource() {
  const body = find("#source .rows");
  const path = method.sources[0].path;
  body.replaceChildren();
  find("#source h2").replaceChildren("source");
  element(find("#source h2"), "small", "", path?.split(/[\\/]/).at(-1)).title = path ?? "";
  if (!method.sources[0].lines?.length)
    element(body, "div", "heading", path ? "The file is missing, or has changed since the build." : "There is no PDB.");
  method.sources.forEach(({ method: name, first, lines = [] }, source) => {
    const remarks = method.remarks.filter((remark) => remark[0] === source);
    if (source && lines.length) element(body, "div", "heading", `inlined: ${name}`);
    const indent = lines.reduce((least, text) => (text.trim() ? Math.min(least, text.search(/\S/)) : least), Infinity);
    lines.forEach((text, i) => {
      const places = [`s${source}-${first + i}`];
      const row = element(body, "div", `row ${places}`);
      row.line = { places, offsets: [], frames: [] };
      row.dataset.line = first + i;
      fillSourceRow(row, text.slice(indent));
      for (const [, line, remark] of remarks) if (line === first + i) element(body, "div", "remark", remark);
    });
    if (!lines.length) for (const [, , remark] of remarks) element(body, "div", "remark", remark);
  });
}

// The graph.

function showGraph() {
  const drawing = find("#graph .drawing");
  const isLarge = find("#graph").classList.contains("large");
  const lines = current.rows.filter((row) => row.change !== "removed").map((row) => row.line);
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = getComputedStyle(current.body).font;
  current.nodes = current.blocks.map(([name, start, isCold, edges], i) => {
    const own = lines.slice(start, current.blocks[i + 1]?.[1]);
    const labels = isLarge ? own.map((line) => line.text.slice(0, 100)) : [name];
    return { name, isCold, edges, labels, keys: new Set(own.flatMap((line) => line.keys)) };
  });
  find("#graph h2 span").textContent = `graph after ${current.name}`;
  find("#enlarge").textContent = isLarge ? "Close" : "With code";
  drawing.replaceChildren();
  if (!current.nodes.length) return;
  drawGraph(drawing, current.nodes, { width: pen.measureText("0").width, height: ROW_HEIGHT });
  for (const node of current.nodes)
    node.element.onclick = (event) => select({ strong: [nameKey("b", node.name)], soft: [] }, event, drawing);
  current.nodes[0].element.scrollIntoView({ block: "nearest", inline: "nearest" });
  paint();
}

// Selections. Strong keys are words or exact instructions, and soft ones are the lines around them.

function paint() {
  const rules = selections.flatMap(({ strong, soft, colour }) => [
    ...soft.map((key) => `main .rows .row.${key} { background: rgb(${colour} / 0.22); }`),
    ...strong.map((key) => `main .rows .${key}.${key}.${key} { background: rgb(${colour} / 0.55); }`),
  ]);
  highlights.textContent = rules.join("\n");
  for (const node of current.nodes) {
    const found = selections.findLast(({ strong, soft }) => [...strong, ...soft].some((key) => node.keys.has(key)));
    node.element.firstChild.style.fill = found ? `rgb(${found.colour} / 0.5)` : "";
  }
}

function reveal(body, tops) {
  const isVisible = (top) => top >= body.scrollTop && top + ROW_HEIGHT <= body.scrollTop + body.clientHeight;
  if (tops.length && !tops.some(isVisible)) body.scrollTop = tops[0] - body.clientHeight / 4;
}

function revealIn(column, { strong, soft }) {
  const rows = find("#removed").checked ? column.rows : column.rows.filter((row) => row.change !== "removed");
  const topsOf = (keys) =>
    rows.flatMap(({ line }, i) => (keys.some((key) => line.keys.includes(key)) ? [i * ROW_HEIGHT] : []));
  const tops = topsOf(strong);
  reveal(column.body, tops.length ? tops : topsOf(soft));
}

function select(selection, event, clickedIn) {
  const isSame = (other) => String([other.strong, other.soft]) === String([selection.strong, selection.soft]);
  const wasSelected = selections.some(isSame);
  selections = event.shiftKey ? selections.filter((other) => !isSame(other)) : [];
  const colour = COLOURS.find((free) => !selections.some((other) => other.colour === free)) ?? COLOURS[0];
  if (!wasSelected) selections.push({ ...selection, colour });
  paint();
  if (wasSelected) return;
  for (const column of columns) if (column.isInView && column.body !== clickedIn) revealIn(column, selection);
  const source = find("#source .rows");
  const rows = selection.soft.flatMap((key) => [...source.getElementsByClassName(key)]);
  if (source !== clickedIn) reveal(source, rows.map((row) => row.offsetTop));
}

// A temporary is in neither the source nor the CIL, so the place that computes it lights up there.
function selectionAt(target, line, column) {
  const keys = [...target.classList].slice(1);
  if (target.matches(".block") || (target.matches(".value") && keys[0][0] === "n")) return { strong: keys, soft: [] };
  if (!target.matches(".value")) return { strong: line.offsets, soft: line.places.slice(-1) };
  const definition = column.rows.find((row) => row.line.values[0]?.includes(keys[0]) && row.line.frames.length);
  return { strong: keys, soft: [...(definition?.line ?? line).offsets, ...(definition?.line ?? line).places] };
}

function listenToRows(body, column) {
  body.onclick = (event) => {
    const row = event.target.closest(".row");
    if (row && getSelection().isCollapsed) select(selectionAt(event.target, row.line, column), event, body);
  };
  body.onmousedown = (event) => void (event.shiftKey && event.preventDefault());
  body.onmouseover = ({ target }) => {
    const row = target.closest(".row");
    if (row) row.title = describeOrigin(row.line);
  };
}

// Columns.

function makeCurrent(column, scrolls) {
  for (const other of columns)
    for (const part of [other.section, other.button]) part.classList.toggle("current", other === column);
  current = column;
  if (scrolls) column.section.scrollIntoView({ block: "nearest", inline: "center" });
  showGraph();
}

function addColumn(stage, parent) {
  const rows = stage.rows.map((row) => ({ line: method.readLines[Math.floor(row / 3)], change: CHANGES[row % 3] }));
  const count = (change) => rows.filter((row) => row.change === change && row.line.kind === "instruction").length;
  const section = element(parent, "section", "column");
  const heading = element(section, "h2", "", stage.name);
  element(heading, "small", "", `${count("kept") + count("added")} instructions`);
  if (stage.isPass) element(element(heading, "small"), "span", "gained", `+${count("added")} `);
  if (stage.isPass) element(heading.lastChild, "span", "lost", `−${count("removed")}`);
  const widthOf = ({ line }) => Math.min(line.text.length, line.kind === "declaration" ? 30 : 60);
  section.style.width = `${rows.reduce((most, row) => Math.max(most, widthOf(row)), 0) + 11}ch`;
  const column = { ...stage, rows, section, body: element(section, "div", "rows"), nodes: [] };
  column.blockNames = new Set(stage.blocks.map(([name]) => name));
  column.button = element(find("#stages"), "button", "", stage.name);
  column.button.onclick = () => makeCurrent(column, true);
  heading.onclick = () => makeCurrent(column, false);
  listenToRows(column.body, column);
  section.column = column;
  watcher.observe(section);
  return column;
}

function addIdleStage({ name }) {
  const last = find("#stages").lastChild;
  const mark = last?.matches(".idle") ? last : element(find("#stages"), "span", "idle");
  mark.title += mark.title ? `, ${name}` : `Changed nothing: ${name}`;
  mark.append("·");
}

function onColumnsInView(entries) {
  for (const { target, isIntersecting } of entries) {
    const column = target.column;
    column.isInView = isIntersecting;
    if (!isIntersecting) continue;
    fillColumn(column);
    const firstChange = column.body.scrollTop ? null : column.body.querySelector(".added, .removed");
    if (selections.length) revealIn(column, selections.at(-1));
    else if (firstChange) reveal(column.body, [firstChange.offsetTop]);
  }
}

function showMethod(index) {
  [method, columns, selections, nameIndexes] = [DATA.methods[index], [], [], new Map()];
  method.readLines = method.lines.map(readLine);
  const names = method.lines.flatMap((line) => line.filter(Array.isArray).map(([, , name]) => name?.split(".")[0]));
  method.variableNames = new Set(names);
  document.title = `${method.name} · pencil`;
  find("#note").textContent = method.note ?? "";
  for (const id of ["#stages", "#columns", "#last"]) find(id).replaceChildren();
  watcher?.disconnect();
  watcher = new IntersectionObserver(onColumnsInView);
  for (const stage of method.stages) {
    if (stage.rows) columns.push(addColumn(stage, find(stage.name === "asm" ? "#last" : "#columns")));
    else addIdleStage(stage);
  }
  if (columns.reduce((sum, column) => sum + column.rows.length, 0) <= MOST_EAGER_ROWS) columns.forEach(fillColumn);
  showSource();
  const focus = columns.findLast((column) => column.name === DATA.focus);
  makeCurrent(focus ?? columns.findLast((column) => column.isPass) ?? columns[0], Boolean(focus));
}

function toggleLargeGraph(isLarge) {
  find("#graph").classList.toggle("large", isLarge);
  showGraph();
}

function onKey(event) {
  const next = columns[columns.indexOf(current) + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
  if (next && event.target !== find("#methods") && !event.altKey) {
    event.preventDefault();
    makeCurrent(next, true);
  } else if (event.key === "Escape" && find("#graph.large")) {
    toggleLargeGraph(false);
  } else if (event.key === "Escape") {
    selections = [];
    paint();
  }
}

for (const { name } of DATA.methods) element(find("#methods"), "option", "", name);
find("#methods").onchange = ({ target }) => showMethod(target.selectedIndex);
find("#removed").onchange = ({ target }) => document.body.classList.toggle("hides-removed", !target.checked);
find("#enlarge").onclick = () => toggleLargeGraph();
document.onkeydown = onKey;
listenToRows(find("#source .rows"));
if (DATA.methods.length) showMethod(0);
