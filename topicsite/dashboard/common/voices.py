"""Hot-spots together with the comments that represent them."""

from collections.abc import Iterable
from typing import NamedTuple

from topicsite.analysis.models.linking import Hotspot
from topicsite.corpus.models import Comment


class VoicedHotspot(NamedTuple):
    hotspot: Hotspot
    comments: list[Comment]


def with_voices(hotspots: Iterable[Hotspot], each: int) -> list[VoicedHotspot]:
    chosen = [(hotspot, hotspot.representatives[:each]) for hotspot in hotspots]
    comments = Comment.objects.only("article", "author", "text", "url")
    found = {
        each.pk: each for each in comments.filter(pk__in=[pk for _, pks in chosen for pk in pks])
    }
    # A comment that its source has removed stays listed until the next analysis.
    return [
        VoicedHotspot(hotspot, [found[pk] for pk in pks if pk in found]) for hotspot, pks in chosen
    ]
