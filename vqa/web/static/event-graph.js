// The four levels of the event graph around the current moment, one row each.
import { clock, h } from "./dom.js";
import { legend, LEVELS, network } from "./network.js";

const MOST_RELATIONS = 8;

export function momentGraph(moment, signal) {
  const { element, draw } = network("The event graph at the current moment", signal, ({ t }) => t != null && moment.seek(t));
  let drawn = "";
  moment.addEventListener("change", () => {
    const elements = around(moment);
    if (drawn !== (drawn = JSON.stringify(elements))) draw(elements, { name: "preset" });
  });
  return [h("div", { class: "row" }, h("h2", {}, "Graph at this moment"), legend()), element];
}

function around(moment) {
  const { scenes } = moment.graph;
  const [index, highlighted] = [moment.sceneIndex, moment.highlighted];
  const rows = Object.fromEntries(LEVELS.map((level) => [level, new Map()]));
  const edges = [];
  const node = (level, key, label, t) => {
    rows[level].set(key, { id: `${level} ${key}`, label, t });
    return `${level} ${key}`;
  };
  const entity = (id) => node("object", id, moment.nameOf(id));
  const link = (source, target) => edges.push({ data: { source, target } });

  const near = scenes.slice(Math.max(0, index - 1), index + 2);
  const ids = near.map(({ t, label }) => node("scene", t, `${clock(t, 1)} ${label ?? ""}`, t));
  ids.slice(1).forEach((id, n) => link(ids[n], id));
  const { objects = [], relations = [], t: now } = scenes[index] ?? {};
  const best = relations.toSorted((one, other) => (other.score ?? 1) - (one.score ?? 1)).slice(0, MOST_RELATIONS);
  best.forEach(({ subject, predicate, target }, n) => {
    const id = node("relation", n, predicate);
    [`scene ${now}`, entity(subject), entity(target)].forEach((end) => link(id, end));
  });
  for (const item of objects) if (!rows.object.has(item.entity)) link(`scene ${now}`, entity(item.entity));
  moment.actions.forEach(({ label, start, end, agent, target }, n) => {
    const id = node("action", n, label, start);
    const spanned = near.filter(({ t }) => start <= t && t <= end).map(({ t }) => `scene ${t}`);
    (spanned.length ? spanned : [agent, target].filter(Boolean).map(entity)).forEach((other) => link(id, other));
  });
  const nodes = LEVELS.flatMap((level, row) => [...rows[level]].map(([key, data], column) => ({
    data,
    classes: `${level} ${level === "object" && highlighted.has(key) ? "highlight" : ""}`,
    position: { x: (column - (rows[level].size - 1) / 2) * (row < 2 ? 110 : 72), y: 78 * row },
  })));
  return [...nodes, ...edges];
}
