// The columns of code, and the bar of stages above them. Only the rows that come into view are built.

const ROW_HEIGHT = 17;
const NARROWEST_COLUMN = 300;
const CODE_TOKEN = new RegExp(`${STRING}|;.*|[\\p{L}_.][\\p{L}\\d_.]*|\\d[\\w.]*`, "gu");
const SUMMARIES = {
  cil: "what the C# compiler wrote",
  import: "turns the CIL into IR",
  parsing: "the IR as the file has it",
  regalloc: "selects machine instructions, and gives each variable a register",
  asm: "the bytes that go into the executable",
  ...DATA.summaries,
};

// Rows.

function appendCode(row, text, column, line) {
  const isStart = !row.firstChild;
  const isCode = line.kind === "instruction";
  let done = 0;
  for (const { 0: token, index } of text.matchAll(CODE_TOKEN)) {
    const before = text.slice(0, index);
    const startsStatement = isStart && /^ +([0-9a-f]{4}  )?$/.test(before);
    let className = "";
    if (token[0] === ";" || (isStart && isCode && line.form === "cil" && /^ +$/.test(before))) className = "comment";
    else if (column.blocks.has(token)) className = "block";
    else if (/^("|\d[^_]*$)/.test(token)) className = "constant";
    else if (isCode && /^[a-z]/.test(token) && (startsStatement || before.endsWith("= "))) className = "operation";
    if (!className) continue;
    row.append(text.slice(done, index));
    if (className === "block") selectable(row, className, token, `block:${token}`);
    else element(row, "span", className, token);
    done = index + token.length;
  }
  row.append(text.slice(done));
}

// A call that may run several methods of the page is no link. The trail lists them.
function appendCall(row, text, [, ...callees]) {
  if (callees.length === 1) methodLink(row, callees[0], text);
  else row.append(text);
}

function buildRow(parent, { line, change }, column) {
  if (!line) return void element(parent, "div", "row gap");
  const row = element(parent, "div", `row ${line.kind} ${change} ${classesOf(line.rowKeys)}`);
  row.classList.toggle("inlined", line.frames.length > 1);
  row.token = line.label ? `block:${line.label}` : `code:${line.id}`;
  row.line = line;
  row.dataset.line = line.number ?? "";
  line.parts.forEach((part, i) => {
    if (isValue(part)) selectable(row, "value", part[0], valueKey(part, line.isOther));
    else if (isCall(part)) appendCall(row, shortened(part[0]), shown.sheet.calls[part[1]]);
    else appendCode(row, shortened(i ? part : part.replace(/^ {4}/, " ")), column, line);
  });
}

function describePlace({ source, line, offset }) {
  return `${shown.sheet.sources[source].name}, ${line ? `line ${line}` : `IL_${offset.toString(16).padStart(4, "0")}`}`;
}

function showTooltip({ target }) {
  const row = target.closest(".row");
  if (!row?.line) return;
  row.title ||= `${row.line.text.trim()}\n${row.line.frames.map(describePlace).join("\ninlines ")}`.trim();
}

// Scrolling.

function scrollToAny(body, tops) {
  const isVisible = (top) => top >= body.scrollTop && top + ROW_HEIGHT <= body.scrollTop + body.clientHeight;
  if (tops.length && !tops.some(isVisible)) body.scrollTop = tops[0] - body.clientHeight / 4;
}

// To the selection or, the first time that there is none, to the first change.
function scrollToInterest(column) {
  const selection = shown.selections.at(-1);
  const rows = column.shownRows;
  const selected = selection ? indexesOfSelected(rows, selection, ({ line }, key) => line?.keys.includes(key)) : [];
  const isChange = ({ line, change }) => change !== "kept" && line?.kind !== "declaration";
  const firstChange = column.hasBeenSeen ? -1 : rows.findIndex(isChange);
  const indexes = selected.length || firstChange < 0 ? selected : [firstChange];
  scrollToAny(column.body, indexes.map((index) => index * ROW_HEIGHT));
  for (const each of column.pair ?? [column]) {
    Object.assign(each, { isPlaced: each === column || indexes.length > 0 || each.isPlaced, hasBeenSeen: true });
    each.body.scrollTop = column.body.scrollTop;
  }
}

function fillColumnsInView() {
  const strip = find("#columns").getBoundingClientRect();
  const inView = shown.columns.filter(({ section }) => {
    const { left, right, width } = section.getBoundingClientRect();
    return width && (section.parentElement.id === "last" || (right > strip.left + 1 && left < strip.right - 1));
  });
  for (const column of inView) if (!column.isPlaced) scrollToInterest(column);
  for (const column of inView) column.fill();
}

function revealInColumns() {
  for (const column of shown.columns)
    column.isPlaced = (column.pair ?? [column]).some(({ body }) => body === clickedPane);
}

// A column that is out of view comes in at the right, if it can, so that the code before its pass is beside it.
function scrollToColumn(column) {
  const strip = find("#columns");
  const [first, last] = column.pair ?? [shown.columns[shown.columns.indexOf(column) - 1] ?? column, column];
  if (column.section.parentElement !== strip) return;
  const endOf = ({ section }) => section.offsetLeft + section.offsetWidth;
  const withNeighbour = Math.max(endOf(last) - strip.clientWidth, Math.min(strip.scrollLeft, first.section.offsetLeft));
  strip.scrollLeft = Math.min(withNeighbour, column.section.offsetLeft);
}

// Unless the user has dragged them, a whole number of columns fills the room.
function fitColumns() {
  const strip = find("#columns");
  const room = strip.getBoundingClientRect().width;
  const most = shown.columns[0]?.pair ? 2 : strip.querySelectorAll(".column").length;
  const count = Math.max(1, Math.min(most, Math.floor(room / NARROWEST_COLUMN)));
  strip.style.setProperty("--fitted-column", `${room / count}px`);
}

// Columns.

const runCountOf = (name) => shown.sheet.runs.filter((run) => run.name === name).length;
const titleOf = ({ name, run }) => (run && runCountOf(name) > 1 && run > 1 ? `${name} (run ${run})` : name);
const placeOfColumn = ({ name, run = null, isOther }) => ({ pass: name, run, build: isOther ? "other" : null });
const goToColumn = (column, how) => go(placeOfColumn(column), how);

function summaryOf(column) {
  if (!column.pair) return SUMMARIES[column.name];
  const build = column.isOther ? `with ${DATA.against}` : "this build";
  if (column.isMissing) return `${build}: the pass does not run`;
  return column.isOther && column.rows.every(({ change }) => change === "kept") ? `${build}: the same` : build;
}

function addHead(column) {
  const instructions = column.rows.filter(({ line }) => line?.kind === "instruction");
  const count = (...changes) => instructions.filter(({ change }) => changes.includes(change)).length;
  const head = element(column.section, "div", "head");
  const heading = element(head, "h2");
  element(heading, "span", "title", titleOf(column));
  element(heading, "small", "", counted(count("kept", "added", "moved", "own"), "instruction"));
  if (count("added")) element(heading, "small", "gained", `+${count("added")}`);
  if (count("removed", "own")) element(heading, "small", "lost", `−${count("removed", "own")}`);
  if (count("moved")) element(heading, "small", "shifted", `↕${count("moved")}`).title = `${count("moved")} moved`;
  head.title = element(head, "div", "summary", summaryOf(column)).textContent;
  head.onclick = () => goToColumn(column);
}

function addColumn(column, showsRemoved) {
  const rows = showsRemoved ? column.rows : column.rows.filter(({ change }) => change !== "removed");
  column.section = element(find(column.name === "asm" && !column.pair ? "#last" : "#columns"), "section", "column");
  addHead(column);
  makeSplitter(element(column.section, "div", "splitter"), "column");
  const body = element(column.section, "div", "rows");
  const fill = longList(body, rows.length, ROW_HEIGHT, (parent, index) => buildRow(parent, rows[index], column));
  Object.assign(column, { body, fill, shownRows: rows, isPlaced: false, hasBeenSeen: false });
  const longest = rows.reduce((most, { line }) => Math.max(most, line?.shortText.length ?? 0), 0);
  body.firstChild.style.width = `calc(${longest + 1}ch + var(--gutter))`;
  body.onmouseover = showTooltip;
  body.onscroll = () => {
    for (const { body: beside } of column.pair ?? [])
      if (Math.abs(beside.scrollTop - body.scrollTop) >= 1) beside.scrollTop = body.scrollTop;
    fill();
  };
  listenForSelections(body);
}

function addStageButton(column) {
  const jump = () => goToColumn(column, { isJump: true });
  column.button = column.isOther ? column.pair[0].button : button(find("#stages"), column.name, jump);
  if (!column.pair) column.button.title = `${titleOf(column)}: ${SUMMARIES[column.name]}`;
}

function addIdleMark({ name }) {
  const last = find("#stages").lastChild;
  const mark = last?.matches(".idle") ? last : element(find("#stages"), "span", "idle", "·");
  mark.title += mark.title ? `, ${name}` : `Changed nothing: ${name}`;
}

function showColumns(sheet, columns, showsRemoved) {
  for (const id of ["#stages", "#columns", "#last"]) find(id).replaceChildren();
  for (const column of columns) addColumn(column, showsRemoved);
  if (columns === sheet.comparedColumns) columns.forEach(addStageButton);
  else for (const run of sheet.runs) run.isIdle ? addIdleMark(run) : addStageButton(run.column);
  find("#columns").scrollLeft = 0;
  fitColumns();
}

function markCurrent(current) {
  for (const column of shown.columns) {
    column.section.classList.toggle("current", column === current);
    column.button.classList.toggle("current", column.button === current.button);
  }
  current.button.scrollIntoView({ block: "nearest" });
  scrollToColumn(current);
}
