import pytest
from django.urls import reverse

from tests.dashboard.labelled import labelled_article, parsed, texts
from topicsite.analysis.models.corrections import Correction
from topicsite.analysis.models.linking import Verdict


def correct(client, article, source_id, **form):
    url = reverse("reader:correct", args=[article.comments.get(source_id=source_id).pk])
    return client.post(url, form, headers={"HX-Request": "true"})


def hot_sentences(page):
    return [text.split()[0] for text in texts(page, "a.sentence")]


def test_a_correction_is_answered_with_the_new_hot_spots_and_can_be_undone(admin_client, article):
    answer = parsed(correct(admin_client, article, "both", label="irrelevant"))
    assert hot_sentences(answer) == ["Tickets"]
    assert "Off-topic 3" in texts(answer, ".segmented label")
    assert answer.cssselect("[name=undo]")

    answer = parsed(correct(admin_client, article, "both", undo=1))
    assert hot_sentences(answer) == ["Tickets", "Island"]
    assert not answer.cssselect("[name=undo]")


def test_a_comment_can_be_moved_to_another_sentence(admin_client, article):
    meeting = article.sentences.get(number=3)
    answer = correct(admin_client, article, "fare", label="specific", sentence=meeting.pk)
    assert hot_sentences(parsed(answer)) == ["Tickets", "Island", "A"]


def test_a_sentence_of_another_article_is_refused(admin_client, article):
    other = labelled_article([], id="a2").sentences.first()
    answer = correct(admin_client, article, "fare", label="specific", sentence=other.pk)
    assert (answer.status_code, "no longer in the article" in answer.text) == (400, True)
    assert not Correction.objects.exists()


def test_nearest_sentence_means_the_one_that_was_shown(admin_client, article):
    comment = article.comments.get(source_id="whole")
    page = parsed(admin_client.get(reverse("reader:article", args=[article.pk])))
    [button] = page.cssselect(f"[data-comment='{comment.pk}'] button[title]")
    Verdict.objects.update(nearest=article.sentences.get(number=3))
    correct(admin_client, article, "whole", **{button.get("name"): button.get("value")})
    assert comment.links.get().sentence.text == button.get("title")


def test_without_scripts_a_correction_leads_back_to_the_comment(admin_client, article):
    comment = article.comments.get(source_id="spam")
    response = admin_client.post(reverse("reader:correct", args=[comment.pk]), {"label": "general"})
    assert response.url.endswith(f"?comment={comment.pk}")


@pytest.mark.parametrize("signed_in", [False, True])
def test_only_staff_can_correct(client, article, django_user_model, signed_in):
    if signed_in:
        client.force_login(django_user_model.objects.create_user("reader"))
    page = parsed(client.get(reverse("reader:article", args=[article.pk])))
    assert not page.cssselect(".corrections")
    assert correct(client, article, "fare", label="irrelevant").status_code in (302, 403)
    assert not Correction.objects.exists()
