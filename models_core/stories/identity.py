"""Recognising a story again after articles have come and gone."""

from collections import Counter
from collections.abc import Mapping, Sequence


def carried_over(groups: Sequence[Sequence[int]], earlier: Mapping[int, int]) -> list[int | None]:
    """For each group of articles, the id of the story that it continues, or None if it is new.

    `earlier` maps articles to their stories. When a story splits, the larger part keeps its id;
    when two merge, the one that brings more articles does, and of equals the older.
    """
    shared = Counter(
        (earlier[article], number)
        for number, group in enumerate(groups)
        for article in group
        if article in earlier
    )
    stories: list[int | None] = [None] * len(groups)
    taken = set()
    for story, number in sorted(shared, key=lambda pair: (-shared[pair], pair)):
        if story not in taken and stories[number] is None:
            stories[number] = story
            taken.add(story)
    return stories
