"""Which of an article's comments to list, and in what order, as the address says."""

from dataclasses import dataclass

from django.http import QueryDict

from topicsite.analysis.models.linking import Label
from topicsite.dashboard.common import parameters
from topicsite.dashboard.reader.thread import Entry
from topicsite.errors import UserError

LONGEST_WORDS = 300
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
SURELY_OFF_TOPIC = 0.25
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
        words = parameters.text(query, "words")
        if len(words) > LONGEST_WORDS:
            raise UserError(f"The words to look for must be {LONGEST_WORDS} characters at most.")
        return cls(
            label=parameters.choice(query, "label", GROUPS),
            words=words,
            theme=parameters.text(query, "theme"),
            subject=parameters.number(query, "subject"),
            strictness=parameters.choice(query, "strictness", STRICTNESS, cls.strictness),
            sort=parameters.choice(query, "sort", ORDERS, cls.sort),
        )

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
