from topicsite.corpus.models.articles import (
    Article,
    ArticleVersion,
    FormerName,
    Outlet,
    OutletGroup,
    Sentence,
)
from topicsite.corpus.models.comments import (
    Comment,
    CommentAlias,
    ErasedCommenter,
    PseudonymSalt,
    Tombstone,
)
from topicsite.corpus.models.scrapes import HostTurn, Listing, ScrapePlan, ScrapeReport, TrackedPage
from topicsite.corpus.models.uploads import Upload, UploadPiece

__all__ = [
    "Article",
    "ArticleVersion",
    "Comment",
    "CommentAlias",
    "ErasedCommenter",
    "FormerName",
    "HostTurn",
    "Listing",
    "Outlet",
    "OutletGroup",
    "PseudonymSalt",
    "ScrapePlan",
    "ScrapeReport",
    "Sentence",
    "Tombstone",
    "TrackedPage",
    "Upload",
    "UploadPiece",
]
