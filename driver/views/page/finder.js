// Getting from method to method: the search box, links, and the list of callers.

const CHOICE_HEIGHT = 22; // As .choice in style.css.

// Each method gets the name that the address has for it. The lambdas of two overloads can share a name.
const methodsByKey = new Map();
DATA.methods.forEach((method, index) => {
  let key = method.name;
  for (let count = 2; methodsByKey.has(key); count++) key = `${method.name} #${count}`;
  methodsByKey.set(key, Object.assign(method, { key, index }));
});

// The pass and the selections belong to the method that is left.
const placeOf = (index) => ({ method: DATA.methods[index].key, pass: null, run: null, build: null, select: null });
const goToMethod = (index) => go(placeOf(index), { isJump: true });

function methodLink(parent, index, text = shortened(DATA.methods[index].key)) {
  const link = element(parent, "a", "", text);
  link.href = addressWith(placeOf(index));
  link.dataset.method = index;
  return link;
}

// The browser may open a link in another tab. In this one, what the user has switched since it was built must stay.
function onLinkClick(event) {
  const index = event.target.closest("a")?.dataset.method;
  if (index === undefined || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (event.shiftKey) return;
  find("#callers").hidePopover();
  goToMethod(index);
}

const wordsOf = (query) => query.toLowerCase().split(/\s+/).filter(Boolean);

// Every word must be in the name, in either spelling. The methods whose own name has the last word come first.
function searchMethods(query) {
  const words = wordsOf(query);
  const ranks = [[], [], [], []];
  for (const method of DATA.methods) {
    method.searched ??= [method.key, shortened(method.key), method.storedName ?? ""].join("\n").toLowerCase();
    if (!words.every((word) => method.searched.includes(word))) continue;
    const qualified = `.${method.searched.split("(")[0]}`;
    const word = words.at(-1) ?? "";
    const member = qualified.split(".").at(-1);
    const tests = [qualified.endsWith(`.${word}`), member.includes(word), qualified.includes(word)];
    ranks[[...tests, true].indexOf(true)].push(method);
  }
  return ranks.flat();
}

const finder = { found: [], chosen: 0, fill: null };

function appendMarked(parent, text, words) {
  const lower = text.toLowerCase();
  const spans = words.map((word) => [lower.indexOf(word), word.length]).filter(([start]) => start >= 0);
  let done = 0;
  for (const [start, length] of spans.sort(([a], [b]) => a - b)) {
    if (start < done) continue;
    parent.append(text.slice(done, start));
    element(parent, "mark", "", text.slice(start, (done = start + length)));
  }
  parent.append(text.slice(done));
}

function buildChoice(parent, position, words) {
  const { key, index, place, bytes, otherBytes } = finder.found[position];
  const choice = Object.assign(element(parent, "div", "choice"), { id: `choice${position}`, title: key });
  choice.setAttribute("role", "option");
  choice.setAttribute("aria-selected", position === finder.chosen);
  choice.onclick = () => pick(index);
  appendMarked(element(choice, "span"), shortened(key), words);
  if (place) element(choice, "small", "", place);
  if (otherBytes !== undefined) element(choice, "small", "size lost", `differs: ${bytes} → ${otherBytes} B`);
  else if (bytes) element(choice, "small", "size", `${bytes} B`);
}

function choose(position) {
  const list = find("#found");
  find(`#choice${finder.chosen}`)?.setAttribute("aria-selected", false);
  finder.chosen = Math.max(0, Math.min(finder.found.length - 1, position));
  const top = finder.chosen * CHOICE_HEIGHT;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + CHOICE_HEIGHT - list.clientHeight));
  finder.fill();
  find(`#choice${finder.chosen}`)?.setAttribute("aria-selected", true);
  find("#search").setAttribute("aria-activedescendant", `choice${finder.chosen}`);
}

function showChoices(query) {
  const words = wordsOf(query);
  finder.found = searchMethods(query);
  find("#choices").hidden = false;
  find("#search").setAttribute("aria-expanded", true);
  const build = (parent, position) => buildChoice(parent, position, words);
  finder.fill = longList(find("#found"), finder.found.length, CHOICE_HEIGHT, build);
  const all = counted(DATA.methods.length, "method");
  find("#tally").textContent = !words.length ? all
    : finder.found.length ? `${finder.found.length} of ${all}` : `No method on this page has “${query}” in its name.`;
  choose(words.length ? 0 : finder.found.indexOf(DATA.methods[shown.sheet?.index]));
}

function showMethodName() {
  const search = find("#search");
  if (!shown.sheet || !find("#choices").hidden) return;
  search.title = DATA.methods[shown.sheet.index].key;
  search.value = shortened(search.title);
}

function closeChoices() {
  find("#choices").hidden = true;
  find("#search").setAttribute("aria-expanded", false);
  showMethodName();
}

// The box gives up the keyboard, so that the arrows step through the passes.
function pick(index) {
  find("#search").blur();
  closeChoices();
  if (index !== undefined && index !== shown.sheet.index) goToMethod(index);
}

function onSearchKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }[event.key];
  event.stopPropagation();
  if (step) choose(finder.chosen + step);
  else if (event.key === "Escape") pick();
  else if (event.key === "Enter" && !event.isComposing && finder.found.length) pick(finder.found[finder.chosen].index);
  else return;
  event.preventDefault();
}

function showCallers({ callers }) {
  find("#show-callers").textContent = callers.length ? counted(callers.length, "caller") : "No callers";
  find("#callers").replaceChildren();
}

function fillCallers() {
  const list = find("#callers");
  const { callers } = shown.sheet;
  const others = callers.filter((caller) => typeof caller === "string").sort();
  list.style.left = `${Math.min(find("#show-callers").offsetLeft, innerWidth / 2)}px`;
  list.replaceChildren();
  for (const index of callers.filter(Number.isInteger).sort((a, b) => a - b)) methodLink(list, index);
  if (others.length) element(list, "small", "", "Not on this page:");
  for (const name of others) element(list, "span", "", shortened(name)).title = name;
  if (!callers.length) element(list, "span", "", "No code calls this method or takes its address.");
}

function setUpFinder() {
  const search = find("#search");
  search.onfocus = () => {
    search.select();
    showChoices("");
  };
  // A click would put the caret where the whole name should be selected.
  search.onmousedown = (event) => {
    if (document.activeElement === search) return;
    event.preventDefault();
    search.focus();
  };
  search.oninput = () => showChoices(search.value);
  search.onblur = closeChoices;
  search.onkeydown = onSearchKey;
  find("#choices").onmousedown = (event) => event.preventDefault();
  find("#found").onscroll = () => finder.fill();
  find("#callers").addEventListener("beforetoggle", ({ newState }) => newState === "open" && fillCallers());
  document.addEventListener("click", onLinkClick);
}
