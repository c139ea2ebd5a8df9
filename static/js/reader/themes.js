// Finding a long thread's themes keeps the server busy, so they are asked for only when near.

const place = document.getElementById("comments");
const discussion = document.getElementById("discussion");
const waiting = place.querySelector("template");

const approach = new IntersectionObserver(
  (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    approach.disconnect();
    waiting.replaceWith(waiting.content);
    htmx.process(place);
  },
  { rootMargin: "600px" },
);
if (waiting) [place, discussion].forEach((element) => approach.observe(element));

// On an article's first visit its themes are found only after the filters have been drawn.
place.addEventListener("htmx:afterSettle", () => {
  const target = document.querySelector("#theme-field[hidden]");
  if (!target || !place.querySelector(".themes-found:not(.outdated)")) return;
  const options = { target, select: "#theme-field", swap: "outerHTML" };
  htmx.ajax("GET", discussion.dataset.url + location.search, options);
});
