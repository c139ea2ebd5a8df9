"""A collection in several languages. Its texts are fictional and model-written."""

import pytest

from models_core.text.language import detect_language
from tests.factories import analyze, article, comment, store
from topicsite.analysis.documents import Document
from topicsite.analysis.features import TOKENS
from topicsite.analysis.scope import Scope
from topicsite.analysis.themes.fit import comment_themes
from topicsite.analysis.topic_models import Options, fit_topics
from topicsite.corpus.models import Article, Comment
from topicsite.corpus.search import Query
from topicsite.dashboard.search.results import snippet
from topicsite.dashboard.templatetags.formatting import excerpt, isolated, paragraphs
from topicsite.support.progress import silent

pytestmark = pytest.mark.django_db

GERMAN = "Die Fähre fährt am Sonntag nicht mehr. Fahrkarten für Radfahrer werden teurer."
SAID = {
    "en": ["The ferry fare for cyclists is {}.", "Nurses at the hospital find the night {}."],
    "de": ["Die Fahrkarten für Radfahrer sind {}.", "Die Fähre am Sonntag ist für uns {}."],
}
ENDINGS = {
    "en": ["steep", "unfair", "absurd", "awful", "wrong", "harsh"],
    "de": ["teuer", "wichtig", "nötig", "knapp", "selten", "voll"],
}


def said(language):
    return [
        form.format(word)
        for form, word in zip(6 * SAID[language], 2 * ENDINGS[language], strict=True)
    ]


def store_both():
    for language, fields in ("en", {}), ("de", {"title": "Fähre", "text": GERMAN}):
        comments = [comment(str(n), text) for n, text in enumerate(said(language))]
        store(article(language, comments, **fields))


def test_the_language_menu_is_there_only_with_several_languages(admin_client):
    store(article())
    assert 'name="language"' not in admin_client.get("/articles/").text
    store_both()
    assert '<option value="de">German</option>' in admin_client.get("/articles/").text


def test_pages_downloads_and_the_api_keep_to_the_chosen_language(admin_client):
    store_both()
    page = admin_client.get("/articles/?language=de").text
    assert 'lang="de"' in page
    assert "Ferry to lose" not in page
    rows = admin_client.get("/articles/?language=de&download=articles.csv").getvalue()
    assert b"Sonntag" in rows
    assert b"Ferry" not in rows
    assert admin_client.get("/api/comments?language=de").json()["count"] == len(said("de"))
    assert admin_client.get("/articles/?language=German").status_code == 400
    assert "language=de" in Scope(language="de").query


def test_themes_cover_every_language():
    store_both()
    analyze()
    found = comment_themes.compute(Scope())
    placed = [pk for theme in found.themes for pk in theme.comment_ids]
    assert found.read_count == found.comment_count
    assert {each.article.language for each in Comment.objects.filter(pk__in=placed)} == {"de", "en"}


def test_new_rules_for_words_make_stored_tokens_due_outside_english(monkeypatch):
    store_both()
    TOKENS.update(Article.objects.all(), silent)
    monkeypatch.setattr("topicsite.analysis.features.OTHER_LANGUAGES_VERSION", 0)
    assert [each.language for each in TOKENS.due(Article.objects.all())] == ["de"]


@pytest.mark.parametrize("method", ["auto", "lda", "corrlda"])
def test_each_text_of_a_mixed_set_loses_its_own_stop_words(method):
    documents = [Document(text) for text in said("en") * 3 + said("de")]
    words = fit_topics(documents, Options(method, k=4, sweeps=2)).words
    found = {word for topic in words for word in topic}
    assert "radfahrer" in found
    assert not found & {"die", "für", "the"}


def test_a_short_text_takes_its_outlets_language_unless_it_is_clearly_in_another():
    store(article("long", text=GERMAN))
    assert detect_language("Hotel Europa") != "de"
    assert store(article("short", title="Hotel Europa", text="")).language == "de"
    spanish = "El barco no saldrá los domingos, según dijo el ayuntamiento."
    assert store(article("other", title="Barco", text=spanish)).language == "es"


def test_a_paragraph_takes_the_direction_of_most_of_its_letters():
    assert paragraphs("@sam هذا قرار خاطئ", "ar").startswith('<p dir="rtl" lang="ar">')
    assert paragraphs("Well said", "ar").startswith('<p dir="auto">')
    assert (isolated("قرار"), isolated("Ferry")) == ("\u2067قرار\u2069", "Ferry")


def test_text_without_spaces_is_cut_and_marked_where_it_should_be():
    text = "好 " + "很远" * 300 + "码头" + "很远" * 300
    assert len(excerpt(text, 100)) > 100
    assert ("码头", True) in snippet(text, Query.parse("码头"))
