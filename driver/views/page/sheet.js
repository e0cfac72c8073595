// Unpacks a method's sheet, which driver/views/sheet.c writes, into lines and columns. An index of -1 stands for none.
//   sources      [{name, method, path, first, lines} or {name, method, lack, moveNext}]: its own, then what was inlined
//   origins      [origin of the call that was inlined, source, CIL offset, line, last line], with 0 for no line
//   calls        [name, ...the methods of the page that may run]
//   stages       [{name, isPass, edits, blocks}], with only the name if nothing changed
//     edits      turn the lines of the stage before, if this is a pass, into its own. A number keeps or, if it is
//                negative, removes so many. [kind, origin, serial, ...parts] adds one.
//     parts      text, [text, variable, its name or null] or [text, call]
//     blocks     [name, isCold, ...[target, kind of edge]] for those that differ from the stage before
//   comparisons  [{name, own stage, the other build's stage, changes}], with a digit of `changes` for each row
//   remarks      [source, line, origin, pass, text]
//   callers      the index of a method on the page, or the name of one that is not
// Whatever can be selected has keys, such as `block:b3`. selection.js lights up all that has a selection's keys.

const KINDS = ["declaration", "label", "instruction"]; // As LineKind in ir/text/listing.h.
const CHANGES = ["kept", "added", "removed"]; // As Change in driver/views/diff.h.
const FORMS = { cil: "cil", regalloc: "machine", asm: "machine" };
const STRING = /"(?:\\.|[^"\\])*"/.source;

const asPattern = (name) => name.replace(/[^\p{L}\d_]/gu, "\\.");
const NAMESPACES = DATA.namespaces.sort((a, b) => b.length - a.length).map(asPattern);
const QUALIFIER = new RegExp(`(${STRING})|(?<![\\w.])(?:${[...NAMESPACES, "System"].join("|")})\\.`, "gu");

// Columns are narrow, so the page leaves out the class library's namespaces. Tooltips have the whole text.
const shortened = (text) => text.replace(QUALIFIER, "$1");

const isCall = (part) => Array.isArray(part) && part.length === 2;
const isValue = (part) => Array.isArray(part) && part.length === 3;
const statementKey = (source, line) => `statement:${source}:${line}`;

// A part of a struct, such as `point.X`, goes with the whole. The two builds number their temporaries apart.
function valueKey([, variable, name], isOther) {
  return name ? `name:${name.split(".")[0]}` : `${isOther ? "other-" : ""}value:${variable}`;
}

// An origin becomes its frames, the outermost call first.
function readOrigins(origins) {
  const read = [];
  for (const [caller, source, offset, line, lastLine] of origins)
    read.push([...(read[caller] ?? []), { source, offset, line, lastLine }]);
  return read;
}

function readLine(sheet, [kind, origin, serial, ...parts], { form, isOther }) {
  const frames = sheet.origins[origin] ?? [];
  const known = frames.filter(({ line }) => line);
  const textOf = (part) => (Array.isArray(part) ? part[0] : part);
  const line = {
    id: sheet.lines.length,
    kind: KINDS[kind],
    text: parts.map(textOf).join(""),
    serial: isOther ? 0 : serial,
    number: known[0]?.line,
    statements: known.map(({ source, line }) => statementKey(source, line)),
    values: parts.filter(isValue).map((part) => valueKey(part, isOther)),
    calls: parts.filter(isCall).map(([, call]) => sheet.calls[call]),
    ...{ form, isOther, frames, parts },
  };
  line.shortText = shortened(line.text.replace(/^ {4}/, " "));
  line.label = line.kind === "label" ? line.text.split(":")[0] : null;
  // The keys that light up the whole row, and then those of its words.
  line.rowKeys = [`code:${line.id}`, ...line.statements];
  if (line.serial) line.rowKeys.push(`serial:${line.serial}`);
  if (frames.length) line.rowKeys.push(`origin:${origin}`, `offset:${frames[0].offset}`);
  if (frames.length && form === "cil") line.rowKeys.push(`cil:${frames[0].offset}`);
  line.keys = [...line.rowKeys, ...line.values, ...(line.label ? [`block:${line.label}`] : [])];
  sheet.lines.push(line);
  return line;
}

