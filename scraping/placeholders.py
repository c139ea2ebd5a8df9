"""Recognises what a site prints in place of a deleted comment, or of its author's name.

A notice must be the whole text, so that a reader who quotes one, or complains of one, is kept.
"""

import re

DELETED = "deleted at its source"
"""Our own notice, which exports give as the reason for a comment without text."""

_BY = (
    r"(?: by (?:(?:a|an|the|its|our) )?(?:blog |site |post |comment |community )?"
    r"(?:moderators?|mods?|author|user|admin(?:istrator)?|commenter|poster|owner|staff|reddit))?"
)
_FOR_BREAKING_RULES = (
    r"(?:,? (?:because it|as it|for|due to) [\w' ]{0,40}(?:our|the) [\w ]{0,25}"
    r"(?:standards|guidelines|rules|policy|policies|terms(?: of \w+)?|code of conduct))?"
)
_IN_BRACKETS = [
    rf"(?:deleted|removed|withdrawn|moderated){_BY}(?: user| account)?", "dead", "flagged",
    "gelöscht", "entfernt", "supprimée?", "effacé", "eliminad[oa]", "borrado", "suprimido",
    "eliminato", "rimosso", "cancellato", "removido", "exclu[ií]do", "apagado", "verwijderd",
    "usunięt[eoy]", "borttagen", "raderad", "slettet", "silindi", "удал[её]но?", "видалено",
    "已删除", "已刪除", "削除済み", "삭제됨", "محذوف",
]  # fmt: skip
_NOTICES = [
    r"(?:this )?(?:comment|post|message|reply)(?: (?:has been|was|is))? "
    rf"(?:deleted|removed|withdrawn|hidden|moderated){_BY}{_FOR_BREAKING_RULES}"
    r"(?:\. replies may also be deleted)?(?:\. for more details? see our faqs?)?",
    r"this post was flagged by the community and is temporarily hidden",
    DELETED,
    r"(?:dieser )?(?:kommentar|beitrag)(?: wurde)?"
    r"(?: (?:vom|von der|von einem|durch (?:die|den)) (?:blog-)?"
    r"(?:autor|nutzer|verfasser|moderator|moderation|redaktion|administrator))?"
    r" (?:gelöscht|entfernt)",
    r"(?:entfernt|gelöscht)\. bitte [^!?]{0,200}(?:die redaktion|die moderation)(?:/\w{1,4})?",
    r"(?:ce )?(?:commentaire|message)(?: a été)? (?:supprimé|modéré|retiré)"
    r"(?: par (?:l'|un |le |la |son )"
    r"(?:auteur|modérateur|modération|administrateur)(?: du blog)?)?",
    r"(?:este )?(?:comentario|mensaje)(?: (?:ha sido|fue))? (?:eliminado|borrado|suprimido)"
    r"(?: por (?:el|un|su) (?:autor|usuario|moderador|administrador)(?: del blog)?)?",
    r"(?:este )?comentário(?: foi)? (?:removido|excluído|apagado|eliminado)"
    r"(?: (?:pelo|por um) (?:autor|usuário|moderador|administrador)(?: do blog(?:ue)?)?)?",
    r"(?:questo )?commento(?: è stato)? (?:eliminato|rimosso|cancellato)"
    r"(?: (?:dall'|dal |da un )(?:autore|utente|moderatore|amministratore)(?: del blog)?)?",
    r"(?:deze )?reactie(?: is)? verwijderd"
    r"(?: door (?:de|een) (?:auteur|moderator|redactie|blogbeheerder))?",
    r"(?:ten )?komentarz(?: został)? usunięty(?: przez (?:autora|moderatora|administratora))?",
    r"(?:den här )?kommentaren har (?:tagits bort|raderats)(?: av skribenten)?",
    r"(?:denne )?kommentar(?:en)? er (?:slettet|fjernet)",
    r"(?:bu )?yorum (?:silindi|kaldırıldı)",
    r"(?:этот )?комментарий(?: был)? удал[её]н(?: (?:автором|модератором|администратором))?",
    r"(?:цей )?коментар(?: було)? видалено(?: (?:автором|модератором))?",
    r"(?:该|此|該)?(?:评论|評論|留言)已被?(?:作者|管理员|管理員)?(?:删除|刪除|移除)",
    r"このコメントは(?:投稿者によって|管理者によって)?削除されました",
    r"삭제된 댓글입니다",
    r"تم حذف (?:هذا )?التعليق",
]
_NOTICE = "|".join(_NOTICES)
_PLACEHOLDER = re.compile(
    rf"(?:[\[(<*_] ?(?:{'|'.join(_IN_BRACKETS)}|{_NOTICE})\.? ?[\])>*_]|{_NOTICE})[.。]?"
)
_LONGEST = 300


def is_placeholder(text: str) -> bool:
    if len(text) > _LONGEST:
        return False
    return bool(_PLACEHOLDER.fullmatch(" ".join(text.lower().replace("’", "'").split())))
