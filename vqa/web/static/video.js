// One video: the player above the timeline, beside the questions and the graph.
import { get } from "./api.js";
import { askPanel } from "./ask.js";
import { clock, h } from "./dom.js";
import { momentGraph } from "./event-graph.js";
import { Moment } from "./moment.js";
import { player } from "./player.js";
import { timeline } from "./timeline.js";

export async function videoPage(name, { params, signal }) {
  const { graph, lanes, suggestions, has_file } = await get(`videos/${encodeURIComponent(name)}`);
  const { video } = graph;
  const moment = new Moment(graph);
  document.title = `${video.name} · vqa`;
  const panel = (kind, ...content) => h("section", { class: `panel ${kind}` }, content);
  const page = [
    h("div", { class: "title" }, h("h1", {}, video.name),
      h("small", {}, `${clock(video.duration)} · ${video.source === "pixels" ? "read from pixels" : "imported labels"}`)),
    h("div", { class: "workspace" },
      h("div", { class: "column" }, panel("player", player(moment, has_file, signal)), panel("times", timeline(moment, lanes))),
      h("div", { class: "column" }, panel("ask", askPanel(moment, suggestions)), panel("around", momentGraph(moment, signal)))),
  ];
  moment.seek(parseFloat(params.get("t")) || 0);
  return page;
}
