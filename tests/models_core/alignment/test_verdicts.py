import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_core.alignment.features.context import NO_PARENT, reply_tree
from models_core.alignment.thread import Comment, Thread
from models_core.alignment.verdicts import fold_branches
from tests.models_core.alignment.samples import (
    GERMAN_COMMENT,
    GERMAN_SENTENCES,
    RECIPE,
    SENTENCES,
    SPAM,
    TITLE,
    analyze,
    linked,
    thread_with,
)


@pytest.fixture(params=["words", "encoder"])
def either(request):
    """No encoder, then the real one."""
    return request.getfixturevalue("encoder") if request.param == "encoder" else None


def last_verdict(encoder, *comments):
    return analyze(thread_with(*comments), encoder).verdicts[-1]


@pytest.mark.parametrize(
    "text",
    [
        f"> {SENTENCES[4]}\n\nGood luck with that.",
        f"> {SENTENCES[4]}Good luck with that.",
        "“will be offered jobs driving” says it all.",
        "So THE TWELVE CREW MEMBERS WILL BE OFFERED JOBS, apparently.",
    ],
)
def test_a_quotation_links_to_its_sentence(either, text):
    verdict = last_verdict(either, text)
    assert (verdict.label, verdict.reason) == ("specific", "quotes this sentence")
    assert linked(verdict)[0] == verdict.nearest == 4


def test_a_comment_that_quotes_two_sentences_links_to_both(either):
    verdict = last_verdict(either, f"> {SENTENCES[2]}\n\nToo dear.\n\n> {SENTENCES[9]}\n\nGood.")
    assert set(linked(verdict)) == {2, 9}


def test_a_comment_that_takes_up_a_sentences_words_links_to_it(either):
    verdict = last_verdict(
        either, "2.4 million for diesel engine repairs? Who priced those engines?"
    )
    assert linked(verdict) == [2]


def test_a_short_restatement_links_unless_it_repeats_its_parent(either):
    sentences = ["The pool reopens in May.", "Lessons for toddlers move to Tuesdays."]
    said = "Tuesdays are hopeless for toddler lessons."
    thread = Thread("Pool to reopen", sentences, [Comment(said), Comment(said, 0, True)])
    assert [linked(verdict) for verdict in analyze(thread, either).verdicts] == [[1], []]


@pytest.mark.parametrize("method", ["default", "sctm", "corrlda"])
@pytest.mark.parametrize(
    "text", ["Who priced those engines?", "2.4 million for diesel engine repairs, really?", RECIPE]
)
def test_copies_of_a_comment_get_one_verdict(either, method, text):
    assert len(set(analyze(thread_with(text, text, text), either, method).verdicts[-3:])) == 1


def test_a_comment_is_not_backed_by_its_own_copy(either):
    quoting = f"> {SENTENCES[4]}\n\n> {SENTENCES[2]}\n\nGood luck with that."
    alone = last_verdict(either, quoting)
    assert analyze(thread_with(quoting, quoting), either).verdicts[-2:] == [alone, alone]


def test_the_encoder_finds_a_sentence_that_shares_no_word(encoder):
    assert (
        last_verdict(encoder, "Riding a bike over there with the cars is dangerous.").nearest == 6
    )


def test_quoting_the_headline_is_no_link_even_if_the_text_repeats_it(either):
    thread = Thread(TITLE, [TITLE, *SENTENCES], [Comment(f"> {TITLE}\n\nWhat a shame.")])
    assert analyze(thread, either).verdicts[0].label == "general"


def test_quoting_the_parent_is_not_quoting_the_article(either):
    parent = Comment(f"{SENTENCES[7]} I doubt that anyone will read it.")
    reply = Comment(f"> {parent.text}\n\nYou are probably right.", 5, True)
    assert last_verdict(either, parent).reason == "quotes this sentence"
    assert last_verdict(either, parent, reply).reason != "quotes this sentence"


def test_comments_on_the_whole_subject_are_general_and_shown(either):
    verdicts = analyze(thread_with(), either).verdicts
    assert [verdict.label for verdict in verdicts[:4]] == ["general"] * 4


def test_spam_is_hidden_and_called_spam(either):
    verdict = last_verdict(either, SPAM)
    assert (verdict.label, verdict.reason) == ("irrelevant", "looks like spam")


def test_a_flood_of_spam_cannot_vouch_for_itself(either):
    verdicts = analyze(thread_with(*(f"{SPAM} {n}" for n in range(70))), either).verdicts
    assert {verdict.label for verdict in verdicts[5:]} == {"irrelevant"}
    assert "irrelevant" not in {verdict.label for verdict in verdicts[:2]}


@pytest.mark.parametrize("parent", [None, 0])
def test_a_stray_is_hidden_at_the_top_and_as_a_reply(encoder, parent):
    assert last_verdict(encoder, Comment(RECIPE, parent, parent is not None)).label == "irrelevant"


def test_a_comment_is_not_placed_just_because_the_article_is_short(either):
    comments = [f"> {SENTENCES[1]}", *(f"Reply {number} on lighthouses" for number in range(4))]
    verdicts = analyze(Thread(TITLE, SENTENCES[:4], list(map(Comment, comments))), either).verdicts
    assert [verdict.near and verdict.near.sentence for verdict in verdicts] == [1, *[None] * 4]