// A line that is removed in one place and added in another is shown once.
function markMoves(rows) {
  const identityOf = ({ line }) => `${line.serial} ${line.text}`;
  const identities = (wanted) => new Set(rows.filter(({ change }) => change === wanted).map(identityOf));
  const [added, removed] = [identities("added"), identities("removed")];
  return rows.flatMap((row) => {
    if (row.change === "kept" || !added.has(identityOf(row)) || !removed.has(identityOf(row))) return [row];
    return row.change === "added" ? [{ ...row, change: "moved" }] : [];
  });
}

function readStage(sheet, { name, isPass, edits, blocks }, before, isOther = false) {
  const stage = { name, isPass, isOther, form: FORMS[name] ?? "ir", rows: [], blocks: new Map(before?.blocks) };
  let next = 0;
  for (const edit of edits) {
    if (Array.isArray(edit)) stage.rows.push({ line: readLine(sheet, edit, stage), change: isPass ? "added" : "kept" });
    else for (const end = next + Math.abs(edit); next < end; next++)
      stage.rows.push({ line: before.lines[next], change: edit > 0 ? "kept" : "removed" });
  }
  stage.rows = markMoves(stage.rows);
  stage.lines = stage.rows.filter(({ change }) => change !== "removed").map(({ line }) => line);
  for (const [block, isCold, ...edges] of blocks) stage.blocks.set(block, { isCold, edges });
  return stage;
}

// Each run of a pass, with the column that shows the code as it left it.
function readRuns(sheet, stages) {
  const counts = new Map();
  let column;
  return stages.map((stage) => {
    const run = (counts.get(stage.name) ?? 0) + 1;
    counts.set(stage.name, run);
    if (stage.edits) column = Object.assign(readStage(sheet, stage, stage.isPass ? column : null), { run });
    return { name: stage.name, run, column, isIdle: !stage.edits };
  });
}

// Two columns whose rows line up. Where one has fewer lines, it has gaps.
function readComparison(sheet, { name, own, other, changes }) {
  const stages = [sheet.runs[own]?.column, other && readStage(sheet, other, null, true)];
  const pair = stages.map((stage, side) => ({
    ...{ name: name ?? "IR", isOther: side === 1, isMissing: !stage, form: FORMS[name] ?? "ir", rows: [] },
    ...{ lines: stage?.lines ?? [], blocks: stage?.blocks ?? new Map() },
  }));
  const next = [0, 0];
  const take = (side, change) => pair[side].rows.push({ line: pair[side].lines[next[side]++], change });
  const level = () => {
    for (const [short, long] of [pair, pair.toReversed()])
      while (short.rows.length < long.rows.length) short.rows.push({ change: "gap" });
  };
  for (const change of [...changes].map((digit) => CHANGES[digit])) {
    if (change === "kept") level();
    if (change !== "added") take(0, change === "kept" ? change : "own");
    if (change !== "removed") take(1, change);
  }
  for (const side of [0, 1]) while (next[side] < pair[side].lines.length) take(side, "kept");
  level();
  for (const column of pair) column.pair = pair;
  return pair;
}

// Those that say the same of the same line become one.
function readRemarks(remarks) {
  const groups = Map.groupBy(remarks, ([source, line, , , text]) => `${source} ${line} ${text}`);
  return [...groups.values()].map((group, index) => {
    const [source, line, , pass, text] = group[0];
    return { source, line, pass, text, token: `remark:${index}`, origins: group.map(([, , origin]) => origin) };
  });
}

async function loadSheet(index) {
  const bytes = Uint8Array.from(atob(DATA.methods[index].sheet), (letter) => letter.charCodeAt(0));
  const json = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
  const sheet = { ...json, index, lines: [], origins: readOrigins(json.origins), remarks: readRemarks(json.remarks) };
  const places = Map.groupBy(sheet.origins.map((frames) => frames.at(-1)), ({ source }) => source);
  sheet.sources.forEach((source, i) => {
    const byLines = new Map(places.get(i)?.map((frame) => [`${frame.line}-${frame.lastLine}`, frame]));
    source.statements = [...byLines.values()];
  });
  sheet.runs = readRuns(sheet, json.stages);
  sheet.passColumns = sheet.runs.filter(({ isIdle }) => !isIdle).map(({ column }) => column);
  sheet.comparedColumns = json.comparisons.flatMap((comparison) => readComparison(sheet, comparison));
  sheet.variables = new Set(sheet.lines.flatMap((line) => line.values));
  return sheet;
}
