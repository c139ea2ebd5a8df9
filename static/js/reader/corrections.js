// Moving a comment to another sentence: "Choose sentence…", then a click on the sentence.

const reader = document.getElementById("reader");
const banner = document.getElementById("moving");

/** The corrections form of the comment that waits for its sentence. */
let waiting = null;
/** How far down the screen that comment stood. */
let place = 0;

export const isMoving = () => waiting !== null;

function setMoving(form) {
  waiting = form;
  banner.hidden = !form;
  reader.classList.toggle("moving", isMoving());
  // For the moment every sentence is a choice, not only the hot ones that are links anyway.
  for (const sentence of reader.querySelectorAll("span.sentence")) {
    if (form) sentence.tabIndex = 0;
    else sentence.removeAttribute("tabindex");
  }
}

function startMoving(button) {
  const words = button.closest(".comment").querySelector(".comment-text").textContent;
  banner.querySelector("bdi").textContent = words.length > 140 ? `${words.slice(0, 140)}…` : words;
  place = button.closest(".comment").getBoundingClientRect().top;
  setMoving(button.form);
  const sentence = reader.querySelector(".sentence.chosen") ?? reader.querySelector(".sentence");
  sentence?.focus();
}

/** Back to where the editor was reading. */
function returnTo(comment, button) {
  if (comment.closest(".listing")) scrollBy(0, comment.getBoundingClientRect().top - place);
  comment.querySelector(button)?.focus({ preventScroll: true });
}

export function cancelMoving() {
  const comment = waiting.closest(".comment");
  setMoving(null);
  returnTo(comment, "[data-move]");
}

/** If the move is not saved, site.js says why. */
export async function moveTo(sentence) {
  const form = waiting;
  const comment = form.closest(".comment");
  setMoving(null);
  const options = { source: reader, swap: "none", values: { sentence } };
  await htmx.ajax("POST", form.getAttribute("action"), options).catch(() => {});
  returnTo(comment, form.isConnected ? "[data-move]" : "[name=undo]");
}

// The answer to the first click may have put another button under the second.
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest(".verdict :is(a, button)")) return;
  event.preventDefault();
  event.stopPropagation();
}
reader.addEventListener("click", ignoreSecondClick, { capture: true });

reader.addEventListener("click", ({ target }) => {
  if (target.matches("[data-move]")) startMoving(target);
  else if (target.matches("#moving button")) cancelMoving();
});

// The pressed button is replaced by the answer, so the focus waits on what stays.
reader.addEventListener("htmx:beforeSend", ({ target }) => {
  if (target.matches(".corrections")) target.closest(".verdict").focus({ preventScroll: true });
});
