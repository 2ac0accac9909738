// A zoomable timeline with one lane for each action, relation, entity and place.
import { clock, empty, h, show, svg } from "./dom.js";

const SECTIONS = { Actions: "action", Relations: "relation", Entities: "object", Places: "scene" };
const STEPS = [0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600];

export function timeline(moment, lanes) {
  const duration = moment.duration || 1;
  const percent = (t) => `${(100 * t) / duration}%`;
  const seekTo = (event) => {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    moment.seek(((event.clientX - left) / width) * duration);
  };

  function lane([label, spans], level) {
    const path = spans.map(([start, end]) => `M${start} 0h${Math.max(end - start, duration / 2000)}v1H${start}z`).join("");
    const next = () => moment.seek((spans.find(([start]) => start > moment.t + 0.01) ?? spans[0])[0]);
    return h("div", { class: `lane ${level}` },
      h("button", { type: "button", class: "name", title: `${label}: go to the next time`, onclick: next }, label),
      svg("svg", { viewBox: `0 0 ${duration} 1`, preserveAspectRatio: "none", "aria-hidden": "true", onclick: seekTo }, svg("path", { d: path })));
  }

  const sections = Object.entries(SECTIONS).filter(([title]) => lanes[title].length).map(([title, level]) =>
    h("details", { open: true }, h("summary", { class: "name" }, `${title} (${lanes[title].length})`), lanes[title].map((row) => lane(row, level))));
  if (!sections.length) return [h("h2", {}, "Timeline"), empty("Nothing was seen", "This video's graph has no actions, things or places.")];

  const ruler = h("div", { class: "ruler", onclick: seekTo });
  const [head, band] = [h("div", { class: "head" }), h("div", { class: "band" })];
  const marks = h("div", { class: "marks" }, band, head);
  const sheet = h("div", { class: "sheet" }, h("div", { class: "lane top" }, h("span", { class: "name" }), ruler), sections, marks);
  const scroller = h("div", { class: "scroller" }, sheet);
  const zoom = h("input", { type: "range", min: 0, max: Math.max(2, Math.log2(duration / 5)), step: "any", value: 0, oninput: rescale });

  function rescale() {
    const scale = 2 ** zoom.value;
    const step = STEPS.find((seconds) => seconds >= duration / scale / 6) ?? duration;
    sheet.style.setProperty("--zoom", scale);
    show(ruler, Array.from({ length: Math.ceil(duration / step) }, (_, n) =>
      h("span", { style: `left:${percent(n * step)}` }, clock(n * step, step < 1 ? 1 : 0))));
    keepInView();
  }

  function keepInView() {
    const [x, room] = [head.offsetLeft, scroller.clientWidth - marks.offsetLeft];
    if (x < scroller.scrollLeft || x > scroller.scrollLeft + room) scroller.scrollLeft = x - room / 2;
  }

  scroller.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom.value -= Math.sign(event.deltaY) / 4;
    rescale();
  });
  moment.addEventListener("change", () => {
    const { start = 0, end = 0 } = moment.evidence ?? {};
    head.style.left = percent(moment.t);
    Object.assign(band.style, { left: percent(start), width: percent(end - start) });
    keepInView();
  });
  rescale();
  return [h("div", { class: "row" }, h("h2", {}, "Timeline"), h("label", {}, "Zoom", zoom)), scroller];
}
