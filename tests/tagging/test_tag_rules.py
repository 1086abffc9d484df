"""One small text for each rule of tagging, with all the tags that it must get."""

import pytest

from bertchunker import Source, Tagger, propose_vocabulary
from bertchunker.tagging.languages import detect_language


def tags(language, text):
    return sorted(keyword.text for keyword in Tagger(language=language).extract(text, 20))


CASES = {
    "a pair that only stands inside longer phrases": (
        "en",
        "The old water tank leaks. We bought a steel water tank. Fill the big water tank.",
        ["water tank"],
    ),
    "a word that is mostly a verb": (
        "en",
        "The pump runs. It has a long settle, and the tank gets a refill or a replace.",
        ["pump", "refill", "tank"],
    ),
    "a verb that recurs": (
        "en",
        "The pump runs. The pump runs. The pump runs. The big runs.",
        ["pump"],
    ),
    "a bracket before a word": (
        "en",
        'They (pump water). We store, "clean" pumps: (filter) water, "drain" tanks',
        ["filter", "pump water", "tank"],
    ),
    "a part of a name": (
        "en",
        "Ann Lee Smith met Bob Lee Smith. Lee Smith Park is near. Ann Lee Smith left.",
        ["Ann Lee Smith", "Bob Lee Smith", "Lee Smith Park"],
    ),
    "a figure with signs": ("en", "The 1_000 and ½½ of the pump.", ["pump"]),
    "capitals in most uses": (
        "en",
        "We run the OS. The os is old. `Os` too. Buy a Water tank. Fill the water tanks.",
        ["os", "water tank"],
    ),
    "an acronym beside a name": (
        "en",
        "Read the LICENSE Agreement. Read the License Agreement again.",
        ["License Agreement"],
    ),
    "a name that looks like a verb": (
        "en",
        "We Co-Sign. It is Re-Used. Type YOUR-KEY.",
        ["YOUR-KEY"],
    ),
    "a Russian ending of one length": ("ru", "Мы чиним трубу. Труба течёт.", ["труба"]),
    "English words in Chinese": ("zh", "锚框的宽高比 aspect ratio 很重要。", ["锚框"]),
    "a Turkish stop word with its own letters": ("tr", "Pompa altmış depo.", ["depo", "pompa"]),
    "a Russian adjective with no noun to agree with": (
        "ru",
        "Он рад синей тетради и большой мыши.",
        ["большая мышь", "рад синей тетради"],
    ),
    "a unit": (
        "en",
        "The prose is 4.4 MB and the Markdown 0.5 MB, and we profiled on both.",
        ["Markdown", "prose"],
    ),
    "the stop after a verb": (
        "en",
        "A table's rows come under its header, which counts once.",
        ["header", "row"],
    ),
    "no part of a long name": (
        "en",
        "We met Ann Lee Smith Jones Brown Green at the pump.",
        ["pump"],
    ),
    "a name with a figure, wherever it stands": ("en", "It is very GPT-4.", ["GPT-4"]),
    "a word that is once shouted": ("en", "We use the PUMP. We use the Pump.", ["Pump"]),
    "the plain form of an unknown Russian word": (
        "ru",
        "Нет зорблаки. Вот зорблака стоит.",
        ["зорблака"],
    ),
    "a Russian name is not half inflected": ("ru", "Он знал Ивана Петрова.", ["Ивана Петрова"]),
    "a verb after its subject": (
        "en",
        "Salt settles on the lantern glass within days.",
        ["lantern glass", "salt"],
    ),
    "a version": ("en", "Install the pump with 11.0.0-rc.1 or 2.1.0-Alpha.", ["pump"]),
    "a verb as the name of a command": ("en", "Run `deploy` on the pump.", ["deploy", "pump"]),
    "a keyword as code": ("en", "The pump returns `null` or `the`.", ["pump"]),
    "a plural in capitals": (
        "en",
        "NO WARRANTIES ARE GIVEN. The warranty ends. A warranty helps.",
        ["warranty"],
    ),
    "an irregular plural": ("en", "The children like quizzes.", ["child", "quiz"]),
    "a name of several words": (
        "en",
        "We met Ann Lee Smith and Red Hat Software staff at Rolling Stone.",
        ["Ann Lee Smith", "Red Hat Software staff", "Rolling Stone"],
    ),
    "a question": (
        "en",
        "# How pump control works\n\nWhy the tank leaks\n\nIt is old.",
        ["pump control", "tank"],
    ),
    "a stop word as an adjective": (
        "en",
        "It takes the same argument and other pumps.",
        ["argument", "pump"],
    ),
    "a foreign name": (
        "en",
        "They sang Eine Kleine Nachtmusik, and then Adeste.",
        ["Adeste", "Eine Kleine Nachtmusik"],
    ),
    "a name with signs": (
        "en",
        "Set the key to YOUR-KEY-HERE. We ship GPT-4 and Open-Sourced.",
        ["GPT-4"],
    ),
    "a capital in a sentence": (
        "en",
        "We follow the development of Requests and the use of Pumps.",
        ["Requests", "pump"],
    ),
    "a numbered thing": (
        "en",
        "See page 4 and chapter 2 of the manual, or clause 7.",
        ["clause", "manual"],
    ),
    "an empty noun": ("en", "The thing is an example of foo in the pump.", ["pump"]),
    "an option": (
        "en",
        "Pass -force or --dry-run to the pump- and tank scripts.",
        ["dry-run", "pump", "tank script"],
    ),
    "a stop between words": (
        "en",
        "Fill the tank.Seals wear. Use pre/post hooks.",
        ["post hook", "pre", "seal", "tank"],
    ),
    "marks beside a word": (
        "en",
        "Pump, clean and store. Pump (clean) water; tank: use filter, change seals.",
        ["change seal", "pump", "store", "tank", "use filter", "water"],
    ),
    "a name with of": (
        "en",
        "She holds a Certificate of Completion.",
        ["Certificate of Completion"],
    ),
    "the head before of": (
        "en",
        "We keep sets of valves. Two sets of valves suffice. Buy sets of valves.",
        ["set of valves"],
    ),
    "lower case wins over capitals": (
        "en",
        "# Water Tank\n\nTHE WATER TANK IS OLD. We fill the water tank. `OS` is the os.",
        ["os", "water tank"],
    ),
    "a fence's label": ("en", "# Pump\n\n```shellScript\nstart_pump\n```", ["pump"]),
    "code in HTML": ("en", "Call <code>start</code> on the pump.", ["pump"]),
    "a path as code": ("en", "The pump reads `my_pump/seal_list.txt -x`.", ["pump"]),
    "a wrapped name": (
        "en",
        (
            "She has asked the mayor of the town and then the Coast\n"
            "Guard for a permit, and she will not start the pump in\n"
            "the week before it comes."
        ),
        ["Coast Guard", "mayor", "permit", "pump", "town"],
    ),
    "an adjective before a noun": (
        "fr",
        "Nous calculons le traitement moyen annuel et le salaire moyen revenu.",
        ["revenu", "salaire", "traitement moyen annuel"],
    ),
    "an elision": (
        "fr",
        "Il compte les années d'étude et la prise d'eau.",
        ["année d'étude", "prise d'eau"],
    ),
    "a plural with its own sense": (
        "fr",
        "Nous gardons les données personnelles.",
        ["données personnelles"],
    ),
    "a part of a chain of links": (
        "es",
        "Medimos la concentración de iones de calcio.",
        ["calcio", "concentración de iones"],
    ),
    "an opening capital": ("es", "Gobiernos locales votan hoy.", ["gobierno local"]),
    "a German adjective": (
        "de",
        (
            "Das steht im Bürgerlichen Gesetzbuch. Wir prüfen den neuen Vertrag. Den "
            "neuen Vertrag lesen wir."
        ),
        ["Gesetzbuch", "neue Vertrag"],
    ),
    "a German name": (
        "de",
        "Er traf die Grünen und Siemens in den Niederlanden. PUMPEN laufen.",
        ["Grünen", "Niederlanden", "Pumpen", "Siemens"],
    ),
    "a Russian name": (
        "ru",
        "Он живёт на территории Российской Федерации и читает Льва Толстого.",
        ["Льва Толстого", "Российская Федерация", "территория"],
    ),
    "English in Russian": (
        "ru",
        "Насос работает: please check water level, и бак наполняется.",
        ["бак", "насос"],
    ),
    "a Russian plural": (
        "ru",
        "Он пришёл в синих джинсах и с новыми ножницами.",
        ["новые ножницы", "синие джинсы"],
    ),
    "a Russian neuter": (
        "ru",
        "Мы говорили о главном требовании и о зимнем утре.",
        ["главное требование", "зимнее утро"],
    ),
    "a Russian irregular plural": ("ru", "Там живут люди и дети.", ["ребенок", "человек"]),
    "a Russian adjective after the head": (
        "ru",
        "Нужно подтверждение существующих ожиданий.",
        ["подтверждение существующих ожиданий"],
    ),
    "a Russian head with no entry": (
        "ru",
        "Мы следим за быстрым фреймворком и новым таймлайном.",
        ["быстрый фреймворк", "новый таймлайн"],
    ),
    "Polish verbs": (
        "pl",
        "Pompa pracuje cicho, żeby napełniać zbiornik.",
        ["cicho", "pompa", "zbiornik"],
    ),
    "a Turkish stop word": ("tr", "Pompa değil, altı depo.", ["depo", "pompa"]),
    "an opening capital, without a network": ("sv", "Pumpen i Lund.", ["Lund", "pumpen"]),
    "a word that a line end cuts": (
        "ja",
        "この装置は井戸から水を運び、屋根の上にあるきれいな大きなタン\nクに入れて、毎朝の点検で水位を確かめることになっているのです\nが、まだです。",
        ["井戸", "屋根", "毎朝", "水位", "点検", "装置"],
    ),
    "a Korean particle alone": ("ko", '"펌프"에서 소리가 나옵니다.', ["소리", "펌프"]),
}


