"""Words in scripts that have no spaces, and Korean words apart from their particles.

Chinese is cut by jieba, the others by ICU's dictionaries. Each is loaded when first needed.
"""

import gzip
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from unicodedata import normalize

import regex

from models_core.text.frequency import word_list

_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_HAN = regex.compile(r"\p{Han}+")
_HANGUL = regex.compile(r"\p{Hangul}+")
_SYLLABLE = regex.compile("[가-힣]")
_HIRAGANA = regex.compile(r"[\p{Hiragana}ー]+")
# ICU cuts these off the words that they form: 高齢|者 (the elderly), โรง|พยาบาล (hospital).
_JAPANESE_SUFFIXES = frozenset("者員家費料税率所場館院局省庁署党部線駅港法案制権性的化車機品")
_THAI_PREFIXES = frozenset({"โรง", "นัก", "ผู้", "ชาว", "ห้อง", "เครื่อง", "ค่า"})
# Hiragana mostly spell grammar. A listed word that is rarer than this is a noun or a verb.
_HIRAGANA_CONTENT_FREQUENCY = 2e-5

_PARTICLE = (
    "(?:이|가|은|는|을|를|의|에|에서|에게|에게서|한테|께서|으로|로|으로서|로서|으로써|로써|와|과|도|만|"
    "부터|까지|보다|처럼|마다|조차|마저|밖에|이나|이랑|랑|이란|이든|에선|에겐|엔|뿐|만큼|대로|끼리)"
)
_COPULA = (
    "(?:[이인일임다라나냐네야요며]|(?:이[다라냐네야고며지죠니면에었자]|인[데가지줄]|일[까텐]|입니|였|"
    "라[고는면서니도며]|네요|예요|니까)[가-힣]{0,3})"
)
# They make a verb of a noun: 결정 (decision), 결정했다 (decided).
_LIGHT_VERB = (
    "(?:[하한할함합해했되된될됨됩돼됐]|시[키킨킬켜켰]|스[럽러런]|당[하한해했]|받[는고았아은을])"
    "[가-힣]{0,5}"
)
_ENDING = regex.compile(rf"[들님]{{0,2}}(?:{_PARTICLE}{{0,3}}|{_COPULA}|{_LIGHT_VERB})")
# After a stem that is in no list, syllables that also end many names are left alone.
_SURE_ENDING = regex.compile(
    rf"들?(?:(?![도로만과와]$){_PARTICLE}{{0,3}}|(?:입니|이라|이었|이다|[했됐]|[하되][는고다여며지면])[가-힣]{{0,4}})"
)
# Forms of "be", "not", "so", "how" and "thing", which are too many to list.
_KOREAN_FUNCTION_WORD = regex.compile(
    r"(?:[있없않같것겁뭐뭔좋많싶]|아[니닌닐님닙냐]|[그이저][렇런럴러래랬냥]|어[떻떤떨쩌쩔차]|때문|위[해한]|대[해한]$|"
    r"[하되][는고다지여며면기게니나냐자라겠었세시던네려]|[한된할될][다지수까]|[했됐합됩돼]|해[서야도라주요]|거[다야냐지라]$)"
    rf"[가-힣]*|[가-힣](?:들?{_PARTICLE}{{1,2}}|다|고|게|면|지)"
)
# Endings that are in the word list. Others there that look like one are nouns: 도로 (road), 한국.
_LISTED_GRAMMAR = regex.compile(
    rf"{_PARTICLE}|[에과와로][도는의]|(?:이[라다며]|"
    r"(?:이[야지]|라도|하네|해라|면서)$|라[고는면]|다[고는면]|[입합됩]니|[했됐]|[한된]다|해[서야요도]$|아[니닌닐닙]|"
    r"[그이저][렇런러래냥]|어[떻떤]|때문|[위대][해한]$|인[데가지]$|[네세예]요|니까|하[고는지다면게]$)[가-힣]*"
)
_PREDICATE = regex.compile(
    r"\p{Han}\p{Hiragana}*[うくぐすつぬぶむるいたてっ]$|(?<=[가-힣]{2})(?:[다요냐네죠면며고게던]|[는은]데|[어아해]서)$"
)
_LONGEST_KOREAN_WORD = 20
# How much rarer a stem may be than one that is a syllable shorter, and still be preferred.
_LONGER_STEM_ODDS = 100


