// Loaded before the page is drawn, so that a chosen theme never flashes the other one.

(() => {
  const root = document.documentElement;
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (systemIsDark.matches ? "dark" : "light");

  function apply() {
    // Django's admin keeps its choice under the same key, and calls no choice "auto".
    const chosen = localStorage.getItem("theme") ?? "auto";
    root.dataset.theme = chosen === "auto" ? systemTheme() : chosen;
    document.dispatchEvent(new Event("themechange"));
  }

  document.addEventListener("click", (event) => {
    if (!event.target.closest("[data-theme-switch]")) return;
    const wanted = root.dataset.theme === "dark" ? "light" : "dark";
    // Switching back to the system's theme means following the system again.
    if (wanted === systemTheme()) localStorage.removeItem("theme");
    else localStorage.setItem("theme", wanted);
    apply();
  });

  systemIsDark.addEventListener("change", apply);
  apply();
})();