@pytest.mark.parametrize("rule", CASES)
def test_a_rule(rule):
    language, text, expected = CASES[rule]
    assert tags(language, text) == expected


def test_a_first_line_or_the_sources_title_is_the_context():
    assert Tagger().context(["Invoice no. 1041\n\nOne pump.", "Two seals."])[1] == [
        "Invoice no. 1041"
    ]
    assert Tagger().context([Source("One pump.", "Wells")]) == [["Wells"]]


def test_uses_in_another_document_do_not_count():
    texts = ["The old water tank leaks.", "We bought a water tank. Fill the water tank."]
    assert list(Tagger().extract_many(texts)) == list(map(Tagger().extract, texts))


def test_a_document_that_is_read_in_parts_has_one_spelling(monkeypatch):
    monkeypatch.setattr("bertchunker.tagging.documents._PART_LENGTH", 10)
    first, second = Tagger().tag(["We use Zorblax here.", "The zorblax is old."])
    assert first.keywords == second.keywords == ["Zorblax"]


def test_a_translations_english_chunk_is_tagged_as_english():
    polish = (
        "Pompa stoi na wzgórzu i każdej nocy tłoczy wodę ze studni do zbiornika, który jest obok."
    )
    english = "You should know that the software has a license, and that this is the one we use."
    tagged = Tagger().tag([polish, english, *[polish] * 9])
    assert sorted(tagged[1].keywords) == ["license"]


