"""The words of a language that carry no topic."""

from functools import cache

import stop_words

# The libraries' English lists also hold nouns such as "computer", "fire" and "system".
_ENGLISH_STOP_WORDS = """
a about above according across after afterwards again against ago all almost alone along already
also although always am among amongst an and another any anybody anyone anything anyway anywhere
are around as at away based be became because become becomes been before behind being below beside
besides best better between beyond both but by can cannot certain could despite did different do
does doing done down due during e.g each eight either else elsewhere enough especially et etc even
ever every everybody everyone everything except few five for former four from further furthermore
get gets give given gives gonna got had has have having he hence her here hers herself him himself
his hmm how however i i.e if in including indeed inside instead into is it its itself just latter
least less let like likely lot lots many may maybe me meanwhile might mm mm-hmm more moreover most
mostly mr mrs ms much must my myself namely near neither never nevertheless new next nine no nobody
none nor not nothing now of off often oh ok okay on once one ones only onto or other others
otherwise our ours ourselves out outside over own per perhaps please quite rather really
respectively said same say says seem seems seven several shall she should since six so some
somebody someone something sometimes somewhat soon still such ten than that the their theirs them
themselves then there thereby therefore these they thing things this those though three through
throughout thus to today together too toward towards two uh um under unless unlike until up upon us
used using various versus very via vs wanna was we well were what whatever when whenever where
whereas whereby wherever whether which while who whoever whom whose why will with within without
would yeah yes yet you your yours yourself
"""
# Nouns in the library's lists, for the languages whose nouns no model tells.
_NOUNS = """
день життя ім'я люди людина миру рік років року році справ суть час часу початку відсотків мати
lat roku pan pana pani sposób kierunku článek článku články clanek clanku clanky den design email
chuti strana tema tipy večer време глас година години ден дни живот месец новина син часа юмрук екип
beslut dag dagar dagarna dagen del delen nummer rätt capat fata mod cikk cikkek cikkeket allah kesan
orang perkara mode घर वर्ग اثر اطار ايام الوقت زيارة سنة سنوات صباح عام عدد قوة لقاء مساء نهاية يوم
시간 시각 아이 전자 양자 소인 타인 기타 דרך נגר עז
"""

# Nouns that mostly stand in set phrases, as in "for example" and "in this case".
EMPTY_NOUNS = {
    language: frozenset(words.split())
    for language, words in {
        "en": "example examples e.g i.e al kind kinds stuff folks guys bit couple sort ways way",
        "de": "beispiel beispiele mal z.b d.h bzw ding dinge dingen bezug hinblick weise siehe",
        "es": "ejemplo ejemplos vez veces cosa cosas través embargo pesar respecto manera etc",
        "fr": "exemple exemples fois chose choses façon manière travers tas etc hui",
        "it": "esempio esempi volta volte cosa cose modo ecc",
        "ja": "場合 必要",
        "ko": "경우 대한 위한 통해",
        "nl": "voorbeeld voorbeelden keer ding dingen beetje manier aantal",
        "pt": "exemplo exemplos vez vezes coisa coisas maneira etc",
        "ru": "случае мере целях качестве рамках течение пример примере "
        "раз раза образом помощью лет года году вещи вещей т.е т.д т.п",
    }.items()
}
NUMBERED_THINGS = frozenset(
    "chapter section figure fig table page part step appendix article kapitel abschnitt abbildung "
    "tabelle seite absatz chapitre tableau paragraphe capítulo sección seção figura tabla tabela "
    "página artículo artigo capitolo sezione tabella pagina articolo hoofdstuk figuur tabel "
    "artikel глава главе главу раздел разделе рисунок таблица таблице статья статьи статье".split()
)
MONTHS = frozenset(
    """
january february march april may june july august september october november december januar februar
märz mai juni juli oktober dezember janvier février mars avril juin juillet août septembre octobre
novembre décembre enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre
diciembre janeiro fevereiro março maio junho julho setembro outubro novembro dezembro gennaio
febbraio aprile maggio giugno luglio settembre ottobre dicembre januari februari maart mei augustus
января февраля марта апреля мая июня июля августа сентября октября ноября декабря
""".split()
)
WEEKDAYS = frozenset(
    """
monday tuesday wednesday thursday friday saturday sunday montag dienstag mittwoch donnerstag freitag
samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche lunes martes miércoles jueves
viernes sábado domingo segunda-feira terça-feira quarta-feira quinta-feira sexta-feira lunedì
martedì mercoledì giovedì venerdì sabato domenica maandag dinsdag woensdag donderdag vrijdag
zaterdag zondag понедельник вторник четверг пятницу субботу воскресенье
""".split()
)
CODE_WORDS = frozenset(
    "async await bool break case catch class const continue def echo elif export false float fn "
    "func function import int len lambda null pass print private pub public raise range return "
    "self static str string sudo throw true try undefined var void yield bar baz qux".split()
)


@cache
def stop_list(language: str) -> frozenset[str]:
    """Return a language's stop words, in lower case."""
    if language == "en":
        return frozenset(_ENGLISH_STOP_WORDS.split())
    words = " ".join(word for word in library_stop_list(language) if " " not in word)
    if language == "tr":  # The library read this list in the wrong encoding.
        words = words.translate(str.maketrans("ýþð", "ışğ"))
    return frozenset(word.strip('",') for word in words.split()) - set(_NOUNS.split())


def library_stop_list(language: str) -> frozenset[str]:
    """Return the list of the `stop_words` library, in lower case and with all its faults."""
    code = "nb" if language == "no" else language
    words = stop_words.get_stop_words(code) if code in stop_words.LANGUAGE_MAPPING else ()
    return frozenset(map(str.lower, words))
