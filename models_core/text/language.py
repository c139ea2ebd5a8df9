"""Which language a text is in, and each language's stop words."""

import re
import threading
from collections import Counter
from collections.abc import Sequence
from functools import cache

import stopwordsiso

# English function words that no other widely written language uses.
_DISTINCTLY_ENGLISH = frozenset(
    """the and that with this from have has had were are it its they their which would been not
    but you your to of be or what when who said she his there than about""".split()  # noqa: SIM905
)

# The ISO list for English drops words that news is about, such as "state", "world" and "research".
_ENGLISH_STOP_WORDS = _DISTINCTLY_ENGLISH | frozenset(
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
# The ISO lists were made from formal prose, and lack what comments are full of.
_MORE_STOP_WORDS = {
    "ar": "اللي ده دي دا مش مو بس عشان علشان كده كدا ايه إيه ليه ليش شو ايش يعني بقى برضه كمان"
    " احنا إحنا انا انت هاد هيك فين وين دلوقتي لسه زي طب طيب والله",
    "ja": "場合 今回 本当 自分 以上 以下 思う 思い 思っ 言う 言っ 言い 言わ 出来 出来る 同じ 感じ",
    "ko": "정말 진짜 너무 이제 지금 다시 많이 계속 제발 이게 그게 이건 그건 이거 그거 무슨 모든"
    " 다른 가장 근데 먼저 빨리 도대체 아주 절대 이미 아직 역시 같이 없이 통해 따라 대해서 위해서"
    " 정도 경우 이날 요즘 제대로 누가 완전 아무리",
    "th": "ครับ ค่ะ คะ นะ น่ะ จ้า หรอก เหรอ ไหม มั้ย แค่ มัน ผม ฉัน คุณ พวก คน ใคร ไหน ทำไม ยังไง อย่างไร ควร "
    "กำลัง จริง ใช่ นี่ นั่น บ้าง เท่านั้น เหมือน ตอน แบบนี้ ไม่ได้ ไม่มี ได้รับ ที่จะ ดี บอก คิด รู้ เอา ใช้",
    "zh": "没有 不是 不能 不会 不要 不用 已经 现在 应该 可能 觉得 知道 真的 真是 其实 这种 这是"
    " 一下 一点 很多 根本 到底 确实 肯定 只能 还要 不了 就行"
    " 那种 一次 东西 事情 需要 表示 认为 进行 是不是",
}

UNKNOWN = "und"
LANGUAGE_CODE = "^(?:[a-z]{2,3})?$"
_SAMPLE_CHARACTERS = 1000
_PLAINLY_ENGLISH_SHARE = 0.15
# Links and codes are in no language, and the classifier would guess one all the same.
_NO_LANGUAGE = re.compile(r"https?://\S+|\b[a-z]*\d\w*", re.ASCII | re.IGNORECASE)
# A log-likelihood ratio. Some 30 letters of another language nearly always reach it.
_GOOD_EVIDENCE = 10
_LONG_ENOUGH = 200  # characters
_MOST_VOTERS = 9
# Threads that start together would each load the classifier.
_classifying = threading.Lock()
_WIDELY_WRITTEN = frozenset(
    {"ar", "de", "es", "fr", "hi", "id", "it", "ja", "ko", "nl", "pl", "pt", "ru", "tr", "vi", "zh"}
)
# In English and in the language itself.
_NAMES = {
    "ar": "arabic العربية", "bg": "bulgarian български", "bn": "bengali বাংলা",
    "ca": "catalan català", "cs": "czech čeština", "da": "danish dansk", "de": "german deutsch",
    "el": "greek ελληνικά", "en": "english", "es": "spanish español", "et": "estonian eesti",
    "fa": "persian farsi فارسی", "fi": "finnish suomi", "fr": "french français",
    "he": "hebrew עברית", "hi": "hindi हिन्दी", "hr": "croatian hrvatski", "hu": "hungarian magyar",
    "id": "indonesian", "it": "italian italiano", "ja": "japanese 日本語", "ko": "korean 한국어",
    "lt": "lithuanian lietuvių", "lv": "latvian latviešu", "ms": "malay", "nl": "dutch nederlands",
    "no": "norwegian norsk", "pl": "polish polski", "pt": "portuguese português",
    "ro": "romanian română", "ru": "russian русский", "sk": "slovak slovenčina",
    "sl": "slovenian slovenščina", "sv": "swedish svenska", "sw": "swahili kiswahili",
    "th": "thai ไทย", "tl": "filipino tagalog", "tr": "turkish türkçe",
    "uk": "ukrainian українська", "ur": "urdu اردو", "vi": "vietnamese việt", "zh": "chinese 中文",
}  # fmt: skip
_CODE_OF_NAME = {name: code for code, names in _NAMES.items() for name in names.split()}
# The classifier and the stop words know these under another code.
_SAME_LANGUAGE = {"nb": "no", "fil": "tl"}


@cache
def stop_words(language: str) -> frozenset[str]:
    if language == "en":
        return _ENGLISH_STOP_WORDS
    # The Thai list writes the vowel "am" as two characters, and keyboards as one.
    listed = (word.replace("\u0e4d\u0e32", "\u0e33") for word in stopwordsiso.stopwords(language))
    return frozenset([*listed, *_MORE_STOP_WORDS.get(language, "").split()])


def language_code(name: str) -> str:
    """The two-letter code for "English", "eng", "Deutsch" or "en_US". Empty for anything else."""
    import langcodes

    name = name.strip().lower()
    named = {_CODE_OF_NAME.get(word) for word in re.split(r"[\s,;/()_-]+", name)} - {None}
    if len(named) == 1:
        return named.pop() or ""
    tag = re.fullmatch(r"([a-z]{2,3})(?:[-_][\w.@-]+)?", name)
    if not tag or not langcodes.tag_is_valid(tag[1]):
        return ""
    code = langcodes.Language.get(tag[1]).prefer_macrolanguage().language or ""
    code = _SAME_LANGUAGE.get(code, code)
    return code if len(code) == 2 else ""


def language_name(code: str) -> str:
    """In English, or the code itself for a rare language."""
    return _NAMES[code].split()[0].title() if code in _NAMES else code


def is_plainly_english(text: str) -> bool:
    """Whatever is usual for its outlet. English prose need not wait for the classifier to load."""
    words = text[:_SAMPLE_CHARACTERS].lower().split()
    english = sum(word in _DISTINCTLY_ENGLISH for word in words)
    return english >= max(2, _PLAINLY_ENGLISH_SHARE * len(words))


def detect_language(text: str, usual: str = UNKNOWN) -> str:
    """A language code such as "en". It takes good evidence to overrule `usual`, which is the
    language of the text's outlet or article, and the answer for a text without letters.
    """
    if is_plainly_english(text):
        return "en"
    sample = text[:_SAMPLE_CHARACTERS]
    words = sample.lower().split()
    if usual == "en" and 3 * sum(word in _ENGLISH_STOP_WORDS for word in words) >= len(words):
        return "en"

    sample = _NO_LANGUAGE.sub(" ", sample)
    if not any(character.isalpha() for character in sample):
        return usual

    import py3langid

    with _classifying:
        ranking = py3langid.rank(sample)
    scores = {code: score + _log_prior(code) for code, score in ranking}
    if usual in scores:
        scores[usual] += _GOOD_EVIDENCE
    elif usual != UNKNOWN and len(sample) < _LONG_ENOUGH:  # The classifier does not know it.
        return usual
    return max(scores, key=scores.__getitem__)


def usual_language(texts: Sequence[str]) -> str:
    """The language of most texts. One short text is hard to tell, so samples of many vote."""
    voters = min(_MOST_VOTERS, len(texts) // 3 + 1)
    samples = (texts[first::voters][:20] for first in range(voters))
    votes = Counter(detect_language(" ".join(text[:200] for text in each)) for each in samples)
    del votes[UNKNOWN]
    return max(votes, key=votes.__getitem__, default=UNKNOWN)


@cache
def _log_prior(code: str) -> float:
    """The classifier holds all of its languages about equally likely, so a few English words often
    pass for Nigerian Pidgin. A sentence or two of evidence outweighs this prior.
    """
    if code == "en":
        return 8
    if code in _WIDELY_WRITTEN:
        return 5
    if stopwordsiso.has_lang(code):
        return 3
    return 0 if len(code) == 2 else -10  # Dialects and creoles have three letters.