def test_a_comment_that_discusses_a_passage_is_placed_there(either):
    verdict = last_verdict(either, "Cyclists are always an afterthought. Build them a lane.")
    assert verdict.near.sentence == 6


@pytest.mark.parametrize("text", ["Exactly.", "Thanks, well said!", "lol no"])
def test_a_short_reply_stays_with_its_on_topic_parent(either, text):
    assert last_verdict(either, Comment(text, 3, True)).label == "general"


def test_a_side_conversation_folds_whole_with_one_reason(encoder):
    replies = ["Thanks! Does your cake recipe work with duck eggs?", "Yes, lol."]
    branch = [Comment(text, 5 + at, True) for at, text in enumerate(replies)]
    verdicts = analyze(thread_with(RECIPE, *branch), encoder).verdicts[5:]
    assert {(verdict.label, verdict.reason) for verdict in verdicts} == {
        ("irrelevant", "is part of a side conversation on another subject")
    }


@given(st.lists(st.tuples(st.none() | st.integers(0, 9), st.sampled_from([-np.inf, -0.3, 0.2]))))
def test_a_comment_folds_with_all_its_replies_and_never_with_one_that_must_stay(rows):
    parents, depths = reply_tree([Comment("", parent) for parent, _ in rows])
    gains, none = np.array([gain for _, gain in rows]), np.zeros(len(rows), bool)
    heads = fold_branches(parents, depths, gains, none, none)
    for head, parent in zip(heads, parents, strict=True):
        assert parent == NO_PARENT or heads[parent] in (NO_PARENT, head)
    assert all(gains[heads == head].sum() > 0 for head in set(heads) - {NO_PARENT})


@pytest.mark.parametrize("text", ["", "  \n", "👍👍", "?!"])
def test_a_comment_without_words_says_so(either, text):
    verdict = last_verdict(either, text)
    assert (verdict.label, verdict.reason) == ("irrelevant", "has no words")


def test_a_bare_link_is_hidden(either):
    verdict = last_verdict(either, "https://example.org/a8Xk2")
    assert (verdict.label, verdict.reason) == ("irrelevant", "is little more than a link")


def test_a_very_long_comment_is_read_by_its_start(either):
    assert linked(last_verdict(either, f"> {SENTENCES[5]}\n\n" + "And so on. " * 50_000))[0] == 5


def test_a_german_thread_is_linked_by_its_words_even_with_an_english_encoder(encoder):
    comments = [Comment(GERMAN_COMMENT), Comment(f"> {GERMAN_SENTENCES[2]}\n\nViel zu teuer.")]
    analysis = analyze(Thread("Aus für die Fähre", GERMAN_SENTENCES, comments, "de"), encoder)
    assert (analysis.model, analysis.comment_vectors) == ("words", None)
    assert analysis.verdicts[0].label != "irrelevant"
    assert linked(analysis.verdicts[1]) == [2]


def test_a_german_comment_on_an_english_article_is_not_hidden(either):
    assert last_verdict(either, GERMAN_COMMENT).label == "general"


def test_an_article_of_one_sentence_keeps_its_comments(either):
    verdicts = analyze(Thread(TITLE, SENTENCES[:1], thread_with().comments), either).verdicts
    assert {verdict.nearest for verdict in verdicts} == {0}
    assert "irrelevant" not in {verdict.label for verdict in verdicts[:2]}


def test_an_article_without_text_hides_nothing():
    (verdict,) = analyze(Thread(TITLE, [], [Comment(RECIPE)])).verdicts
    assert (verdict.label, verdict.nearest) == ("general", None)


texts = st.one_of(st.text(max_size=40), st.sampled_from([*SENTENCES, TITLE, SPAM, RECIPE]))
comments = st.builds(Comment, texts, st.none() | st.integers(-1, 8), st.booleans())
threads = st.builds(
    Thread,
    texts,
    st.lists(texts, min_size=1, max_size=7),
    st.lists(comments, max_size=7),
    st.sampled_from(["en", "de", "und"]),
)


def check_well_formed(thread, analysis):
    assert len(analysis.verdicts) == len(thread.comments)
    for verdict in analysis.verdicts:
        assert 0 <= verdict.relevance <= 1
        assert verdict.nearest in range(len(thread.sentences))
        assert bool(verdict.links) == (verdict.label == "specific")
        assert linked(verdict)[:1] in ([], [verdict.nearest])
        assert len(set(linked(verdict))) == len(verdict.links) <= 3
        assert verdict.near or not verdict.links
        if verdict.near:
            assert verdict.label != "irrelevant"
            assert verdict.near.sentence == verdict.nearest
            assert 0 <= verdict.near.score <= 1
        scores = [link.score for link in verdict.links]
        assert scores == sorted(scores, reverse=True)
    in_subjects = sorted(n for subject in analysis.subjects for n in subject.sentences)
    assert in_subjects == list(range(len(thread.sentences)))
    shown = [n for n, verdict in enumerate(analysis.verdicts) if verdict.label != "irrelevant"]
    assert sorted(n for subject in analysis.subjects for n in subject.comments) == shown


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(threads)
def test_any_thread_gets_well_formed_verdicts_from_words(thread):
    check_well_formed(thread, analyze(thread))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(thread=threads)
def test_any_thread_gets_well_formed_verdicts_from_the_encoder(encoder, thread):
    check_well_formed(thread, analyze(thread, encoder))
