// The pane with the method's source, that of what was inlined into it, and the remarks.

const MOST_OPEN_LETTERS = 500; // Of all remarks. More would bury the source, so they start folded.
const SOURCE_TOKEN = new RegExp(`(${STRING}|'(?:\\\\.|[^'\\\\])'|//.*|[\\p{L}_][\\p{L}\\d_]*)`, "u");

// The keys of the statements that a click on this line means: those that start or end on it, or else the innermost
// that goes through it.
function statementsOnLine(sheet, source, number) {
  const around = sheet.sources[source].statements.filter(({ line, lastLine }) => line <= number && number <= lastLine);
  const innermost = around.reduce((latest, { line }) => Math.max(latest, line), 0);
  const meant = around.filter(({ line, lastLine }) => line === innermost || lastLine === number);
  return [...new Set(meant.map(({ line }) => statementKey(source, line)))];
}

function fillSourceText(parent, text, sheet) {
  for (const part of text.split(SOURCE_TOKEN)) {
    if (part.startsWith("//")) element(parent, "span", "comment", part);
    else if (/^["']/.test(part)) element(parent, "span", "constant", part);
    else if (sheet.variables.has(`name:${part}`)) selectable(parent, "value", part, `name:${part}`);
    else parent.append(part);
  }
}

function setFolded(group, isFolded) {
  group.hidden = isFolded;
  group.badge.setAttribute("aria-expanded", !isFolded);
}

// They go under `row`, which gets a badge that folds them.
function addRemarks(row, remarks) {
  if (!remarks?.length) return;
  const group = element(row.parentElement, "div", "remarks");
  for (const { token, pass, text, origins } of remarks) {
    const words = shortened(text) + (origins.length > 1 ? ` (in ${origins.length} places)` : "");
    Object.assign(element(group, "div", `remark ${classOf(token)}`, words), { token, title: `${text} [${pass}]` });
  }
  group.badge = button(row, String(remarks.length), () => setFolded(group, !group.hidden));
  Object.assign(group.badge, { className: "badge", title: counted(remarks.length, "remark") });
}

function addSourceLines(body, sheet, source, remarksByLine) {
  const { first, lines = [] } = sheet.sources[source];
  const indentOf = (text) => text.match(/^\s*/)[0].replaceAll("\t", "    ").length;
  const least = lines.reduce((found, text) => (text.trim() ? Math.min(found, indentOf(text)) : found), Infinity);
  lines.forEach((text, i) => {
    const token = `line:${first + i}${source ? `:${source}` : ""}`;
    const row = element(body, "div", `row ${classesOf([token, ...statementsOnLine(sheet, source, first + i)])}`);
    const content = element(row, "span", "text");
    row.token = token;
    row.dataset.line = first + i;
    content.style.setProperty("--indent", `${Math.max(0, indentOf(text) - least) / 2}ch`);
    fillSourceText(content, text.trimStart(), sheet);
    addRemarks(row, remarksByLine.get(first + i));
  });
}

function addLack(body, { lack = "The file is missing, or has changed since the build.", moveNext = -1 }) {
  const sentence = element(body, "div", "lack", lack);
  if (moveNext < 0) return;
  sentence.append(" Go to ");
  methodLink(sentence, moveNext);
}

// Remarks that have no line go under the whole of their method.
function addSource(body, sheet, source, remarks) {
  const { name, method, first, lines = [] } = sheet.sources[source];
  const byLine = Map.groupBy(remarks, ({ line }) => (line >= first && line < first + lines.length ? line : 0));
  if (!source && !lines.length) addLack(body, sheet.sources[0]);
  if (source && lines.length) {
    const title = element(element(body, "div", "heading"), "span", "", "inlined: ");
    if (method >= 0) methodLink(title, method, shortened(name));
    else title.append(shortened(name));
  }
  addSourceLines(body, sheet, source, byLine);
  if (byLine.has(0)) addRemarks(element(body, "div", "heading", `on no line of ${shortened(name)}`), byLine.get(0));
}

function showSource(sheet) {
  const body = find("#source .rows");
  const { path = "" } = sheet.sources[0];
  const bySource = Map.groupBy(sheet.remarks, ({ source }) => source);
  const lastLine = sheet.origins.reduce((most, frames) => Math.max(most, frames.at(-1).lastLine), 0);
  find("main").style.setProperty("--gutter", `${String(lastLine + 1).length + 1.4}ch`);
  Object.assign(find("#file"), { textContent: path.split(/[\\/]/).at(-1), title: path });
  body.replaceChildren();
  body.scrollTop = 0;
  sheet.sources.forEach((_, source) => addSource(body, sheet, source, bySource.get(source) ?? []));
}

// `choice` is the address's: open, folded or null.
function foldRemarks({ remarks }, choice) {
  const letterCount = remarks.reduce((sum, { text }) => sum + shortened(text).length, 0);
  const isFolded = choice ? choice === "folded" : letterCount > MOST_OPEN_LETTERS;
  for (const group of document.querySelectorAll(".remarks")) setFolded(group, isFolded);
  Object.assign(find("#fold"), {
    hidden: !remarks.length,
    textContent: `${isFolded ? "Show" : "Fold"} ${counted(remarks.length, "remark")}`,
    onclick: () => go({ remarks: isFolded ? "open" : "folded" }),
  });
}

function revealInSource({ strong, soft }) {
  const body = find("#source .rows");
  const parts = [...soft, ...strong].flatMap((key) => [...body.getElementsByClassName(classOf(key))]);
  for (const { parentElement: group } of parts.filter((part) => part.matches(".remark"))) setFolded(group, false);
  if (body !== clickedPane) scrollToAny(body, parts.map((part) => part.offsetTop));
}
