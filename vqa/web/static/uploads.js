// Adding videos by dropping or choosing them, with the progress of each.
import { get, request } from "./api.js";
import { h, linkTo, pause, show } from "./dom.js";

const WORDS = { sending: "Uploading", waiting: "Waiting", reading: "Reading", done: "Ready" };
const own = []; // files that the server doesn't have, kept across visits
const watched = new Set(); // ids of the jobs that this page has seen unfinished

export function uploader(onAdded, signal) {
  const list = h("ul", { class: "jobs", "aria-label": "Uploads" });
  let limit = Infinity;
  let drawn = "";
  let finished = null;

  async function send(files) {
    const jobs = files.map((file) => ({ name: file.name, state: "sending", file }));
    own.push(...jobs);
    for (const job of jobs) {
      try {
        if (job.file.size > limit * 1e6) throw new Error(`Larger than ${limit} MB; use vqa ingest for it.`);
        const response = await request(`uploads?${new URLSearchParams({ name: job.name })}`, { method: "POST", body: job.file });
        watched.add((await response.json()).id);
        own.splice(own.indexOf(job), 1);
      } catch (error) {
        Object.assign(job, { state: "failed", error: error.message });
      }
    }
  }

  function row(job) {
    const busy = job.state !== "done" && job.state !== "failed";
    return h("li", { class: job.state },
      job.video ? h("a", { href: linkTo(job.video) }, job.name) : h("span", {}, job.name),
      busy && h("progress", { value: job.progress || null, "aria-label": job.name }),
      h("small", {}, job.error ?? (job.warning ? `Ready. ${job.warning}` : WORDS[job.state])));
  }

  async function watch() {
    while (!signal.aborted) {
      const { jobs, megabytes } = await get("uploads").catch(() => ({ jobs: [] }));
      limit = megabytes ?? limit;
      for (const job of jobs) if (job.state === "waiting" || job.state === "reading") watched.add(job.id);
      const shown = [...jobs.filter((job) => watched.has(job.id)), ...own];
      if (drawn !== (drawn = JSON.stringify(shown))) show(list, shown.map(row));
      const done = jobs.findLast((job) => job.state === "done")?.id ?? 0;
      if (finished !== null && done > finished) onAdded();
      finished = done;
      await pause(600);
    }
  }

  const dropping = (state) => document.body.classList.toggle("dropping", state);
  addEventListener("dragover", (event) => dropping(event.dataTransfer.types.includes("Files")), { signal });
  addEventListener("dragleave", (event) => event.relatedTarget || dropping(false), { signal });
  addEventListener("drop", (event) => {
    dropping(false);
    send([...event.dataTransfer.files]);
  }, { signal });
  const chosen = () => {
    send([...input.files]);
    input.value = "";
  };
  const input = h("input", { type: "file", multiple: true, hidden: true, onchange: chosen });
  watch();
  return { button: [input, h("button", { type: "button", onclick: () => input.click() }, "Add videos")], jobs: list };
}
