"""The address of a sentence and of a comment in the reader."""

from django.urls import reverse


def sentence_url(article_id: int, sentence_id: int) -> str:
    return f"{reverse('reader:article', args=[article_id])}?sentence={sentence_id}"


def comment_url(article_id: int, comment_id: int) -> str:
    return f"{reverse('reader:article', args=[article_id])}?comment={comment_id}"
