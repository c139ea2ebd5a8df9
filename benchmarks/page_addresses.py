"""Every page and API list of the large corpus, each on its largest subject."""

from django.contrib.auth.models import User
from django.db.models import Count
from django.test import Client

from topicsite.analysis.models.stories import Story
from topicsite.analysis.models.topics import Topic
from topicsite.corpus.models import Article, Outlet

ALL_DATES = "from=&to="


def staff_cookies() -> dict[str, str]:
    client = Client()
    client.force_login(User.objects.get_or_create(username="benchmark", is_staff=True)[0])
    return {name: cookie.value for name, cookie in client.cookies.items()}


def long_thread_address() -> str:
    return f"/articles/{Article.objects.latest('comment_count').pk}/"


def addresses() -> list[str]:
    longest, busy = Article.objects.order_by("-comment_count")[:2]
    sentence = longest.hotspots.get(rank=1).pk
    comment = longest.comments.earliest("pk").pk
    first, second = Outlet.objects.alias(size=Count("articles")).order_by("-size")[:2]
    topic = Topic.objects.alias(size=Count("members")).order_by("-size")[0].pk
    story = Story.objects.alias(size=Count("members")).order_by("-size")[0].pk
    return [
        "/",
        f"/?{ALL_DATES}",
        "/articles/",
        "/articles/?sort=heat&page=300",
        f"/articles/?topic={topic}&sort=comments",
        f"/articles/{busy.pk}/",
        f"/articles/{longest.pk}/",
        f"/articles/{longest.pk}/discussion/?label=irrelevant&strictness=strict&sort=votes",
        f"/articles/{longest.pk}/discussion/?words=government",
        f"/articles/{longest.pk}/panel/?sentence={sentence}",
        f"/articles/{longest.pk}/panel/?comment={comment}",
        f"/articles/comments/{comment}/related/",
        "/stories/",
        f"/stories/?{ALL_DATES}",
        f"/stories/{story}/",
        "/topics/",
        f"/topics/?{ALL_DATES}",
        f"/topics/{topic}/?{ALL_DATES}",
        "/topics/graph/",
        "/compare/",
        f"/compare/?{ALL_DATES}",
        f"/compare/{first.pk}/{second.pk}/?{ALL_DATES}",
        f"/compare/outlets/?{ALL_DATES}",
        f"/compare/outlets/{first.pk}/?{ALL_DATES}",
        "/themes/",
        f"/themes/panel/?article={busy.pk}",
        "/search/?q=election",
        "/search/?q=people&in=comments",
        "/search/?q=people&label=specific",
        "/sources/",
        f"/sources/outlets/{first.pk}/",
        "/api/outlets",
        "/api/articles",
        "/api/articles?offset=9000",
        f"/api/articles/{longest.pk}",
        "/api/comments",
        "/api/comments?label=general&offset=30000",
        "/api/comments?q=people",
        "/api/hotspots",
        "/api/topics",
        "/api/stories",
    ]
