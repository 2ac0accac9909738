// The router and the theme. A page gets a signal that tells it when it has been left.
import { cypherPage } from "./cypher.js";
import { fill, h } from "./dom.js";
import { libraryPage } from "./library.js";
import { videoPage } from "./video.js";

const main = document.querySelector("main");
let visit = new AbortController();

function route() {
  visit.abort();
  visit = new AbortController();
  const [path, query] = location.hash.slice(2).split("?");
  const [page, name] = path.split("/");
  const options = { params: new URLSearchParams(query), signal: visit.signal };
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#/${page}` ? "page" : null;
  document.title = "vqa";
  scrollTo(0, 0);
  fill(main, "Loading…", async () => {
    if (page === "video") return videoPage(decodeURIComponent(name), options);
    if (page === "cypher") return cypherPage(options);
    return page ? h("p", { class: "state" }, "There is no such page.") : libraryPage(options);
  });
}

const themeButton = document.querySelector("#theme");
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  const theme = localStorage.theme ?? (prefersDark.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  themeButton.textContent = theme === "dark" ? "Light theme" : "Dark theme";
  dispatchEvent(new Event("themechange"));
}

themeButton.addEventListener("click", () => {
  localStorage.theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  applyTheme();
});
prefersDark.addEventListener("change", applyTheme);

addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input:not([type=range]), textarea, select")) {
    event.preventDefault();
    main.querySelector("[data-primary]")?.focus();
  }
});
// Else a file dropped beside the target would replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
addEventListener("hashchange", () => {
  route();
  main.focus({ preventScroll: true });
});
applyTheme();
route();
