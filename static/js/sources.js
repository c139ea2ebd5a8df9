// The server refuses an oversized upload before Django can explain, so the browser does.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.mostBytes) return;
  const isTooLarge = target.files[0]?.size > Number(target.dataset.mostBytes);
  target.setCustomValidity(isTooLarge ? target.dataset.tooLarge : "");
  target.reportValidity();
});

document.addEventListener("submit", ({ target, submitter }) => {
  if (!target.dataset.busy || !submitter) return;
  const label = submitter.textContent;
  submitter.textContent = target.dataset.busy;
  // The browser may bring this very page back when the user goes back.
  addEventListener("pagehide", () => (submitter.textContent = label), { once: true });
});
