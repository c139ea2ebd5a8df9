"""A random first state that the model allows."""

from models_core.gibbs.compiled import kernel
from models_core.gibbs.draws import uniform
from models_core.sctm.corpus import Corpus
from models_core.sctm.kernels.spans import length_of, pair_of, thread_at, tokens_of
from models_core.sctm.state import State


@kernel
def start_articles(corpus: Corpus, state: State, topics: int, vectors: int) -> None:
    """Random topics, and a passage of neighbouring sentences for each topic vector."""
    for number in range(len(state.streams)):
        thread, stream = thread_at(corpus, number), state.streams[number:]
        for sentence in range(thread.sentences):
            for token in tokens_of(corpus.sentence_starts, thread.first_sentence + sentence):
                state.article_topics[token] = int(uniform(stream) * topics)
                state.article_vectors[token] = sentence * vectors // thread.sentences


@kernel
def start_comments(corpus: Corpus, state: State) -> None:
    """Every sentence selected, and for each word the topic of a random word of the article."""
    for number in range(len(state.streams)):
        thread, stream = thread_at(corpus, number), state.streams[number:]
        first_token = corpus.sentence_starts[thread.first_sentence]
        length = corpus.sentence_starts[thread.first_sentence + thread.sentences] - first_token
        for token in tokens_of(corpus.comment_starts, thread.first_comment, thread.comments):
            source = first_token + int(uniform(stream) * length)
            state.comment_topics[token] = state.article_topics[source]
        for comment in range(thread.comments):
            if length_of(corpus.comment_starts, thread.first_comment + comment):
                for sentence in range(thread.sentences):
                    words = length_of(corpus.sentence_starts, thread.first_sentence + sentence)
                    state.selected[pair_of(thread, comment, sentence)] = words > 0
