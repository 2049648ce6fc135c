// @ts-check
// The judging page. All that comes from a paper is set as text or as an image's source, and never as markup.

/** @typedef {{id: string, reproduced: boolean, why: string}} Judgement */
/** @typedef {{id: string, name: string, class: string, says: string, judgement: Judgement | null}} Result */
/** @typedef {{headline: string, results: Result[]}} Listing */
/** @typedef {{place: string, published: string, regenerated: string, linedUp: string, difference: string, marked: string}} Picture */
/** @typedef {{pictures: Picture[] | null, note: string, differences: string[][] | null, texts: string[] | null}} Evidence */

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const field = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (byId(id));
// Each judgement has a reason of its own, so that one for "reproduced" is never sent with its opposite.
const reasonFor = (/** @type {boolean} */ reproduced) => field(reproduced ? "why-yes" : "why-no");
const stage = byId("stage");

/** @type {Listing} */
let listing = { headline: "", results: [] };
/** What is on the screen of the current result. It is null until that has arrived, and no judgement is taken before. @type {Evidence | null} */
let evidence = null;
let current = 0, picture = 0, view = "side", saving = false;
let zoom = 1, panX = 0, panY = 0;

/** @param {string} tag @param {string} className @param {...(Node | string)} children */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} path @param {RequestInit} [options] */
async function ask(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("recheck no longer answers. Run 'recheck judge' again, and open the address that it prints.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @param {string} lead @param {unknown} error */
function complain(lead, error) {
  byId("problem").textContent = lead + (error instanceof Error ? error.message : String(error));
}

const toneOf = (/** @type {Result} */ { judgement }) => (!judgement ? "" : judgement.reproduced ? "good" : "bad");

function showListing() {
  const { results } = listing, result = results[current], done = results.filter((r) => r.judgement).length;
  byId("headline").textContent = listing.headline;
  byId("progress").textContent = `${done} of ${results.length} judged and saved.` + (done === results.length ? " The report is up to date, and you can close this page." : "");
  const baseOf = (/** @type {Result} */ r) => r.name.slice(r.name.lastIndexOf("/") + 1);
  byId("results").replaceChildren(...results.map((r, i) => {
    const button = element("button", "", results.some((other) => other !== r && baseOf(other) === baseOf(r)) ? r.name : baseOf(r));
    button.title = r.name;
    button.ariaPressed = String(i === current);
    button.onclick = () => go(i);
    return element("li", toneOf(r), button);
  }));
  byId("results").children[current]?.scrollIntoView({ block: "nearest" });
  if (!result) return;
  byId("name").textContent = result.name;
  byId("says").textContent = result.says;
  byId("class").textContent = result.class;
  byId("class").className = result.class === "different" ? "label bad" : "label";
  byId("judged").className = toneOf(result);
  byId("judged").textContent = result.judgement ? `You judged it ${result.judgement.reproduced ? "" : "not "}reproduced: ${result.judgement.why}` : "";
}

/** A pane lays its images over each other. @param {string} caption @param {...string} sources */
function pane(caption, ...sources) {
  const layers = sources.map((src) => element("div", "layer", Object.assign(new Image(), { src, alt: caption })));
  return element("figure", "", element("figcaption", "", caption), element("div", "pane", ...layers));
}

/** @param {Picture} p */
function panesOf(p) {
  const over = p.linedUp || p.regenerated, name = p.linedUp ? "Regenerated, lined up" : "Regenerated";
  switch (view) {
    case "lined":
      return [pane(p.linedUp ? "Both, lined up and laid over each other" : "Both, laid over each other as they are", p.published, over), ...(p.difference ? [pane(p.marked, p.difference)] : [])];
    case "swipe":
      return [pane(`Published on the left of the line. ${name}, on its right. Move the pointer, or press [ and ].`, p.published, over)];
    case "blink":
      return [pane("Published", p.published, over)];
  }
  return [pane("Published", p.published), pane(p.difference ? "Regenerated. Press 2 to have the differences marked." : "Regenerated", p.regenerated)];
}

function showPictures() {
  const pictures = evidence?.pictures ?? [], p = pictures[picture];
  stage.hidden = byId("tools").hidden = evidence !== null && !p;
  stage.className = view;
  stage.replaceChildren(...(p ? panesOf(p) : []));
  byId("swipe").hidden = view !== "swipe";
  byId("picture").hidden = pictures.length < 2;
  byId("place").textContent = p ? `Picture ${picture + 1} of ${pictures.length}: ${p.place}` : "";
  for (const button of document.querySelectorAll("[data-view]")) button.ariaPressed = String(button.getAttribute("data-view") === view);
}

/** Two panes go one above the other if that shows their pictures larger. */
function arrange() {
  const image = stage.querySelector("img"), { clientWidth: width, clientHeight: height } = stage;
  if (!image?.naturalWidth) return;
  const aspect = image.naturalWidth / image.naturalHeight;
  stage.style.flexDirection = Math.min(width, (height / 2 - 25) * aspect) > 1.1 * Math.min(width / 2, height * aspect) ? "column" : "row";
}

function blink() {
  const caption = stage.querySelector("figcaption");
  if (view === "blink" && caption) caption.textContent = stage.classList.toggle("second") ? "Regenerated" : "Published";
}

/** @param {string} className @param {string[][]} rows The heading is first. */
function table(className, rows) {
  return element("table", className, ...rows.map((cells, i) =>
    element("tr", i > 0 && cells.at(-1) !== cells.at(-2) ? "changed" : "", ...cells.map((cell) => element(i ? "td" : "th", "", cell)))));
}

/** @param {Evidence} shown */
function showWords({ note, differences, texts }) {
  const words = byId("words");
  if (note) words.append(element("p", "", note));
  if (differences) words.append(table("", differences));
  if (!texts) return;
  const [a, b] = texts.map((text) => text.split("\n"));
  const lines = Array.from({ length: Math.max(a.length, b.length) }, (_, i) => [a[i] ?? "", b[i] ?? ""]);
  words.append(table("texts", [["The published file", "The regenerated file"], ...lines]));
}

/** Zooms about the middle of the panes, which all move together. @param {number} to */
function zoomTo(to) {
  const factor = Math.min(Math.max(to, 1), 16) / zoom;
  zoom *= factor;
  [panX, panY] = zoom < 1.01 ? [0, 0] : [panX * factor, panY * factor];
  for (const [name, value] of Object.entries({ zoom: `${zoom}`, x: `${panX}px`, y: `${panY}px` })) stage.style.setProperty(`--${name}`, value);
  byId("zoom").textContent = `${Math.round(zoom * 100)}%`;
}

/** @param {number} percent */
function swipeTo(percent) {
  field("swipe").value = String(percent);
  stage.style.setProperty("--swipe", `${field("swipe").value}%`);
}

/** @param {number} index */
async function go(index) {
  const result = listing.results[index];
  if (!result || saving) return;
  [current, picture, evidence] = [index, 0, null];
  delete document.body.dataset.shown;
  byId("problem").textContent = "";
  byId("words").replaceChildren();
  showListing();
  showPictures();
  zoomTo(1);
  try {
    /** @type {Evidence} */
    const arrived = await ask(`evidence?id=${result.id}`);
    if (current !== index || evidence) return;
    evidence = arrived;
    showPictures();
    showWords(arrived);
    document.body.dataset.shown = result.name;
  } catch (error) {
    if (current === index) complain("", error);
  }
}

/** Returns the first result from an index on, and round the end, that has no judgement. @param {number} from */
function nextOpen(from) {
  const { results } = listing;
  return results.map((_, i) => (from + i) % results.length).find((i) => !results[i].judgement);
}

/** The page moves on only once the judgement is on disk. @param {boolean} reproduced */
async function judge(reproduced) {
  const reason = reasonFor(reproduced);
  if (!reason.value.trim()) return reason.focus();
  if (!evidence || saving) return;
  reason.blur();
  saving = true;
  byId("judged").textContent = "Saving…";
  try {
    /** @type {Judgement} */
    const judgement = { id: listing.results[current].id, reproduced, why: reason.value };
    listing = await ask("judgements", { method: "POST", keepalive: true, headers: { "Content-Type": "application/json" }, body: JSON.stringify(judgement) });
    current = listing.results.findIndex((r) => r.id === judgement.id);
  } catch (error) {
    showListing();
    return complain("Not saved: ", error);
  } finally {
    saving = false;
  }
  byId("problem").textContent = "";
  const next = nextOpen(current + 1);
  if (next === undefined) showListing();
  else await go(next);
}

const look = (/** @type {string} */ name) => () => {
  view = name;
  showPictures();
};
const editReason = (/** @type {boolean} */ reproduced) => {
  reasonFor(reproduced).focus();
  reasonFor(reproduced).select();
};

/** @type {Record<string, () => unknown>} */
const keys = {
  y: () => judge(true), n: () => judge(false), Y: () => editReason(true), N: () => editReason(false),
  ArrowLeft: () => go(current - 1), ArrowRight: () => go(current + 1), ArrowUp: () => go(current - 1), ArrowDown: () => go(current + 1),
  1: look("side"), 2: look("lined"), 3: look("swipe"), 4: look("blink"),
  "+": () => zoomTo(zoom * 1.5), "=": () => zoomTo(zoom * 1.5), "-": () => zoomTo(zoom / 1.5), 0: () => zoomTo(1),
  "[": () => swipeTo(field("swipe").valueAsNumber - 5), "]": () => swipeTo(field("swipe").valueAsNumber + 5),
  p: () => {
    picture = (picture + 1) % (evidence?.pictures?.length || 1);
    showPictures();
  },
};

document.addEventListener("keydown", (event) => {
  const typing = [true, false].find((reproduced) => event.target === reasonFor(reproduced));
  if (typing !== undefined) {
    if (event.key === "Enter" && !event.isComposing && !event.repeat) judge(typing);
    if (event.key === "Escape") reasonFor(typing).blur();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key) || event.target === byId("swipe") && event.key.startsWith("Arrow")) return;
  event.preventDefault();
  // A key that is held down must not judge results that nobody saw.
  if (!event.repeat || !"yn".includes(event.key)) keys[event.key]();
});
for (const button of document.querySelectorAll("button[data-key]")) button.addEventListener("click", () => keys[button.getAttribute("data-key") ?? ""]());
field("swipe").oninput = () => swipeTo(field("swipe").valueAsNumber);
stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoomTo(zoom * (event.deltaY < 0 ? 1.2 : 1 / 1.2));
}, { passive: false });
stage.addEventListener("pointermove", (event) => {
  if (event.buttons) {
    [panX, panY] = [panX + event.movementX, panY + event.movementY];
    zoomTo(zoom);
  } else if (view === "swipe") {
    const box = stage.getBoundingClientRect();
    swipeTo((100 * (event.clientX - box.left)) / box.width);
  }
});
stage.addEventListener("load", arrange, true);
window.addEventListener("resize", arrange);
setInterval(blink, 600);
swipeTo(50);

try {
  listing = await ask("results");
  for (const { judgement } of listing.results) if (judgement) reasonFor(judgement.reproduced).value = judgement.why;
  showListing();
  await go(nextOpen(0) ?? 0);
} catch (error) {
  complain("", error);
}
