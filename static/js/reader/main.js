// The reader without page loads. Every link that this handles also works without it.

import { current, namesTheList, open, remember } from "./address.js";
import { cancelMoving, isMoving, moveTo } from "./corrections.js";
import { placeNotes } from "./margin.js";
import "./brief.js";
import "./strip.js";

const reader = document.getElementById("reader");
const panel = document.getElementById("panel");
const discussion = document.getElementById("discussion");
const sentenceNumbered = (id) => document.getElementById(`sentence-${id}`);
const idOf = (sentence) => sentence.id.replace("sentence-", "");
const hasMargin = matchMedia("(min-width: 60rem)");

/** Where the focus returns when the panel closes. */
let opener = null;

function mark(ids) {
  for (const element of reader.querySelectorAll(".chosen")) element.classList.remove("chosen");
  for (const id of ids) {
    const twins = reader.querySelectorAll(`#sentence-${id}, [data-sentence="${id}"]`);
    for (const element of twins) element.classList.add("chosen");
  }
}

const markedByPanel = () => panel.querySelector(".panel")?.dataset.marks.match(/\d+/g) ?? [];

/** Scrolls only if it must: to clear the toolbar, the panel on a phone, or the page's heading. */
function reveal(element) {
  const { top, bottom } = element.getBoundingClientRect();
  const floor = innerHeight * (hasMargin.matches ? 1 : 0.4);
  if (top < 60 || bottom > floor) element.scrollIntoView();
  const heading = reader.querySelector(".reading").getBoundingClientRect().top;
  if (heading > 0) scrollBy(0, heading);
}

function revealComment() {
  reveal(sentenceNumbered(markedByPanel()[0]) ?? reader.querySelector(".text > *"));
}

async function chooseSentence(id, from = null) {
  if (isMoving()) return moveTo(id);
  opener = from ?? sentenceNumbered(id);
  mark([id]);
  reveal(sentenceNumbered(id));
  await open("panel", { sentence: id });
}

async function follow(link, part) {
  const parameters = new URL(link.href).searchParams;
  const from = link.closest("#discussion, #panel");
  if (part === "discussion") {
    await open(part, parameters);
    discussion.scrollIntoView();
    discussion.querySelector("h2").focus({ preventScroll: true });
  } else if (parameters.has("sentence") && !parameters.has("part")) {
    await chooseSentence(parameters.get("sentence"), link.closest("#brief a"));
  } else {
    if (from !== panel) opener = link;
    await open(part, parameters);
    if (!from) revealComment();
  }
}

function step(direction) {
  const all = [...reader.querySelectorAll(".sentence")];
  if (direction < 0) all.reverse();
  const rest = all.slice(all.indexOf(reader.querySelector(".sentence.chosen")) + 1);
  const next = [...rest, ...all].find((sentence) => sentence.dataset.count);
  if (next) chooseSentence(idOf(next));
}

function showPanel() {
  mark(markedByPanel());
  const focused = panel.querySelector(".panel") ?? opener;
  // The brief is far above the margin, so closing what it opened goes back there.
  focused?.focus({ preventScroll: !focused.closest("#brief") });
  const chosen = panel.querySelector(".comment[aria-current]");
  if (chosen) chosen.parentElement.scrollTop = chosen.offsetTop - 80;
}

reader.addEventListener("click", (event) => {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const link = target.closest("[data-opens]") && target.closest("a");
  const sentence = target.closest(".sentence");
  if (link) {
    event.preventDefault();
    follow(link, target.closest("[data-opens]").dataset.opens);
  } else if (sentence) {
    event.preventDefault();
    const isSelectingText = event.detail > 0 && !getSelection().isCollapsed;
    if (!isSelectingText) chooseSentence(idOf(sentence));
  } else if (target.closest("[data-sentence]")) {
    chooseSentence(target.closest("[data-sentence]").dataset.sentence);
  } else if (target.dataset.step) {
    step(Number(target.dataset.step));
  }
});

document.addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
  if (ctrlKey || metaKey || altKey || target.matches("input, select, textarea")) return;
  if (isMoving()) {
    if (key === "Escape") cancelMoving();
    if (key === "Enter" && target.matches("span.sentence")) chooseSentence(idOf(target));
  } else if (key === "Escape") {
    open("panel", {});
  } else if ((key === "j" || key === "k") && target.closest("#panel, #text")) {
    step(key === "j" ? 1 : -1);
  }
});

discussion.addEventListener("submit", (event) => {
  if (event.target.id !== "comment-filters") return;
  event.preventDefault();
  open("discussion", new FormData(event.target));
});

function showTint() {
  reader.dataset.tint = current().get("tint") || "heat";
  const choice = reader.querySelector(`#tint [value="${reader.dataset.tint}"]`);
  if (choice) choice.checked = true;
}

document.getElementById("tint")?.addEventListener("change", ({ target }) => {
  const parameters = current();
  parameters.set("tint", target.value);
  remember(parameters);
  showTint();
});
addEventListener("popstate", showTint);

panel.addEventListener("reader:shown", showPanel);

// A correction redraws the article.
new MutationObserver(() => {
  placeNotes();
  mark(markedByPanel());
  const count = document.getElementById("panel-count");
  if (count) count.textContent = sentenceNumbered(markedByPanel()[0]).dataset.count ?? 0;
}).observe(document.getElementById("text"), { childList: true });

// Arriving by a link goes to what it names. A reload keeps its own place on the page.
if (panel.firstElementChild) showPanel();
if (performance.getEntriesByType("navigation")[0].type === "navigate" && !location.hash) {
  document.fonts.ready.then(() => {
    if (panel.firstElementChild) revealComment();
    else if (namesTheList()) discussion.scrollIntoView();
    else reader.querySelector("mark.found")?.scrollIntoView({ block: "center" });
  });
}
