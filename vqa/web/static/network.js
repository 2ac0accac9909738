// Draws nodes and edges with Cytoscape.js, in the page's colours.
import cytoscape from "./vendor/cytoscape.js";
import { h } from "./dom.js";

export const LEVELS = ["action", "scene", "relation", "object"];
export const legend = () => h("p", { class: "tokens legend" }, LEVELS.map((level) => [h("span", { class: level }, level), " "]));

function style() {
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  const font = { "font-size": 12, "font-family": "system-ui, sans-serif" };
  return [
    { selector: "node", style: {
      ...font, label: "data(label)", color: colour("text"), "background-color": colour("muted"), width: 16, height: 16,
      "text-valign": "bottom", "text-margin-y": 4, "text-wrap": "wrap", "text-max-width": 84,
      "text-outline-color": colour("panel"), "text-outline-width": 2,
    } },
    ...LEVELS.map((level) => ({ selector: `.${level}`, style: { "background-color": colour(level) } })),
    { selector: ".highlight", style: { "border-width": 4, "border-color": colour("highlight"), width: 20, height: 20 } },
    { selector: "edge", style: { width: 1.3, "line-color": colour("edge"), "curve-style": "bezier" } },
    { selector: "edge[label]", style: { ...font, "font-size": 8, label: "data(label)", color: colour("muted"), "text-rotation": "autorotate" } },
  ];
}

/** Returns the element, and a function that draws in it once it is on the page. */
export function network(description, signal, onTap = () => {}) {
  const element = h("div", { class: "network", role: "img", "aria-label": description });
  let view = null;
  let wanted = null;

  function draw(elements, layout) {
    wanted = [elements, layout];
    if (!view) return;
    view.elements().remove();
    view.add(elements);
    view.layout({ padding: 14, animate: false, ...layout }).run();
  }

  const sizes = new ResizeObserver(() => {
    if (!element.clientWidth) return;
    view ??= cytoscape({ container: element, style: style(), maxZoom: 1.4 }).on("tap", "node", (event) => onTap(event.target.data()));
    view.resize();
    if (wanted) draw(...wanted);
  });
  sizes.observe(element);
  addEventListener("themechange", () => view?.style(style()), { signal });
  signal.addEventListener("abort", () => {
    sizes.disconnect();
    view?.destroy();
    view = null;
  });
  return { element, draw };
}
