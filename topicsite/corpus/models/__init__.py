from topicsite.corpus.models.articles import Article, Sentence
from topicsite.corpus.models.comments import Comment, ErasedCommenter, PseudonymSalt
from topicsite.corpus.models.outlets import Outlet
from topicsite.corpus.models.scrapes import HostTurn, Listing, ScrapePlan, ScrapeReport, TrackedPage
from topicsite.corpus.models.uploads import Upload, UploadPiece

__all__ = [
    "Article",
    "Comment",
    "ErasedCommenter",
    "HostTurn",
    "Listing",
    "Outlet",
    "PseudonymSalt",
    "ScrapePlan",
    "ScrapeReport",
    "Sentence",
    "TrackedPage",
    "Upload",
    "UploadPiece",
]
