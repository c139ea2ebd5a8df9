from topicsite.corpus.models.articles import Article, Sentence
from topicsite.corpus.models.comments import Comment, ErasedCommenter, PseudonymSalt
from topicsite.corpus.models.outlets import Outlet

__all__ = ["Article", "Comment", "ErasedCommenter", "Outlet", "PseudonymSalt", "Sentence"]
