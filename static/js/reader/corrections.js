// Moving a comment to another sentence: "Choose sentence…", then a click on the sentence.

const reader = document.getElementById("reader");
const banner = document.getElementById("moving");

/** The corrections form of the comment that waits for its sentence. */
let waiting = null;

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
  setMoving(button.form);
  const sentence = reader.querySelector(".sentence.chosen") ?? reader.querySelector(".sentence");
  sentence?.focus();
}

export function cancelMoving() {
  const form = waiting;
  setMoving(null);
  form.querySelector("[data-move]").focus();
}

/** Tells whether the move was saved. If not, site.js says why. */
export function moveTo(sentence) {
  const form = waiting;
  setMoving(null);
  return new Promise((resolve) => {
    const listening = new AbortController();
    const settle = ({ target, detail }) => {
      if (target !== reader) return;
      listening.abort();
      if (!detail.successful) form.querySelector("[data-move]").focus();
      resolve(detail.successful);
    };
    reader.addEventListener("htmx:afterRequest", settle, { signal: listening.signal });
    const options = { source: reader, swap: "none", values: { sentence } };
    htmx.ajax("POST", form.getAttribute("action"), options).catch(() => {});
  });
}

reader.addEventListener("click", ({ target }) => {
  if (target.matches("[data-move]")) startMoving(target);
  else if (target.matches("#moving button")) cancelMoving();
});

// The pressed button is replaced by the answer, so the focus waits on what stays.
reader.addEventListener("htmx:beforeSend", ({ target }) => {
  if (target.matches(".corrections")) target.closest(".verdict").focus({ preventScroll: true });
});
