from models_core.alignment.thread import Comment, Thread
from tests.models_core.alignment.samples import analyze

ARTICLE = [
    "The Riverside library will close for a year.",
    "Readers may borrow library books by post.",
    "The library roof has leaked on the books since May.",
    "Rare books from the library go into storage.",
    "The swimming pool reopens on Friday.",
    "Swimming lessons at the pool are free for children.",
    "The pool has a new heated basin for swimming clubs.",
    "Lifeguards for the pool are still being hired.",
]


def test_sentences_and_comments_fall_under_subjects_named_by_the_articles_words():
    comments = [Comment("Free swimming lessons are a fine idea."), Comment("")]
    library, pool = analyze(Thread("Town news", ARTICLE, comments)).subjects
    assert (library.sentences, library.comments) == ((0, 1, 2, 3), ())
    assert (pool.sentences, pool.comments) == ((4, 5, 6, 7), (0,))
    assert set(library.words[:2]) == {"library", "books"}
    assert set(pool.words[:2]) == {"pool", "swimming"}


def test_a_very_long_article_still_has_few_subjects():
    assert len(analyze(Thread("Town news", ARTICLE * 100, [])).subjects) == 6
