// The Cypher console.
import { get, post } from "./api.js";
import { clock, empty, fill, h, linkTo, show, tabs } from "./dom.js";
import { legend, network } from "./network.js";

const MOST_ROWS_SHOWN = 1000;
const MOST_ROWS_DRAWN = 150;
const LEVEL_OF = { Action: "action", Scene: "scene", Relation: "relation", Object: "object", Entity: "object" };

export async function cypherPage({ signal }) {
  const [examples, { videos }] = await Promise.all([get("cypher/examples"), get("videos", { limit: 1 })]);
  const values = { video: videos[0]?.name ?? "", thing: "person", verb: "open", ...JSON.parse(sessionStorage.values ?? "{}") };
  const editor = h("textarea", { rows: 7, spellcheck: "false", "data-primary": true, "aria-label": "Query", oninput: listParameters });
  const parameters = h("div", { class: "row" });
  const result = h("div", { "aria-live": "polite" });
  const names = () => [...new Set([...editor.value.matchAll(/\$(\w+)/g)].map((found) => found[1]))];

  function listParameters() {
    show(parameters, names().map((name) =>
      h("label", {}, `$${name}`, h("input", { type: "text", value: values[name] ?? "", oninput: (event) => (values[name] = event.target.value) }))));
  }

  function run(event) {
    event?.preventDefault();
    Object.assign(sessionStorage, { query: editor.value, values: JSON.stringify(values) });
    const params = Object.fromEntries(names().map((name) => [name, name === "video" ? values[name] : parsed(values[name] ?? "")]));
    fill(result, "Running…", async () => resultView(await post("cypher", { query: editor.value, params }), params.video, signal));
  }

  function use(query) {
    editor.value = query;
    listParameters();
    run();
  }

  editor.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(event));
  use(sessionStorage.query ?? examples["longest-actions"]);
  return [
    h("form", { class: "panel console", onsubmit: run },
      h("div", { class: "chips" }, Object.entries(examples).map(([name, query]) =>
        h("button", { type: "button", onclick: () => use(query) }, name.replaceAll("-", " ")))),
      editor,
      h("div", { class: "row" }, h("button", { class: "primary" }, "Run"), parameters, h("small", {}, "Read-only. Ctrl+Enter runs it."))),
    result,
  ];
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function resultView({ columns, rows }, video, signal) {
  if (!rows.length) return empty("No rows", "The query ran, and nothing matched.");
  const view = h("div");
  const choose = (name) => show(view, name === "Table" ? table(columns, rows, video) : graph(rows, signal));
  return h("section", { class: "panel" },
    h("div", { class: "row" }, h("h2", {}, `${rows.length.toLocaleString()} row${rows.length === 1 ? "" : "s"}`), tabs("View", ["Table", "Graph"], choose)),
    view);
}

/** A row's video and time, from its columns' names or from the nodes in it. */
function momentOf(columns, row, video) {
  const nodes = row.flatMap((value) => value?.nodes ?? [value]).filter((value) => value?._label);
  const named = (pattern, type) => row.find((value, n) => pattern.test(columns[n]) && typeof value === type);
  video = nodes.find((node) => node._label === "Video")?.id ?? named(/^(video(_id|_name)?|v(ideo)?\.(id|name))$/i, "string") ?? video;
  const t = named(/(^|[._])(t|start|time|at|from|first)$/i, "number") ?? nodes.map((node) => node.t ?? node.t_start).find((time) => time != null);
  return video && h("a", { href: linkTo(video, t) }, t == null ? "open" : `▶ ${clock(t, 1)}`);
}

function table(columns, rows, video) {
  const cell = (value) => h("td", {}, typeof value === "string" ? value : JSON.stringify(value));
  const body = rows.slice(0, MOST_ROWS_SHOWN).map((row) => h("tr", {}, h("td", { class: "time" }, momentOf(columns, row, video)), row.map(cell)));
  return [
    h("div", { class: "scroller", tabindex: 0 }, h("table", {}, h("thead", {}, h("tr", {}, ["moment", ...columns].map((name) => h("th", {}, name)))), h("tbody", {}, body))),
    rows.length > MOST_ROWS_SHOWN && h("small", {}, `Showing the first ${MOST_ROWS_SHOWN}.`),
  ];
}

/** Nodes that follow each other in a row or a path are joined. A row without nodes joins its texts. */
function graph(rows, signal) {
  const elements = new Map();
  for (const row of rows.slice(0, MOST_ROWS_DRAWN)) {
    const parts = row.flat().flatMap((value) => value?.nodes?.flatMap((node, n) => [node, value.relationships?.[n]]) ?? [value]);
    const hasNodes = parts.some((part) => part?._label);
    let [previous, type] = [];
    for (const part of parts) {
      if (part?._type) type = part._type;
      if (hasNodes ? !part?._label : typeof part !== "string") continue;
      const id = JSON.stringify(part);
      const label = hasNodes ? part.label ?? part.predicate ?? part.name ?? part._label : part;
      elements.set(id, { data: { id, label }, classes: LEVEL_OF[part._label] });
      if (previous && previous !== id) elements.set(previous + id, { data: { source: previous, target: id, ...(type && { label: type }) } });
      [previous, type] = [id];
    }
  }
  if (!elements.size) return empty("Nothing to draw", "Return nodes, paths or text to see a graph.");
  const { element, draw } = network("The query's result as a graph", signal);
  draw([...elements.values()], { name: "cose", nodeDimensionsIncludeLabels: true, idealEdgeLength: 70 });
  return [legend(), element, rows.length > MOST_ROWS_DRAWN && h("small", {}, `Showing the first ${MOST_ROWS_DRAWN} rows.`)];
}
