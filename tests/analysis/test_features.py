import pytest

from tests import factories
from tests.story_texts import CHESS, FIRE, OTTERS, store_report
from topicsite.analysis.features import TERMS, TOKENS, Feature
from topicsite.corpus.models import Article, Outlet
from topicsite.support.progress import silent

pytestmark = pytest.mark.django_db


def due(feature):
    return set(feature.due(Article.objects.all()))


@pytest.fixture
def otters():
    store_report("a.example", FIRE[0])
    article = store_report("b.example", OTTERS, id="changing")
    for feature in (TERMS, TOKENS):
        feature.update(Article.objects.all(), silent)
    return article


def test_one_query_finds_the_new_and_changed_articles(otters, django_assert_num_queries):
    store_report("a.example", FIRE[0], comments=[factories.comment()])
    assert due(TERMS) == due(TOKENS) == set()
    new = store_report("a.example", CHESS[0])
    store_report("b.example", CHESS[1], id="changing")
    with django_assert_num_queries(1):
        assert due(TERMS) == {new, otters}


def test_a_feature_is_due_when_its_own_inputs_or_version_change(otters):
    Outlet.objects.filter(pk=otters.outlet_id).update(name="Otter Post")
    assert (due(TOKENS), due(TERMS)) == ({otters}, set())
    assert len(due(TERMS._replace(version=TERMS.version + 1))) == 2


def test_an_article_that_goes_or_changes_while_it_is_read_leaves_nothing_stale(otters):
    def compute(articles):
        Article.objects.exclude(pk=otters.pk).delete()
        store_report("b.example", CHESS[1], id="changing")
        return [article.title.encode() for article in articles]

    titles = Feature("title", 1, compute, "")
    titles.update(Article.objects.all(), silent)
    assert titles.stored().count() == 1
    assert due(titles) == {otters}