def has_kana(text: str) -> bool:
    return bool(_KANA.search(text))


def segment(run: str, japanese: bool = False) -> Iterable[str]:
    """The words of letters that stand together. They join up to `run` again."""
    if _HANGUL.match(run):
        return _korean(run)
    if not japanese and _HAN.fullmatch(run):
        return _chinese(run)
    from icu4py.breakers import WordBreaker

    found: list[str] = []
    for word in WordBreaker(run, "und"):
        if found and (
            found[-1] in _THAI_PREFIXES
            or (word in _JAPANESE_SUFFIXES and _HAN.fullmatch(found[-1]))
        ):
            found[-1] += word
        else:
            found.append(word)
    return found


def is_grammar(word: str) -> bool:
    """Whether this is a Japanese or Korean ending or function word, which stop lists lack."""
    if _HIRAGANA.fullmatch(word):
        frequency = word_list("ja").get(word, 1)
        return len(word) < 3 or frequency > _HIRAGANA_CONTENT_FREQUENCY or word.endswith("っ")
    if _HANGUL.fullmatch(word):
        if not _SYLLABLE.search(word):  # Laughter and tears: ㅋㅋ, ㅠㅠ.
            return True
        if word in word_list("ko"):
            return bool(_LISTED_GRAMMAR.fullmatch(word))
        return bool(_ENDING.fullmatch(word) or _KOREAN_FUNCTION_WORD.fullmatch(word))
    return False


def is_noun(word: str, language: str) -> bool:
    """By jieba's dictionary for Chinese, and for the others unless it ends like a verb."""
    if language == "zh" and _HAN.fullmatch(word):
        import rjieba

        return rjieba.tag(word)[-1][1].startswith(("n", "vn", "j", "s"))
    return not _PREDICATE.search(word)


def simplified(chinese: str) -> str:
    """Character for character. Dictionaries and stop lists hold the simplified forms."""
    return chinese.translate(_simplified_characters())


@cache
def _simplified_characters() -> dict[int, str]:
    # wordfreq.chinese, which reads this table, needs the Python jieba.
    import msgpack
    from wordfreq.util import data_path

    with gzip.open(data_path("_chinese_mapping.msgpack.gz")) as table:
        return msgpack.load(table, strict_map_key=False)


def _chinese(run: str) -> list[str]:
    import rjieba

    ends = accumulate(map(len, rjieba.cut(simplified(run))), initial=0)
    return [run[start:end] for start, end in pairwise(ends)]


@lru_cache(maxsize=1 << 16)
def _korean(word: str) -> tuple[str, ...]:
    """The longest listed stem and its ending: 도서관|에서 (in the library), but 전문가 (expert)."""
    listed = word_list("ko")
    if word in listed or _KOREAN_FUNCTION_WORD.fullmatch(word) or len(word) > _LONGEST_KOREAN_WORD:
        return (word,)
    # A stem that ends in ㅆ is a verb's past tense, and no word by itself.
    cuts = [cut for cut in range(2, len(word)) if not normalize("NFD", word[:cut]).endswith("ᆻ")]
    known = [cut for cut in cuts if word[:cut] in listed and _ENDING.fullmatch(word, cut)]
    compounds = [cut for cut in cuts if _is_compound(word[:cut]) and _ENDING.fullmatch(word, cut)]
    if known:
        cut = max(known, key=lambda cut: listed[word[:cut]] * _LONGER_STEM_ODDS**cut)
    elif compounds and not _is_compound(word):
        cut = compounds[-1]
    else:
        cut = next((cut for cut in cuts if _SURE_ENDING.fullmatch(word, cut)), 0)
    return (word[:cut], word[cut:]) if cut else (word,)


def _is_compound(korean: str) -> bool:
    listed = word_list("ko")
    return any(korean[:at] in listed and korean[at:] in listed for at in range(2, len(korean) - 1))
