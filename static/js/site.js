// Small behaviours that any page can ask for in its markup.

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit-on-change]")) target.form.requestSubmit();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  for (const picker of document.querySelectorAll(".picker[open]")) {
    if (!picker.contains(target)) picker.open = false;
  }
});

document.addEventListener("keydown", ({ key, target }) => {
  const picker = key === "Escape" && target.closest(".picker[open]");
  if (!picker) return;
  picker.open = false;
  picker.querySelector("summary").focus();
});

// htmx leaves the page as it was when a request fails, which alone would look like nothing.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful) document.getElementById("request-failed").hidden = true;
});

for (const failure of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(failure, ({ detail: { xhr } }) => {
    const notice = document.getElementById("request-failed");
    const isExplained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
    notice.textContent = isExplained ? xhr.responseText : "That did not work. Reload the page and try again.";
    notice.hidden = false;
  });
}
