// The library: a page of videos, or the results of a search.
import { get } from "./api.js";
import { clock, empty, fill, h, linkTo } from "./dom.js";
import { uploader } from "./uploads.js";

const PAGE = 48;

export function libraryPage({ params, signal }) {
  const text = params.get("q") ?? "";
  const page = Math.max(0, parseInt(params.get("page")) || 0);
  const results = h("div");
  const refresh = () => fill(results, text ? "Searching…" : "Loading videos…", () => (text ? search(text) : browse(page)));
  const box = h("input", {
    type: "search", value: text, maxlength: 600, "data-primary": true, "aria-label": "Search all videos",
    placeholder: "Search by name, or by what happens: someone opens a fridge",
  });
  const submit = (event) => {
    event.preventDefault();
    location.hash = box.value.trim() ? `#/?${new URLSearchParams({ q: box.value.trim() })}` : "#/";
  };
  const { button, jobs } = uploader(refresh, signal);
  refresh();
  return [
    h("form", { class: "row", role: "search", onsubmit: submit }, box, h("button", { class: "primary" }, "Search"), button),
    jobs,
    results,
  ];
}

function card(video, link, badge, note) {
  const picture = video.source !== "labels" &&
    h("img", { src: `api/videos/${video.id}/thumbnail`, alt: "", loading: "lazy", onerror: (event) => event.target.remove() });
  return h("li", {}, h("a", { class: "card", href: link },
    h("div", { class: "thumb" }, h("span", { class: "absent" }, "no picture"), picture, h("span", { class: "badge" }, badge)),
    h("strong", { title: video.name }, video.name),
    h("small", {}, note)));
}

const videoCard = (video) =>
  card(video, linkTo(video.id), clock(video.duration), video.source === "pixels" ? "read from pixels" : "imported labels");
const grid = (title, cards) => cards.length > 0 && [h("h2", {}, title), h("ul", { class: "grid" }, cards)];

async function browse(page) {
  const { total, videos } = await get("videos", { offset: page * PAGE, limit: PAGE });
  if (!total) return empty("No videos yet", "Drop video files anywhere on this page, or run vqa ingest on a folder.");
  const pages = Math.ceil(total / PAGE);
  const step = (name, to) => to >= 0 && to < pages && h("a", { class: "button", href: `#/?page=${to}` }, name);
  return [
    grid(`${total.toLocaleString()} video${total === 1 ? "" : "s"}`, videos.map(videoCard)),
    pages > 1 && h("div", { class: "row pager" }, step("Previous", page - 1), `Page ${page + 1} of ${pages}`, step("Next", page + 1)),
  ];
}

async function search(text) {
  const [named, moments] = await Promise.all([get("videos", { name: text, limit: 12 }), get("search", { q: text, limit: 24 })]);
  if (!named.total && !moments.length) return empty("Nothing fits that", "Try fewer or plainer words.");
  const momentCard = ({ id, video, start, end, label, score, matched }) => {
    const why = { pictures: "the picture fits", speech: `said: “${label}”`, text: `on screen: “${label}”`, caption: `caption: ${label}` };
    return card({ id, name: video }, linkTo(id, start), `${clock(start)}–${clock(end)}`, `${why[matched] ?? label} · ${Math.round(100 * score)}%`);
  };
  return [grid("By name", named.videos.map(videoCard)), grid("Moments", moments.map(momentCard))];
}
