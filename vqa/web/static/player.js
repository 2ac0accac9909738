// The player, with boxes and relations drawn over it.
import { request } from "./api.js";
import { clock, empty, failure, h, loading, pause, show, svg } from "./dom.js";

const FARTHEST_SCENE = 2; // seconds; boxes older than this would mislead

export function player(moment, hasFile, signal) {
  const video = h("video", { playsinline: true, preload: "auto", hidden: true, onclick: toggle });
  const overlay = svg("svg", { class: "overlay", "aria-hidden": "true" });
  const notice = h("div", { class: "notice" });
  const stage = h("div", { class: "stage" }, video, overlay, notice);
  const play = h("button", { type: "button", class: "play", disabled: true, onclick: toggle }, "Play");
  const slider = h("input", {
    type: "range", min: 0, max: moment.duration, step: "any", "aria-label": "Time", oninput: () => moment.seek(+slider.value),
  });
  const time = h("span", { class: "time" });
  const boxes = h("input", { type: "checkbox", checked: true, onchange: draw });
  const sound = h("input", { type: "checkbox", checked: true, onchange: () => (video.muted = !sound.checked) });

  function toggle() {
    if (!play.disabled) video.paused ? video.play().catch(() => {}) : video.pause();
  }

  function draw() {
    slider.value = moment.t;
    slider.ariaValueText = clock(moment.t);
    time.textContent = `${clock(moment.t, 1)} / ${clock(moment.duration)}`;
    show(overlay, boxes.checked && annotations(moment));
  }

  function follow() {
    moment.update(video.currentTime);
    if (!video.paused) requestAnimationFrame(follow);
  }

  async function load(convert) {
    const path = `videos/${moment.graph.video.id}/file?convert=${convert}`;
    try {
      show(notice, loading("Loading the video…"));
      for (let response; !signal.aborted && (response = await request(path, { headers: { Range: "bytes=0-0" } })).status === 202; ) {
        show(notice, loading(`Converting for the browser… ${Math.round(100 * (await response.json()).progress)}%`));
        await pause(400);
      }
      video.onerror = () => (convert ? show(notice, failure(new Error("This browser can't play the video."))) : load(true));
      if (!signal.aborted) video.src = `api/${path}`;
    } catch (error) {
      show(notice, failure(error));
    }
  }

  video.addEventListener("loadedmetadata", () => {
    if (!video.videoWidth) return video.onerror();
    stage.style.setProperty("--shape", video.videoWidth / video.videoHeight);
    video.currentTime = moment.t;
    video.hidden = play.disabled = false;
    show(notice);
  });
  video.addEventListener("play", follow);
  for (const name of ["play", "pause"]) video.addEventListener(name, () => (play.textContent = video.paused ? "Play" : "Pause"));
  moment.addEventListener("change", draw);
  moment.addEventListener("seek", () => (video.currentTime = moment.t));
  signal.addEventListener("abort", () => video.pause());
  addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.target.matches("input:not([type=range]), select") || event.altKey || event.ctrlKey || event.metaKey) return;
    if (step) moment.seek(moment.t + step * (event.shiftKey ? 10 : 1));
    else if (event.key === " " && !event.target.matches("button, summary")) toggle();
    else return;
    event.preventDefault();
  }, { signal });

  if (hasFile) load(false);
  else {
    stage.classList.add("bare");
    show(notice, empty("No video file", "The timeline, the graph and questions still work."));
  }
  return [
    h("div", { class: "screen" }, stage),
    h("div", { class: "row controls" }, play, slider, time, hasFile && [h("label", {}, boxes, "Boxes"), h("label", {}, sound, "Sound")]),
  ];
}

/** Boxes glide from the nearest scene towards its neighbour. */
function annotations(moment) {
  const { scenes } = moment.graph;
  const scene = scenes[moment.sceneIndex];
  if (!scene || Math.abs(scene.t - moment.t) > FARTHEST_SCENE) return [];
  const neighbour = scenes[moment.sceneIndex + (moment.t < scene.t ? -1 : 1)];
  const boxes = new Map((scene.objects ?? []).filter((item) => item.box).map(({ entity, box }) => {
    const next = neighbour?.objects?.find((item) => item.entity === entity)?.box;
    const share = next ? (moment.t - scene.t) / (neighbour.t - scene.t) : 0;
    return [entity, box.map((edge, n) => 100 * (edge + share * ((next ?? box)[n] - edge)))];
  }));
  const { highlighted } = moment;
  const kind = (...ids) => (!highlighted.size ? "" : ids.every((id) => highlighted.has(id)) ? "highlight" : "faint");
  const pairs = Map.groupBy((scene.relations ?? []).filter((r) => boxes.has(r.subject) && boxes.has(r.target)), (r) => JSON.stringify([r.subject, r.target].sort()));
  const links = [...pairs.values()].map((relations) => {
    // One label a pair, from the side of whoever acts.
    const { subject, target } = relations.find((r) => /ing\b/.test(r.predicate)) ?? relations[0];
    const [[x1, y1], [x2, y2]] = [subject, target].map((id) => boxes.get(id)).map((b) => [(b[0] + b[2]) / 2, (b[1] + b[3]) / 2]);
    return svg("g", { class: `relation ${kind(subject, target)}` },
      svg("line", { x1: `${x1}%`, y1: `${y1}%`, x2: `${x2}%`, y2: `${y2}%` }),
      svg("text", { x: `${(x1 + x2) / 2}%`, y: `${(y1 + y2) / 2}%`, "text-anchor": "middle" }, relations.filter((r) => r.subject === subject).map((r) => r.predicate).join(", ")));
  });
  const rectangles = [...boxes].map(([id, [x1, y1, x2, y2]]) =>
    svg("g", { class: `object ${kind(id)}` },
      svg("rect", { x: `${x1}%`, y: `${y1}%`, width: `${x2 - x1}%`, height: `${y2 - y1}%`, rx: 3 }),
      svg("text", { x: `${x1}%`, y: `${y1}%`, dx: 5, dy: 15 }, moment.nameOf(id))));
  return [links, rectangles];
}
