"""One key for all the inflections of a word.

A stemmer would also merge "generator" with "generation", and "caso" with "casa". These rules take
off little but the endings of number and case, and a key need not be a word.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache, partial

from bertchunker.tagging.languages import stems_of

# Each line is a form and its base. Other plurals follow the rules below.
_IRREGULAR = {
    "en": "children child,people person,mice mouse,feet foot,teeth tooth,geese goose,oxen ox,"
    "lice louse,criteria criterion,phenomena phenomenon,bacteria bacterium,curricula curriculum,"
    "spectra spectrum,strata stratum,corpora corpus,genera genus,indices index,vertices vertex,"
    "matrices matrix,appendices appendix,fungi fungus,nuclei nucleus,stimuli stimulus,"
    "radii radius,cacti cactus,loci locus,larvae larva,formulae formula,antennae antenna,"
    "vertebrae vertebra,algae alga,leaves leaf,knives knife,wives wife,lives life,halves half,"
    "shelves shelf,wolves wolf,calves calf,loaves loaf,thieves thief,hooves hoof,scarves scarf,"
    "crises crisis,axes axis,lenses lens,quizzes quiz,news newss",
    "fr": "travaux travail,yeux œil,vitraux vitrail,baux bail,coraux corail,cieux ciel",
    "it": "uomini uomo,dei dio,buoi bue,templi tempio",
    "de": "daten datum,zentren zentrum,museen museum,themen thema,firmen firma,konten konto,"
    "kriterien kriterium,risiken risiko,viren virus,medien medium,materialien material,"
    "prinzipien prinzip,ministerien ministerium",
    "nl": "kinderen kind,eieren ei,steden stad,schepen schip,leden lid,musea museum,"
    "bladeren blad,liederen lied,centra centrum",
    "ru": "люди человек,людей человек,людям человек,людьми человек,людях человек,дети ребенок,"
    "детей ребенок,детям ребенок,детьми ребенок,детях ребенок,лет год,дня день,дни день,"
    "дней день,дню день,днем день,дням день,днях день,днями день,денег деньги",
}

_RUSSIAN_ENDINGS = "[аяыи]ми?|[ое]го|[ое]му|[аяыи]х|[ое][вм]|[ыиое][йе]|[ая]я|[ую]ю|[аеиоуыюяйь]"
# Patterns for the end of a word, with what replaces them. They apply in turn, before lower-casing,
# so that "AWS" keeps its S.
_RULES = {
    # A rule that starts with its letter, and looks behind from there, is several times faster.
    "en": [
        (r"ie(?<=\w\wie)s?$", "y"),
        (r"men$(?<=[\w-][\w-]men)", "man"),
        (r"s(?:(?<=ys)|(?<=\wthes)|(?<=\wos))(?:is|es?)$", "s"),
        (r"e(?=s?$)(?:(?<=sse|che|she)|(?<=\w[xzo]e)|(?<=\w[aiu]se))s?", ""),
        (r"s$(?<=\w[^s\n]s)", ""),
    ],
    "fr": [(r"(?<=\w[^e\n])aux$", "al"), (r"(?<=\w\w)[sx]$", "")],
    "es": [(r"(?<=\w\w\w)s$", ""), (r"ce$", "z"), (r"(?<=\w\w[^s\n])e$|(?<=\w\w)se?$", "")],
    "pt": [
        (r"[õã]es$", "ão"),
        (r"(?<=\w[aeéóu])is$", "l"),
        (r"ns$", "m"),
        (r"(?<=\w\w\w)s$", ""),
        (r"(?<=\w[rz])e$|(?<=\w\w)se?$", ""),
    ],
    "it": [(r"(?<=\w[cg])h[ei]$|(?<=\w\w\w)i?[aeio]$", "")],
    "de": [
        (r"(?<=in)nen$", ""),
        (r"(?<=\w\w\w)(?:s?e[ns]?|s|(?<=e[lr])n)$", ""),
        (r"^([a-zäöü].{2,})(?:e[rmn])$", r"\1"),  # An adjective is in lower case.
        (r"(?<=\w\w\w)(?:s+|en)$", ""),
    ],
    "nl": [
        (r"heden$", "heid"),
        (r"(?<=\w\w\w)(?:en|e?s|e)$", ""),
        (r"(?<=\w\w\w)(?:en|s)$", ""),
        (r"(\w)\1(?=[^aeiou\n]?$)", r"\1"),
        (r"(?<=\w\w)[sz]$", ""),
        (r"v$", "f"),
    ],
    "ru": [
        (r"ё", "е"),
        (r"\u0301", ""),
        (r"^([А-Я]\w+[ое])в(?=(?:[ауе]|ым|ой)?$)", r"\1В"),  # This keeps "Иванов" from "Иван".
        (rf"(?<=\w\w\w)(?:{_RUSSIAN_ENDINGS})$", ""),
        # What looks like an ending may be part of the word: "Газпром", "Газпрома".
        (r"(?<=\w\w\w)(?:[аяыи]м|[ая]х|[ое][вм]|[аеиоь])$|(?<=врем)ен$", ""),
        (r"(?<=\w\w)[оеь](?=[кц]$)", ""),  # "рынок", "рынка"
    ],
}
# Accents that come and go with the ending: "nación", "naciones"; "Baum", "Bäume".
_PLAIN: dict[str, Mapping[int, int | str | None]] = {
    "es": str.maketrans("áéíóú", "aeiou"),
    "pt": str.maketrans("áéêíó", "aeeio"),
    "de": str.maketrans({"ä": "a", "ö": "o", "ü": "u", "ß": "ss"}),
}
_LONG_CAPITALS = re.compile(r"^[A-ZÀ-ÞА-ЯЁ]{6,}$", re.M)


def lower_case(text: str) -> str:
    """Return a text in lower case, with one spelling of the apostrophe and the hyphen."""
    return text.replace("İ", "i").lower().replace("’", "'").replace("‐", "-").replace("‑", "-")


@cache
def _rules(language: str) -> list[Callable[[str], str]]:
    return [partial(re.compile(end, re.M).sub, new) for end, new in _RULES.get(language, [])]


@cache
def _irregular(language: str) -> dict[str, str]:
    pairs = dict(pair.split() for pair in _IRREGULAR.get(language, "").split(",") if pair)
    return pairs | {form.title(): base.title() for form, base in pairs.items()}


def base_forms(words: list[str], language: str) -> list[str]:
    """Return for each word a key in lower case that its inflections share."""
    if not words:
        return []
    lines = "\n".join(map(_irregular(language).get, words, words))
    if language in _RULES:
        lines = _LONG_CAPITALS.sub(lambda word: word[0].title(), lines)
    if language == "de":
        lines = lines.replace("ß", "ss")
    for rule in _rules(language):
        lines = rule(lines)
    lines = lower_case(lines)
    if language in _PLAIN:
        lines = lines.translate(_PLAIN[language])
    return lines.split("\n") if language in _RULES else stems_of(lines.split("\n"), language)


def other_forms(words: list[str], language: str) -> list[list[str]]:
    """Return for each word the keys of those inflections that `base_forms` keeps apart."""
    words = lower_case(" ".join(words)).split()
    if language != "en":
        return [[] for _ in words]
    # "deploy" has "deployed" and "deploying", but "building" does not have "build".
    stems = [(w, w.removesuffix("e"), w + w[-1], w[:-1] + "i") for w in words]
    forms = [[stem + ending for stem in each for ending in ("ed", "ing")] for each in stems]
    return [
        [form for form, stem in zip(each, stems_of(each, "en"), strict=True) if stem == own]
        for each, own in zip(forms, stems_of(words, "en"), strict=True)
    ]


def singulars(word: str) -> list[str]:
    """Return what an English word in lower case may be the plural of, the likeliest first."""
    if word in _irregular("en"):
        return [_irregular("en")[word]]
    endings = ("ies", "y"), ("(?<=ss|ch|sh|.x)es", ""), ("s", ""), ("es", "")
    forms = [re.sub(f"{old}$", new, word) for old, new in (*endings, ("es", "is"), ("men", "man"))]
    own, *keys = base_forms([word, *forms], "en")
    return [form for form, key in zip(forms, keys, strict=True) if key == own and form != word]
