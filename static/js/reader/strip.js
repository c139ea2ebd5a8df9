// The heat strip shows which stretch of the article is on screen, and a click goes elsewhere.

const text = document.getElementById("text");
const strip = document.querySelector(".strip");

const sentences = () => [...text.querySelectorAll(".sentence")];
const length = (some) => some.reduce((sum, sentence) => sum + sentence.textContent.length, 0);

// The strip is measured in letters, not in pixels, so its window has to be too.
function showWindow() {
  const all = sentences();
  const lettersAbove = (y) => {
    const below = all.findIndex((sentence) => sentence.getBoundingClientRect().top > y);
    return length(below < 0 ? all : all.slice(0, below));
  };
  const total = length(all);
  const start = lettersAbove(strip.getBoundingClientRect().bottom);
  const { style } = document.getElementById("strip-window");
  style.left = `${(100 * start) / total}%`;
  style.width = `${(100 * (lettersAbove(innerHeight) - start)) / total}%`;
}

function goToPlace({ clientX, target }) {
  if (target.dataset.sentence) return;
  const { left, width } = strip.getBoundingClientRect();
  const all = sentences();
  let letters = (length(all) * (clientX - left)) / width;
  all.find((sentence) => (letters -= sentence.textContent.length) <= 0)?.scrollIntoView();
}

if (strip) {
  addEventListener("scroll", showWindow, { passive: true });
  new ResizeObserver(showWindow).observe(text);
  strip.addEventListener("click", goToPlace);
}
