"""Detects what hides an article: a consent wall, a paywall, a bot check or a JavaScript shell."""

import re
from copy import deepcopy
from enum import Enum

from lxml.html import HtmlElement

from scraping.extraction.boilerplate import drop_page_chrome
from scraping.extraction.metadata import article_nodes
from scraping.extraction.page_type import declares_article
from scraping.page import Page
from scraping.urls import outlet_name


class Wall(Enum):
    CONSENT = "The page shows a consent wall instead of the article."
    PAYWALL = "The page shows only a teaser; the rest is behind a paywall."
    BOT_CHECK = "The page shows a check for robots instead of the article."
    SHELL = "The page is an empty shell that scripts fill in a browser."
    EMPTY = "The page has no article text."


# In characters. Beyond these a text is taken for the article, whatever else the page says.
_LONGEST_NOTICE = 2500
_LONGEST_TEASER = 1500
_SHORTEST_STORY = 200

_CONSENT = re.compile(
    r"we (use|store)[\w ,/]{0,60}(cookies|device)"
    r"|we and our [\w ]{0,20}partners|(accept|agree to|consent to) (our |the )?(use of )?cookies"
    r"|(site|website) uses cookies|we (value|respect|care about) your privacy|before you continue"
    r"|(accept|reject|allow|decline) (all|cookies)|manage (your )?(cookie|privacy|consent|pref|opt)"
    r"|(withdraw|change) your (consent|choices)|cookie (settings|policy|preferences)"
    r"|wir (und unsere[\w ]{0,20}partner )?(verwenden|nutzen|setzen)[\w ,]{0,40}cookies"
    r"|alle akzeptieren|akzeptieren und weiter|zustimmen und weiter|mit werbung (weiter)?lesen"
    r"|(utilisons|utilise) des cookies|tout accepter|accepter et (continuer|fermer)"
    r"|(utilizamos|usamos) cookies|aceptar (todas|y continuar)|aceitar todos"
    r"|utilizziamo i cookie|accetta (tutti|e continua)|gebruiken cookies|cookies accepteren"
)
_ABOUT_CONSENT = re.compile(r"cookie|consent|privacy|gdpr|tracking|personal data|datenschutz")
_PAYWALL = re.compile(
    r"(subscribe|sign in|log in|register|sign up|become a \w+|upgrade)[\w ,]{0,40} to "
    r"(continue|keep|finish|read|unlock) "
    r"(reading|more|the (full|rest|whole)|this (article|story|post))"
    r"|to (continue|keep) reading[\w ,]{0,30}(subscri|sign in|log in|regist)"
    r"|to read the (full|rest of the|whole) (story|article)[\w ,]{0,20}(subscri|sign in|log in)"
    r"|(article|story|post|content) is (only |exclusively )?(for|available to|reserved for) "
    r"(our )?(paid |paying )?(subscribers|members)"
    r"|subscribers?[ -]only (article|story|post|content)|(^|[.!?] )for subscribers only"
    r"|reached your (\w+ ){0,3}limit|(keep|continue) reading with a"
    r"|(jetzt )?weiterlesen mit|nur für abonnent|réservée? aux abonnés|il vous reste [\d.,]+ ?%"
    r"|suscríbete para (seguir|continuar)|exclusivo para (suscriptores|assinantes)"
    r"|riservato agli abbonati|alleen voor abonnees"
)
_PAYWALL_HINT = re.compile(
    r"already (a |an )?(subscriber|member|have an account)|subscribe now|subscribers?[ -]only\b"
)
_BOT_CHECK = re.compile(
    r"checking (your browser|if the site connection)|verify(ing)? (that )?you are (a )?human"
    r"|enable javascript and cookies to continue|are you a robot"
    r"|unusual (traffic|activity) from your"
)
_NEEDS_SCRIPTS = re.compile(
    r"(enable|turn on|requires?|activate) javascript|javascript is (req|dis)|^loading\W*$"
)
_VISIBLE_TEXT = "body//text()[not(ancestor::script or ancestor::style or ancestor::template)]"
_PAYWALL_ELEMENT = "body//*[contains(@class, 'paywall') or contains(@id, 'paywall')]"


def find_wall(page: Page, title: str, text: str) -> Wall | None:
    """What stands in the article's place, given the `text` that extraction found."""
    if len(text) > _LONGEST_NOTICE:
        return Wall.PAYWALL if _asks_to_pay(text) else None
    story = text.lower()
    shown = _shown(page.tree)
    bare = len(text) < _SHORTEST_STORY
    if _BOT_CHECK.search(story if text else shown) and not declares_article(page):
        return Wall.BOT_CHECK
    if _is_consent_notice(page, title, story) or (not text and _CONSENT.search(shown)):
        return Wall.CONSENT
    if _is_teaser(page, text, shown):
        return Wall.PAYWALL
    if bare and _NEEDS_SCRIPTS.search(story):
        return Wall.SHELL
    if not text:
        runs_scripts = page.tree.find(".//script") is not None
        return Wall.SHELL if runs_scripts and len(shown) < _LONGEST_TEASER else Wall.EMPTY
    return None


def _shown(tree: HtmlElement) -> str:
    return " ".join(" ".join(tree.xpath(_VISIBLE_TEXT)).lower().split())


def _is_consent_notice(page: Page, title: str, story: str) -> bool:
    if outlet_name(page.url).startswith(("consent.", "guce.")):
        return True
    if declares_article(page) and _ABOUT_CONSENT.search(title.lower()):
        return False  # a story about cookie banners quotes them
    paragraphs = story.split("\n\n")
    notice = sum(len(p) for p in paragraphs if _CONSENT.search(p) or _ABOUT_CONSENT.search(p))
    # The wording of buttons is not enough: a council, too, can "reject all" bids.
    has_both = _CONSENT.search(story) and _ABOUT_CONSENT.search(story)
    return bool(has_both) and notice > 0.4 * len(story)


def _is_teaser(page: Page, text: str, shown: str) -> bool:
    cut_short = _is_cut_short(page, text)
    if len(text) > _LONGEST_TEASER and not cut_short:
        return _asks_to_pay(text)
    asked = _PAYWALL.search(shown)
    if asked and _asks_beside_the_story(page):
        return True
    # Publishers set the flag on whole articles too, and leave it off teasers: it is one hint.
    flags = (str(node.get("isAccessibleForFree")).lower() for node in article_nodes(page))
    locked = "false" in flags or page.meta("article:content_tier") == "locked"
    gates = page.tree.xpath(_PAYWALL_ELEMENT)
    invited = (
        asked or _PAYWALL_HINT.search(shown) or any("ubscri" in g.text_content() for g in gates[:9])
    )
    return sum(map(bool, (locked, gates, invited, cut_short and (locked or gates or asked)))) > 1


def _asks_beside_the_story(page: Page) -> bool:
    """A reader's comment or a side column can use the same words under a free article."""
    tree = deepcopy(page.tree)
    drop_page_chrome(tree)
    return bool(_PAYWALL.search(_shown(tree)))


def _asks_to_pay(text: str) -> bool:
    return bool(_PAYWALL.search(text[-400:].lower()))


def _is_cut_short(page: Page, text: str) -> bool:
    counts = [str(node.get("wordCount")) for node in article_nodes(page)]
    declared = max((int(count[:9]) for count in counts if count.isdecimal()), default=0)
    # Counted in characters, at a cautious two a word, for scripts without spaces.
    return text.endswith(("…", "...", "[…]")) or len(text) < 2 * declared
