// The address is the reader's state. Each part of the page owns some of its parameters, and is
// fetched again when they change, whether by a click or by Back and Forward.

const PARTS = {
  brief: ["view", "shortlist", "side", "at"],
  panel: ["sentence", "comment", "part"],
  discussion: ["label", "words", "theme", "subject", "strictness", "sort", "page", "start"],
};

export const current = () => new URLSearchParams(location.search);

const queryOf = (part, parameters) =>
  new URLSearchParams([...parameters].filter(([name, value]) => value && PARTS[part].includes(name)));

const shown = {
  brief: String(queryOf("brief", current())),
  panel: String(queryOf("panel", current())),
  discussion: String(queryOf("discussion", current())),
};

export const namesTheList = () => shown.discussion !== "";

function followSignIn() {
  const link = document.getElementById("sign-in");
  if (link) link.search = new URLSearchParams({ next: location.pathname + location.search });
}

export function remember(parameters) {
  const query = String(parameters);
  if (query === String(current())) return;
  history.pushState(null, "", location.pathname + (query && `?${query}`));
  followSignIn();
}

/** Gives one part these parameters, and leaves the rest of the address as it is. */
export function open(part, parameters) {
  const others = [...current()].filter(([name]) => !PARTS[part].includes(name));
  remember(new URLSearchParams([...queryOf(part, new URLSearchParams(parameters)), ...others]));
  return load(part);
}

function fetchInto(element, query) {
  return htmx.ajax("GET", `${element.dataset.url}?${query}`, { source: element, target: element });
}

const strictness = () => new URLSearchParams({ strictness: current().get("strictness") ?? "usual" });
let shownStrictness = String(strictness());

/** The list owns the strictness, but the panel's labels and the report follow it too. */
function followStrictness() {
  if (shownStrictness === String(strictness())) return;
  shownStrictness = String(strictness());
  document.getElementById("save-report")?.setAttribute("href", `?download=report.html&${shownStrictness}`);
  if (shown.panel) fetchInto(document.getElementById("panel"), `${shown.panel}&${shownStrictness}`);
}

export async function load(part) {
  const element = document.getElementById(part);
  if (part === "discussion") followStrictness();
  shown[part] = String(queryOf(part, current()));
  if (part === "panel" && !shown.panel) {
    htmx.trigger(element, "htmx:abort");
    element.replaceChildren();
  } else {
    await fetchInto(element, part === "panel" ? `${shown.panel}&${strictness()}` : shown[part]);
  }
  element.dispatchEvent(new Event("reader:shown", { bubbles: true }));
}

addEventListener("popstate", () => {
  followSignIn();
  for (const part in PARTS) {
    if (shown[part] !== String(queryOf(part, current()))) load(part);
  }
});
