"""Which of an article's comments to list, and in what order, as the address says."""

from dataclasses import dataclass

from django.http import QueryDict

from topicsite.analysis.models.linking import Label
from topicsite.dashboard.common import parameters
from topicsite.dashboard.reader.thread import Entry

WAITING = "waiting"
GROUPS = {"": "All", **dict(Label.choices), WAITING: "Not analysed yet"}
STRICTNESS = {"lenient": "Lenient", "usual": "Usual", "strict": "Strict"}
ORDERS = {
    "thread": "As a thread",
    "newest": "Newest first",
    "oldest": "Oldest first",
    "votes": "Most votes",
    "relevance": "Most relevant",
}

# Relevance below which a comment is still folded when lenient, and already folded when strict.
SURELY_OFF_TOPIC = 0.15
SURELY_ON_TOPIC = 0.75


@dataclass(frozen=True)
class Filters:
    label: str = ""
    words: str = ""
    theme: str = ""
    subject: int | None = None
    strictness: str = "usual"
    sort: str = "thread"

    @classmethod
    def from_query(cls, query: QueryDict) -> "Filters":
        return cls(
            label=parameters.choice(query, "label", GROUPS),
            words=parameters.text(query, "words"),
            theme=parameters.text(query, "theme"),
            subject=parameters.number(query, "subject"),
            strictness=parameters.choice(query, "strictness", STRICTNESS, cls.strictness),
            sort=parameters.choice(query, "sort", ORDERS, cls.sort),
        )

    @property
    def narrow_the_list(self) -> bool:
        return bool(self.label or self.words or self.theme or self.subject is not None)

    def group_of(self, entry: Entry) -> str:
        """Its label at this strictness. Hot-spots never depend on strictness."""
        if entry.label is None or entry.relevance is None:
            return WAITING
        if self.strictness == "lenient" and entry.label == "irrelevant":
            return "irrelevant" if entry.relevance < SURELY_OFF_TOPIC else "general"
        if self.strictness == "strict" and entry.label == "general":
            return "irrelevant" if entry.relevance < SURELY_ON_TOPIC else "general"
        return entry.label


def reason_to_fold(entry: Entry) -> str:
    return (entry.reason or "") if entry.label == Label.IRRELEVANT else "only loosely related"
