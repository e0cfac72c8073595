// What is selected, and its colours. The address has a token for each selection:
//   line:21, line:9:2   a line of the method's source, or of the second that was inlined
//   code:57             the sheet's line with that id
//   name:sum, value:12  a variable of the source, or a temporary
//   block:b3, remark:0
// A token stands for strong keys, of words and exact instructions, and soft ones, of the code around them.
// Each key has a class, so one style rule lights it up in every column.

const HUES = [95, 235, 340, 165, 50, 295];

const highlights = element(document.head, "style");
const classesByKey = new Map();

function classOf(key) {
  if (!classesByKey.has(key)) classesByKey.set(key, `k${classesByKey.size}`);
  return classesByKey.get(key);
}

const classesOf = (keys) => keys.map(classOf).join(" ");
const softColour = (hue) => `light-dark(oklch(0.955 0.05 ${hue}), oklch(0.31 0.045 ${hue}))`;
const strongColour = (hue) => `light-dark(oklch(0.87 0.13 ${hue}), oklch(0.44 0.09 ${hue}))`;

function selectionOfCode(line) {
  const offset = line.frames[0]?.offset;
  const soft = line.statements.slice(-1);
  if (line.label) return { strong: [`block:${line.label}`], soft: [] };
  if (line.form === "cil") return { line, strong: [`code:${line.id}`, `offset:${offset}`], soft };
  return { line, strong: [`code:${line.id}`, `serial:${line.serial}`, `cil:${offset}`], soft };
}

// A temporary is in neither the source nor the CIL, so the place that computes it lights up there.
function selectionOfTemporary(sheet, token) {
  const definition = sheet.lines.find((line) => line.values[0] === token && line.frames.length);
  return { strong: [token], soft: definition ? [`cil:${definition.frames[0].offset}`, ...definition.statements] : [] };
}

function selectionOfRemark({ token, origins }) {
  return { strong: [token, ...origins.map((origin) => `origin:${origin}`)], soft: [] };
}

// Null if the sheet has no such thing.
function resolveToken(sheet, token) {
  const [kind, first, second] = token.split(":");
  const [number, source] = [Number(first), Number(second ?? 0)];
  if (kind === "name" || kind === "block") return { strong: [token], soft: [] };
  if (kind === "value" || kind === "other-value") return selectionOfTemporary(sheet, token);
  if (kind === "code" && sheet.lines[number]) return selectionOfCode(sheet.lines[number]);
  if (kind === "remark" && sheet.remarks[number]) return selectionOfRemark(sheet.remarks[number]);
  if (kind !== "line" || !sheet.sources[source]) return null;
  return { sourceLine: number, strong: [], soft: [token, ...statementsOnLine(sheet, source, number)] };
}

// A selection keeps its colour for as long as it lasts.
function resolveSelections(sheet, tokens, earlier) {
  const selections = [...new Set(tokens)].flatMap((token) => {
    const selection = resolveToken(sheet, token);
    return selection ? [{ ...selection, token, hue: earlier.find((other) => other.token === token)?.hue }] : [];
  });
  for (const selection of selections)
    selection.hue ??= HUES.find((free) => !selections.some(({ hue }) => hue === free)) ?? HUES[0];
  return selections;
}

// A class that is named twice outweighs those that colour rows and words.
function paintSelections(selections) {
  const selector = (key) => `main .rows .${classOf(key)}.${classOf(key)}`;
  const softRules = selections.flatMap(({ soft, hue }) => soft.map(selector).map((one) => `
    ${one} { background: ${softColour(hue)}; }`));
  const strongRules = selections.flatMap(({ strong, hue }) => strong.map(selector).map((one) => `
    ${one} { background: ${strongColour(hue)}; }
    ${one}, ${one} *, ${one}::before { color: var(--ink); }`));
  highlights.textContent = [...softRules, ...strongRules].join("\n");
}

// The indexes of the items that have the selection's strong keys or, if none has, its soft ones.
function indexesOfSelected(items, { strong, soft }, hasKey) {
  const having = (keys) => items.flatMap((item, index) => (keys.some((key) => hasKey(item, key)) ? [index] : []));
  const exact = having(strong);
  return exact.length ? exact : having(soft);
}

// The pane that has just been clicked in, which must not scroll from under the pointer.
let clickedPane = null;

function toggleSelection(token, event, pane) {
  const tokens = shown.selections.map((selection) => selection.token);
  const isOff = tokens.includes(token) && (event.shiftKey || (tokens.length === 1 && !event.target.closest("a")));
  const others = event.shiftKey ? tokens.filter((other) => other !== token) : [];
  clickedPane = pane;
  go({ select: isOff ? others : [...others, token] });
}

// What can be selected in a pane has its token as a property. A drag over text selects only the text.
function listenForSelections(pane) {
  pane.onmousedown = (event) => void (event.shiftKey && event.preventDefault());
  pane.onclick = (event) => {
    let target = event.target;
    while (target !== pane && !target.token && !target.matches("button")) target = target.parentElement;
    if (target.token && getSelection().isCollapsed) toggleSelection(target.token, event, pane);
  };
}

function selectable(parent, className, text, token) {
  return Object.assign(element(parent, "span", `${className} ${classOf(token)}`, text), { token });
}
