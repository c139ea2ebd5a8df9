"""One pass over a range of threads."""

from models_core.gibbs.compiled import inlined, kernel
from models_core.gibbs.words import WordTable
from models_core.sctm.corpus import Corpus
from models_core.sctm.kernels.articles import sample_article
from models_core.sctm.kernels.comments import (
    count_comments,
    sample_comment_words,
    sample_selectors,
)
from models_core.sctm.kernels.spans import thread_at, tokens_of
from models_core.sctm.posterior import Tallies
from models_core.sctm.state import Priors, State, Thread, Workspace


@kernel
def sweep_threads(
    corpus: Corpus,
    state: State,
    table: WordTable,
    priors: Priors,
    work: Workspace,
    first: int,
    end: int,
    tallies: Tallies,
    recording: bool,
) -> None:
    """Redraw every latent variable of threads `first` to `end`; if recording, tally the result."""
    for number in range(first, end):
        thread, stream = thread_at(corpus, number), state.streams[number:]
        if thread.comments:
            count_comments(corpus, state, priors, work.comments, thread)
        sample_article(corpus, state, table, priors, work, thread, stream)
        if thread.comments:
            sample_selectors(
                corpus, state, priors, work.comments, thread, stream, tallies.selectors, recording
            )
            sample_comment_words(corpus, state, table, priors, work, thread, stream)
        if recording:
            _tally(corpus, state, thread, tallies)


@inlined
def _tally(corpus: Corpus, state: State, thread: Thread, tallies: Tallies) -> None:
    for sentence in range(thread.first_sentence, thread.first_sentence + thread.sentences):
        for token in tokens_of(corpus.sentence_starts, sentence):
            tallies.sentence_topics[sentence, state.article_topics[token]] += 1
            tallies.sentence_vectors[sentence, state.article_vectors[token]] += 1
    for comment in range(thread.first_comment, thread.first_comment + thread.comments):
        for token in tokens_of(corpus.comment_starts, comment):
            if state.comment_topics[token] < tallies.comment_topics.shape[1]:
                tallies.comment_topics[comment, state.comment_topics[token]] += 1
            else:
                tallies.irrelevant_words[comment] += 1
