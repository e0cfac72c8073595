// What the IR page and the treemap share. Names come from users' programs and from the address, so they enter the
// document only as text.
"use strict";

const DATA = JSON.parse(document.getElementById("data").textContent);

const find = (selector) => document.querySelector(selector);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function element(parent, tag, className = "", text = "") {
  const made = parent.appendChild(document.createElement(tag));
  if (className) made.className = className;
  if (text) made.textContent = text;
  return made;
}

function button(parent, text, action) {
  return Object.assign(element(parent, "button", "", text), { onclick: action });
}

// The address says all that is shown. A page changes it with `go`, and draws itself from it alone.

const readAddress = () => new URLSearchParams(location.hash.slice(1));

// A change is a string, a list of them, or null to drop the field.
function addressWith(changes) {
  const address = readAddress();
  for (const [field, values] of Object.entries(changes)) {
    address.delete(field);
    for (const value of [values ?? []].flat()) address.append(field, value);
  }
  return `#${address}`;
}

// Back returns to where a jump started. Small steps leave no trace, so that Back need not undo each of them.
function go(changes, { isJump = false } = {}) {
  const hash = addressWith(changes);
  history[isJump && hash !== location.hash ? "pushState" : "replaceState"](history.state, "", hash);
  dispatchEvent(new Event("hashchange"));
}
