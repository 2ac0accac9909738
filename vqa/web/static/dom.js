// Building the page. Text only ever becomes text nodes, so names and labels can't turn into markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return show(element, ...children);
}

export function show(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const h = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const loading = (text) => h("p", { class: "state loading", role: "status" }, text);
export const failure = (error) => h("p", { class: "state error", role: "alert" }, error.message);
export const empty = (title, hint) => h("div", { class: "state" }, h("strong", {}, title), h("span", {}, hint));

/** Fills `element` with what `load` returns, unless a later call for the same element has overtaken it. */
export async function fill(element, waitingText, load) {
  const turn = (element.turn = {});
  show(element, loading(waitingText));
  const content = await load().catch(failure);
  if (element.turn === turn) show(element, content);
}

export function tabs(label, choices, choose) {
  const buttons = choices.map((name) => h("button", { type: "button", onclick: () => pick(name) }, name));
  function pick(name) {
    buttons.forEach((button) => button.setAttribute("aria-pressed", button.textContent === name));
    choose(name);
  }
  pick(choices[0]);
  return h("div", { class: "tabs", role: "group", "aria-label": label }, buttons);
}

export function clock(seconds, digits = 0) {
  const whole = +seconds.toFixed(digits);
  const two = (value) => String(Math.floor(value)).padStart(2, "0");
  const rest = (whole % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  return whole >= 3600 ? `${Math.floor(whole / 3600)}:${two((whole % 3600) / 60)}:${rest}` : `${Math.floor(whole / 60)}:${rest}`;
}

export const linkTo = (video, t) => `#/video/${encodeURIComponent(video)}${t == null ? "" : `?t=${t}`}`;
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
