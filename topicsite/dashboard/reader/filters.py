"""Which of an article's comments to list, and in what order, as the address says."""

from dataclasses import dataclass
from typing import NamedTuple

from django.http import QueryDict

from topicsite.analysis.models.linking import Label, Verdict
from topicsite.dashboard.common import parameters
from topicsite.dashboard.reader.thread import Entry
from topicsite.support.errors import UserError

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


class Outcome(NamedTuple):
    label: str
    reason: str

    @property
    def heading(self) -> str:
        return GROUPS[self.label]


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

    def outcome(self, verdict: Entry | Verdict | None) -> Outcome:
        """What tabs, badges and downloads say at this strictness. Hot-spots never depend on it."""
        if verdict is None or verdict.label is None or verdict.relevance is None:
            return Outcome(WAITING, "")
        match self.strictness, verdict.label:
            case "lenient", "irrelevant" if verdict.relevance >= SURELY_OFF_TOPIC:
                return Outcome("general", "not surely off-topic")
            case "strict", "general" if verdict.relevance < SURELY_ON_TOPIC:
                return Outcome("irrelevant", "only loosely related")
        return Outcome(verdict.label, verdict.reason or "")
