// Elements are built, never parsed from text, so a name can only ever be text.
const SVG = "http://www.w3.org/2000/svg";

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) => filled(document.createElementNS(SVG, tag), attributes, children);

export const button = (label, onclick, more = {}) => html("button", { type: "button", onclick, ...more }, label);

// Draws again only when the data has changed, which keeps the focus and spares a screen reader.
export function redraw(element, data, draw) {
  const key = JSON.stringify(data || null);
  if (element.drawn === key) return;
  element.drawn = key;
  element.hidden = !data;
  element.replaceChildren(...(data ? [draw(data)].flat(2).filter(Boolean) : []));
}

// Setting the same value again would disturb a list that is open.
export function setValue(select, value) {
  if (select.value !== String(value)) select.value = value;
}

const REPEAT_MS = 500;
const QUICK_REPEAT_MS = 250; // On what is pressed many times running, such as the stock.
const NEAR = 24; // Pixels.

// The second click of a double click was aimed at what lay there before the first.
export function ignoreRepeats(root) {
  let first = {};
  function check(event) {
    if (!event.detail || event.target.closest("input, select, label")) return; // A key, or a field.
    const { timeStamp, clientX: x, clientY: y } = event;
    const isTap = event.pointerType === "touch";
    const isDouble = event.detail > 1 || (isTap && first.isTap && Math.hypot(x - first.x, y - first.y) < NEAR);
    if (isDouble && timeStamp < first.until) {
      event.preventDefault();
      event.stopPropagation();
    } else first = { x, y, isTap, until: timeStamp + (event.target.closest(".quick") ? QUICK_REPEAT_MS : REPEAT_MS) };
  }
  root.addEventListener("click", check, true);
}
