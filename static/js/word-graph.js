// The word graph: a word lights up its neighbours, and opens a panel of its articles.

(() => {
  const drawing = document.getElementById("drawing");
  let chosen = null;

  function light(word) {
    for (const lit of drawing.querySelectorAll(".lit")) lit.classList.remove("lit");
    if (!word) return;
    word.classList.add("lit");
    for (const line of drawing.querySelectorAll(`[data-ends~="${word.dataset.word}"]`)) {
      line.classList.add("lit");
      for (const end of line.dataset.ends.split(" ")) {
        drawing.querySelector(`[data-word="${end}"]`).classList.add("lit");
      }
    }
  }

  function closePanel() {
    drawing.querySelector("#word")?.replaceChildren();
    chosen?.focus();
    chosen = null;
  }

  for (const event of ["pointerover", "focusin"]) {
    drawing.addEventListener(event, ({ target }) => light(target.closest("[data-word]") ?? chosen));
  }
  drawing.addEventListener("click", (event) => {
    const word = event.target.closest("[data-word]");
    // htmx cancels the click on an HTML link, but not on one in SVG.
    if (word) event.preventDefault();
    chosen = word ?? chosen;
    if (event.target.closest("[data-close]")) closePanel();
  });
  drawing.addEventListener("keydown", ({ key }) => key === "Escape" && closePanel());
  drawing.addEventListener("htmx:afterSwap", ({ target }) => {
    if (target === drawing) chosen = null;
    drawing.querySelector(".word-panel")?.focus();
  });
  // Outlets and dates wait for Show, which loads the page again, as they do on every page.
  document.getElementById("graph-method").addEventListener("change", ({ target }) => {
    const address = new URL(location);
    address.searchParams.set(target.name, target.value);
    history.replaceState(null, "", address);
  });
})();
