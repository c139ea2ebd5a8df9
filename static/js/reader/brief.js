// The brief opens its views and shortlists in place, follows corrections, and copies its note.

import { load, open } from "./address.js";

const brief = document.getElementById("brief");

/** Opening one thing closes another, which must not move what was chosen from under the pointer. */
async function follow({ search, hash }) {
  const top = () => brief.querySelector(hash)?.getBoundingClientRect().top;
  const before = Math.max(top(), 16);
  await open("brief", search);
  scrollBy(0, top() - before || 0);
  if (!brief.contains(document.activeElement)) brief.querySelector(`${hash} a`)?.focus({ preventScroll: true });
}

async function copyNote() {
  const note = document.getElementById("note");
  const status = document.getElementById("note-status");
  try {
    await navigator.clipboard.writeText(note.value);
    status.textContent = "Copied. Paste it into a mail.";
  } catch {
    // Browsers keep the clipboard from sites on plain HTTP.
    note.hidden = false;
    note.select();
    status.textContent = "The note is selected below: copy it from there.";
  }
}

// The answer to a double click's first half may have put Undo under its second.
brief.addEventListener("click", (event) => event.detail > 1 && event.target.form && event.preventDefault());

brief.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-brief]");
  if (event.target.id === "copy-note") copyNote();
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  follow(link);
});

// A correction is made further down the page, which stays where it is while the brief is redrawn.
document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, requestConfig } }) => {
  if (xhr.status === 200 && requestConfig.path.includes("/correct/")) load("brief");
});
let bottom = 0;
brief.addEventListener("htmx:beforeSwap", () => (bottom = brief.getBoundingClientRect().bottom));
brief.addEventListener("htmx:afterSwap", () => {
  if (bottom < 0) scrollBy(0, brief.getBoundingClientRect().bottom - bottom);
});

if (!location.hash && performance.getEntriesByType("navigation")[0].type === "navigate") {
  brief.querySelector(".views > .open, #sides:has(.alike), .shortlist.whole")?.scrollIntoView();
}