def test_a_stop_phrase_is_in_no_table_header():
    chunks = ["| Part | Secret code |\n|---|---|\n| Seal | 4 |", "| Tap | 7 |"]
    assert Tagger(stop_phrases=["secret"]).context(chunks)[1] == ["Part"]


def test_a_term_is_found_in_its_own_verb_forms_alone():
    tagger = Tagger(top_n=1, vocabulary=["Deploy", "car"])
    assert tagger.extract("We deployed the pump.")[0].text == "Deploy"
    assert tagger.extract("We cared for the pump.")[0].text == "pump"


def test_a_script_of_no_known_language_is_not_read_as_english():
    assert detect_language("ፓምፑ ውሃውን ከጉድጓዱ ወደ ታንኩ ይወስዳል") == "und"


def test_diversity_prefers_a_tag_that_is_unlike_the_first():
    pytest.importorskip("sentence_transformers")
    text = (
        "The water pump and the water tank leak. The water pump and the water tank "
        "hum. A violin plays."
    )
    plain, diverse = (
        Tagger(top_n=2, ranker=ranker).extract(text) for ranker in ("score", "diversity")
    )
    assert {tag.text for tag in plain} == {"water pump", "water tank"}
    assert [tag.text for tag in diverse] == [plain[0].text, "violin"]


def test_a_chunk_takes_five_words_from_its_neighbours():
    chunks = ["It stops.", "The pump, tank, well, seal, valve, filter, hose and gauge are old."]
    assert len(Tagger().context(chunks)[0]) == 5


def test_the_vocabulary_keeps_its_commonest_terms_when_memory_runs_out(monkeypatch):
    monkeypatch.setattr("bertchunker.tagging.proposal._MOST_TERMS", 2)
    texts = ["The impeller and the gasket.", "The impeller and the flange.", "The impeller."]
    assert propose_vocabulary(texts) == ["impeller"]
