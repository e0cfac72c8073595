// The panel under the columns, which says what became of the latest selection.

const HINT = "Click an instruction to see which pass made it and which removed it. ← and → step through the passes.";

const countWith = (column, keys) =>
  column.lines.filter((line) => line.kind === "instruction" && keys.some((key) => line.keys.includes(key))).length;

function passButton(parent, column, tooltip = "") {
  const jump = () => go({ ...placeOfColumn(column), view: DATA.against ? "passes" : null }, { isJump: true });
  button(parent, titleOf(column), jump).title = tooltip;
}

// What each pass did to the instruction with this serial, as [verb, column, its text afterwards].
function eventsOf(sheet, serial) {
  const events = [];
  let before;
  for (const column of sheet.passColumns.filter(({ form }) => form === "ir")) {
    const line = column.lines.find((each) => each.serial === serial);
    const verb = !before ? "Made" : !line ? "removed" : line.text === before.text ? "moved" : "changed";
    if (line !== before) events.push([verb, column, (line ?? before).text.trim()]);
    before = line;
  }
  return events;
}

function describeInstruction(story, sheet, { serial }) {
  const events = eventsOf(sheet, serial);
  events.forEach(([verb, column, text], i) => {
    story.append(verb === events[i - 1]?.[0] ? " " : `${i ? ", " : ""}${verb} by `);
    passButton(story, column, text);
  });
  const assembly = sheet.passColumns.find(({ name }) => name === "asm");
  if (events.at(-1)[0] === "removed" || !assembly) return;
  const count = countWith(assembly, [`serial:${serial}`]);
  story.append(count ? `, and becomes ${counted(count, "instruction")} of ` : ", and has no code of its own in ");
  passButton(story, assembly);
}

// For a statement or an instruction of the CIL, which become many.
function describeDescendants(story, sheet, keys) {
  const columns = sheet.passColumns.filter(({ form }) => form !== "cil");
  const counts = columns.map((column) => countWith(column, keys));
  const [first, last] = [counts.findIndex(Boolean), counts.findLastIndex(Boolean)];
  if (first < 0) return story.append("No instruction of the IR comes from it.");
  story.append(`${counted(counts[first], "instruction")} after `);
  passButton(story, columns[first]);
  story.append(columns[last + 1] ? ", and none is left after " : `, and ${counts[last]} after `);
  passButton(story, columns[last + 1] ?? columns[last]);
}

function describeCalls(trail, calls) {
  for (const [name, ...callees] of calls) {
    const sentence = element(trail, "div", "", callees.length > 1 ? "May run " : callees.length ? "Goes to " : "");
    callees.forEach((callee, i) => {
      if (i) sentence.append(", ");
      methodLink(sentence, callee);
    });
    const absence = `${shortened(name)} is not on this page. --method chooses those that are.`;
    if (!callees.length) element(sentence, "span", "place", absence);
  }
}

function describeLine(trail, sheet, { line, strong }) {
  const story = element(trail, "div", "story");
  const subject = element(trail, "div");
  element(subject, "code", "", line.shortText.trim());
  const places = shortened(line.frames.map(describePlace).join(" › "));
  if (places) element(subject, "span", "place", ` from ${places}`);
  if (line.isOther) story.append(`This is the build with ${DATA.against}.`);
  else if (line.serial) describeInstruction(story, sheet, line);
  else if (line.kind === "instruction" && line.form === "cil") describeDescendants(story, sheet, strong);
  else if (line.kind === "instruction") story.append("Made by the code generator, for no one instruction of the IR.");
  describeCalls(trail, line.calls);
}

function showTrail(sheet, selection) {
  const trail = find("#trail");
  trail.replaceChildren();
  if (selection?.line) describeLine(trail, sheet, selection);
  else if (selection?.sourceLine)
    describeDescendants(element(trail, "div", "story", `Line ${selection.sourceLine}: `), sheet, selection.soft);
  else element(trail, "span", "place", HINT);
}
