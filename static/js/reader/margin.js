// Sets each note beside its sentence, with as many lines as there is room for before the next.

const MOST_LINES = 7;
const GAP = 8;

export function placeNotes() {
  const margin = document.querySelector(".notes");
  const notes = [...margin.children];
  if (!notes.length || !margin.offsetParent) return;

  // All reading comes before any writing, so that the browser lays the page out only once.
  const { top: origin, height } = margin.getBoundingClientRect();
  const lineHeight = parseFloat(getComputedStyle(notes[0]).lineHeight);
  const tops = notes.map(({ dataset }) => {
    const sentence = document.getElementById(`sentence-${dataset.sentence}`);
    return sentence.getBoundingClientRect().top - origin + 4;
  });

  let free = 0;
  notes.forEach((note, index) => {
    const top = Math.max(tops[index], free);
    const room = (tops[index + 1] ?? height + lineHeight) - top - GAP;
    const lines = Math.min(MOST_LINES, Math.max(1, Math.floor(room / lineHeight)));
    note.style.top = `${top}px`;
    note.style.setProperty("--lines", lines);
    note.classList.toggle("roomy", lines >= 5);
    note.classList.add("placed");
    free = top + lines * lineHeight + 2;
  });
}

/** Pointing at a sentence or at its note lights up the other. */
function point({ target }) {
  const id = target.closest(".note")?.dataset.sentence ?? target.closest(".sentence")?.id.split("-")[1];
  for (const element of document.querySelectorAll(".pointed")) element.classList.remove("pointed");
  const note = id && document.querySelector(`.note[data-sentence="${id}"]`);
  if (!note) return;
  note.classList.add("pointed");
  document.getElementById(`sentence-${id}`).classList.add("pointed");
}

const text = document.getElementById("text");
text.addEventListener("pointerover", point);
text.addEventListener("pointerleave", point);
new ResizeObserver(placeNotes).observe(text);
document.fonts.ready.then(placeNotes);
