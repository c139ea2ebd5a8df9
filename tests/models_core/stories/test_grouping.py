import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from models_core.stories.contrast import wire_groups
from models_core.stories.features import NEIGHBOURS, Articles, pair_features
from models_core.stories.grouping import average_link, find_stories, match_story_ids
from models_core.stories.index import TfidfIndex
from models_core.stories.terms import TermWeights, opening_of, term_weights
from tests.story_texts import AGENCY_COPY, CHESS, FIRE, OTTERS


def groups_of(articles, days=None, language="en", vectors=None):
    days = np.zeros(len(articles)) if days is None else np.array(days, float)
    terms = [term_weights(*each, language) for each in articles]
    return [group.members for group in find_stories(Articles(terms, days, vectors))]


def planted(sizes, seed=0):
    """Articles with 25 of their story's 40 terms, and 40 of 2,000 that all stories share."""
    random, terms = np.random.default_rng(seed), []
    stories = np.repeat(np.arange(len(sizes)), sizes)
    for story in stories:
        own = 2000 + 40 * story + random.choice(40, 25, replace=False)
        keys = np.unique([*own, *random.integers(2000, size=40)]).astype(np.uint32)
        terms.append(TermWeights(keys, np.where(keys < 2000, 1, 2).astype(np.float16)))
    return Articles(terms, stories / 10 + random.random(len(stories))), stories


@pytest.mark.parametrize("days", [None, [np.nan] * 6, [0, 1, np.nan, 400, 401, 1]])
def test_reports_of_one_event_are_grouped_and_a_lone_article_is_not(days):
    assert groups_of([*FIRE, *CHESS, OTTERS], days) == [[0, 1, 2], [3, 4]]


def test_the_encoder_gives_the_same_plain_stories(encoder):
    articles = [*FIRE, *CHESS, OTTERS]
    vectors = encoder.encode([opening_of(*each) for each in articles])
    assert groups_of(articles, vectors=vectors) == [[0, 1, 2], [3, 4]]


def test_two_articles_are_not_paired_for_want_of_others():
    assert groups_of([FIRE[0], (OTTERS[0], OTTERS[1] + " They were seen on Monday.")]) == []
    assert groups_of(CHESS) == [[0, 1]]


@pytest.mark.parametrize("articles", [[], [OTTERS], [("", ""), ("", "?!")], [("", ""), OTTERS]])
def test_too_little_to_compare_gives_no_stories(articles):
    assert groups_of(articles) == []


def test_german_reports_are_grouped_by_their_lemmas():
    articles = [
        ("Brücke in Altheim gesperrt", "Die Brücke über die Mur ist wegen Rissen gesperrt."),
        ("Zoo freut sich über Pandas", "Zwei junge Pandas sind im Zoo zur Welt gekommen."),
        ("Altheim sperrt Brücken", "Ein Riss zwingt Altheim, die Brücke über die Mur zu sperren."),
    ]
    assert groups_of(articles, language="de") == [[0, 2]]


def test_a_story_of_sixty_articles_stays_whole_among_small_ones():
    articles, stories = planted([3] * 40 + [60] + [1] * 800)
    expected = [np.flatnonzero(stories == story).tolist() for story in range(41)]
    assert [group.members for group in find_stories(articles)] == expected


def turns(shared, days):
    """Twelve articles on each of those days, with so many terms in common, among 800 others."""
    articles, _ = planted([1] * 800)
    random, terms = np.random.default_rng(0), []
    for turn in np.repeat(range(len(days)), 12):
        own = [*range(90_000, 90_000 + shared), *(91_000 + 40 * turn + np.arange(40 - shared))]
        keys = np.unique([*random.choice(own, 25, replace=False), *random.integers(2000, size=40)])
        terms.append(TermWeights(keys.astype("u4"), np.where(keys < 2000, 1, 2).astype("f2")))
    times = np.concatenate([np.repeat(days, 12), articles.days / 4])
    return [len(each.members) for each in find_stories(Articles([*terms, *articles.terms], times))]


def test_the_turns_of_a_running_story_are_one_but_not_events_that_only_share_a_subject():
    assert turns(shared=35, days=[0, 9, 18]) == [36]
    assert turns(shared=18, days=[0, 9, 18]) == [12, 12, 12]
    assert turns(shared=35, days=[0, 20]) == [12, 12]


def test_the_pairs_compared_grow_with_the_articles_and_not_with_their_square():
    articles, stories = planted([4] * 400)
    first, second, _ = pair_features(articles, TfidfIndex(articles.terms))
    assert len(first) <= NEIGHBOURS * len(stories)
    assert (stories[first] == stories[second]).sum() == 400 * 6


@given(st.integers(0, 10_000), st.integers(2, 15))
def test_linkage_agrees_with_scipy_on_a_complete_graph(seed, size):
    first, second = np.triu_indices(size, 1)
    strengths = np.random.default_rng(seed).uniform(0.02, 1, len(first))
    labels = fcluster(linkage(1 - strengths, "average"), 0.4, "distance")
    groups = (np.flatnonzero(labels == label).tolist() for label in set(labels))
    expected = sorted(group for group in groups if len(group) > 1)
    assert average_link(size, first, second, strengths, 0.6) == expected


def test_a_trimmed_agency_text_is_wire_copy_but_a_shared_quotation_is_not():
    trimmed = AGENCY_COPY.rsplit(" The owner", 1)[0].upper()
    quoting = f"{FIRE[2][1]} The owner, Mira Oduya, said that she would rebuild the bakery."
    first, second, third = wire_groups([AGENCY_COPY, trimmed, quoting], [1, 2, 3])
    assert first == second is not None
    assert third is None


def test_an_outlet_that_repeats_itself_and_shared_stubs_are_not_wire_copy():
    texts = [
        AGENCY_COPY,
        AGENCY_COPY,
        "More on this story as we get it.",
        "More on this story as we get it.",
    ]
    assert wire_groups(texts, [1, 1, 2, 3]) == [None] * 4


def test_the_larger_part_of_a_split_or_merged_story_keeps_its_id():
    earlier = {1: 10, 2: 10, 3: 10, 4: 20, 5: 30, 6: 30}
    assert match_story_ids([[1, 9], [2, 3], [4, 5, 6], [7, 8]], earlier) == [None, 10, 30, None]


def test_term_weights_survive_being_stored():
    weights = term_weights(*FIRE[0])
    np.testing.assert_array_equal(TermWeights.from_bytes(weights.to_bytes()), weights)
