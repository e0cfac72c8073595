// Where the page starts. It shows what the address says, from the JSON that driver/views/view-page.c writes:
//   methods     [{name, storedName, place, bytes, otherBytes, sheet}]. The sheet is deflated, in base 64.
//               `storedName` is that in metadata, if it is another. `otherBytes` is there if the two builds differ.
//   focus       what --after names, or null
//   against     the flags of the other build, or null
//   summaries   of the passes, by name
//   namespaces  those of the class library
// The fields of the address, of which each has a default:
//   method, pass, run   the column. `build=other` is the right one of two that are compared.
//   select              see selection.js
//   view=passes, removed=hidden, remarks=open or folded, graph=code

// What is on the screen.
const shown = { sheet: null, columns: [], current: null, selections: [] };

// A link that is typed by hand, or is from an earlier build, may have only a part of the name.
function methodFor(name, notices) {
  const named = name === null ? null : (methodsByKey.get(name) ?? searchMethods(name)[0]);
  if (name !== null && !named) notices.push(`This page has no method named “${name}”.`);
  return named ?? DATA.methods.find(({ otherBytes }) => otherBytes !== undefined) ?? DATA.methods[0];
}

// Without a number, the last run that changed something.
function passColumnFor(sheet, name, number, notices) {
  const runs = sheet.runs.filter((run) => run.name === name);
  const run = runs[number - 1] ?? runs.findLast(({ isIdle }) => !isIdle) ?? runs.at(-1);
  if (run?.isIdle) {
    const subject = runs.every(({ isIdle }) => isIdle) ? name : `Run ${run.run} of ${name}`;
    notices.push(`${subject} changed nothing in this method. The code is as ${titleOf(run.column)} left it.`);
  }
  if (!run && name && name !== "all") notices.push(`The pass “${name}” did not run on this method.`);
  return run?.column ?? sheet.passColumns.findLast(({ form }) => form === "ir") ?? sheet.passColumns[0];
}

function comparedColumnFor({ comparedColumns: columns }, name, isOther) {
  const changed = columns.find(({ rows }) => rows.some(({ change }) => change !== "kept"));
  return (columns.find((column) => column.name === name) ?? changed ?? columns[0]).pair[isOther ? 1 : 0];
}

function showHeader(sheet, isCompared, showsRemoved, notices) {
  document.title = `${DATA.methods[sheet.index].key} · pencil`;
  showMethodName();
  find("#notice").textContent = [...notices, sheet.note ?? ""].join(" ").trim();
  find("#removed").checked = showsRemoved;
  find("#removed").parentElement.hidden = isCompared;
  find("#views").hidden = !sheet.comparedColumns.length;
  find("#view-against").classList.toggle("current", isCompared);
  find("#view-passes").classList.toggle("current", !isCompared);
}

// Draws only what differs from what is shown.
function showSheet(sheet, address, notices) {
  const isCompared = sheet.comparedColumns.length > 0 && address.get("view") !== "passes";
  const pass = address.get("pass") ?? DATA.focus;
  const before = { ...shown };
  const isNewMethod = sheet !== before.sheet;
  const hasChanged = (...fields) => isNewMethod || fields.some((field) => shown[field] !== before[field]);
  Object.assign(shown, {
    sheet,
    columns: isCompared ? sheet.comparedColumns : sheet.passColumns,
    selections: resolveSelections(sheet, address.getAll("select"), before.selections),
    showsRemoved: address.get("removed") !== "hidden",
    remarks: address.get("remarks"),
    hasLargeGraph: address.get("graph") === "code",
  });
  shown.current = isCompared ? comparedColumnFor(sheet, pass, address.get("build") === "other")
                             : passColumnFor(sheet, pass, Number(address.get("run")), notices);
  const latest = shown.selections.at(-1);
  const isNewSelection = latest && (isNewMethod || !before.selections.some(({ token }) => token === latest.token));

  showHeader(sheet, isCompared, shown.showsRemoved, notices);
  document.body.classList.toggle("large-graph", shown.hasLargeGraph);
  if (isNewMethod) {
    classesByKey.clear();
    showCallers(sheet);
    showSource(sheet);
  }
  if (hasChanged("remarks")) foldRemarks(sheet, shown.remarks);
  if (hasChanged("columns", "showsRemoved", "hasLargeGraph")) showColumns(sheet, shown.columns, shown.showsRemoved);
  if (hasChanged("columns", "showsRemoved", "hasLargeGraph", "current")) markCurrent(shown.current);
  if (hasChanged("current", "hasLargeGraph")) showGraph(shown.current, shown.hasLargeGraph, isNewMethod);
  if (isNewSelection) {
    revealInSource(latest);
    revealInColumns();
  }
  if (isNewSelection || hasChanged("current", "hasLargeGraph")) followSelection(latest);
  paintSelections(shown.selections);
  paintGraph(shown.selections);
  showTrail(sheet, latest);
  fillColumnsInView();
  clickedPane = null;
}

// A sheet unpacks in the background, and the address may change meanwhile.
async function showAddress() {
  const [hash, address, notices] = [location.hash, readAddress(), []];
  const { index } = methodFor(address.get("method"), notices);
  document.body.setAttribute("aria-busy", true);
  const sheet = shown.sheet?.index === index ? shown.sheet : await loadSheet(index);
  if (hash !== location.hash) return;
  showSheet(sheet, address, notices);
  document.body.setAttribute("aria-busy", false);
  // A link must name its method, since the first of a later page may be another.
  if (!address.has("method")) history.replaceState(history.state, "", addressWith({ method: DATA.methods[index].key }));
}

function step(distance) {
  const next = shown.columns[shown.columns.indexOf(shown.current) + distance];
  if (next) goToColumn(next);
}

const KEYS = {
  ArrowLeft: () => step(-1),
  ArrowRight: () => step(1),
  Escape: () => go(shown.hasLargeGraph ? { graph: null } : { select: null }),
  "/": () => find("#search").focus(),
  "+": () => zoomGraph(ZOOM_STEP),
  "=": () => zoomGraph(ZOOM_STEP),
  "-": () => zoomGraph(1 / ZOOM_STEP),
  0: fitGraph,
};

function onKey(event) {
  if (!KEYS[event.key] || event.altKey || event.ctrlKey || event.metaKey || find(":popover-open")) return;
  event.preventDefault();
  KEYS[event.key]();
}

function start() {
  setUpFinder();
  setUpPanes();
  setUpGraph();
  listenForSelections(find("#source .rows"));
  const switchView = (view) => go({ view, pass: null, run: null, build: null }, { isJump: true });
  Object.assign(find("#view-against"), { textContent: `Against ${DATA.against}`, onclick: () => switchView(null) });
  find("#view-passes").onclick = () => switchView("passes");
  find("#removed").onchange = ({ target }) => go({ removed: target.checked ? null : "hidden" });
  document.onkeydown = onKey;
  addEventListener("hashchange", showAddress);
  showAddress();
}

if (DATA.methods.length) start();
else find("#notice").textContent = "There are no functions to show.";
