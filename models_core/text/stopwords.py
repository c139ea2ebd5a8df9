"""Words too common to say what a text is about."""

from functools import cache

import stopwordsiso

# English function words that no other widely written language uses.
DISTINCTLY_ENGLISH = frozenset(
    """the and that with this from have has had were are it its they their which would been not
    but you your to of be or what when who said she his there than about""".split()  # noqa: SIM905
)

# The ISO list for English drops words that news is about, such as "state", "world" and "research".
_ENGLISH = DISTINCTLY_ENGLISH | frozenset(
    """a above across actually after again against all almost along already also although always
    am among an another any anybody anyone anything anyway anywhere around as at away because
    become before behind being below beside besides between beyond both by can cannot come could
    despite did do does doing done down during each eg either else enough especially etc even ever
    every everybody everyone everything few for further get getting give go going gonna got having
    he her here hers herself him himself how however i ie if in including indeed instead into is
    itself just know least less let like lot make many may maybe me might mine more most mostly
    mr mrs ms much must my myself neither never no nobody none nor nothing now off often oh ok
    okay on once one only onto other others otherwise our ours ourselves out over own per perhaps
    pretty probably put quite rather really same say see seem several shall should simply since so
    some somebody someone something sometimes somewhere still such sure take tell theirs them
    themselves then therefore these thing think those though through throughout thus too toward
    towards under unless until up upon us use very via want was way we well whatever whenever
    where whereas whether while whom whose why will within without yeah yes yet yours
    yourself""".split()  # noqa: SIM905
)


@cache
def stop_words(language: str) -> frozenset[str]:
    return _ENGLISH if language == "en" else frozenset(stopwordsiso.stopwords(language))
