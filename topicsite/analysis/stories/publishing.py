"""Storing the stories that were found, inside the analysis's one transaction."""

from models_core.stories.grouping import match_story_ids
from topicsite.analysis.models.stories import Story, StoryArticle, StoryGrouping
from topicsite.analysis.stories.finding import FoundStory
from topicsite.corpus.models import Article
from topicsite.support.bulk import batched, insert_rows


def publish_stories(found: list[FoundStory], fingerprint: str) -> None:
    """Stories that have not changed are left alone, and the others keep their ids if they can."""
    unchanged = {story.fingerprint for story in found if story.description is None}
    stored = Story.objects.values_list("pk", "fingerprint")
    outdated = {pk for pk, story_fingerprint in stored if story_fingerprint not in unchanged}
    members = StoryArticle.objects.values_list("article", "story")
    earlier = {article: story for article, story in members if story in outdated}
    changed = [(story, story.description) for story in found if story.description]
    ids = match_story_ids([story.articles for story, _ in changed], earlier)

    for batch in batched(outdated):
        StoryArticle.objects.filter(story__in=batch).delete()
    for batch in batched(outdated - set(ids)):
        Story.objects.filter(pk__in=batch).delete()
    rows = [
        Story(pk, description.title, description.distinctive_words, story.fingerprint)
        for pk, (story, description) in zip(ids, changed, strict=True)
    ]
    fields = ["title", "distinctive_words", "fingerprint"]
    Story.objects.bulk_update([row for row in rows if row.pk], fields, batch_size=100)
    Story.objects.bulk_create(row for row in rows if not row.pk)

    # An article may have been deleted since the stories were found.
    present = set(Article.objects.values_list("pk", flat=True))
    memberships = (
        (article, row.pk, wire_group)
        for row, (_, description) in zip(rows, changed, strict=True)
        for article, wire_group in description.wire_groups.items()
        if article in present
    )
    insert_rows(StoryArticle, ["article", "story", "wire_group"], memberships)
    StoryGrouping.objects.update_or_create(pk=1, defaults={"fingerprint": fingerprint})
