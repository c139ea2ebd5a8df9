"""Links a thread that someone sends in, without storing any of it."""

from collections.abc import Sequence

from django.conf import settings

from models_core.alignment.background import fit_background
from models_core.alignment.linker import Linker
from models_core.alignment.thread import Thread, ThreadReading
from models_core.text.language import detect_language
from models_core.text.sentences import sentences
from topicsite.analysis.linking.backgrounds import SEED, encoder_for, linker_for
from topicsite.analysis.linking.threads import threaded
from topicsite.corpus.cleaning import clean_line, clean_text


def read_thread(
    title: str, text: str, comments: Sequence[tuple[str, str, str]]
) -> tuple[Thread, ThreadReading]:
    """`comments` are (id, parent's id or "", text)."""
    text = clean_text(text)
    language = detect_language(text)
    cleaned = [(key, parent, clean_text(said)) for key, parent, said in comments]
    thread = Thread(clean_line(title), sentences(text, language), threaded(cleaned), language)
    if found := linker_for(language):
        _, linker = found
    else:
        background = fit_background([thread], language=language, method=settings.LINKER, seed=SEED)
        linker = Linker(background, encoder_for(language), settings.LINKER)
    [reading] = linker.link([thread])
    return thread, reading
