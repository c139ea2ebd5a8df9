"""Articles and comments by words, outlets, dates, topic and label."""

from dataclasses import dataclass

from django.db.models import QuerySet

from topicsite.corpus.models import Article, Comment
from topicsite.queries.scope import Scope


@dataclass(frozen=True)
class Selection:
    scope: Scope
    topic: int | None = None
    label: str = ""
    """Of comments. It does not narrow articles."""

    def articles(self) -> QuerySet[Article]:
        articles = self.scope.articles()
        return articles if self.topic is None else articles.filter(main_topic__topic=self.topic)

    def comments(self) -> QuerySet[Comment]:
        comments = Comment.objects.all()
        if self.scope.condition() or self.topic is not None:
            # As a subquery it is answered once, from the indexes, and not again for each comment.
            comments = comments.filter(article__in=self.articles().values("pk"))
        return comments.filter(verdict__label=self.label) if self.label else comments
