"""Which phrases may be tags: by grammar, by language, and by the layout around them."""

import textwrap
import unicodedata

import pytest

from bertchunker import Tagger
from bertchunker.tagging.hashing import DATA_FOLDER
from bertchunker.tagging.languages import detect_language
from promises import texts_of


def keywords(text, **settings):
    return set(texts_of(Tagger(**{"top_n": 20} | settings).extract(text)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The S&P index fell.", {"S&P index"}),
        ("On Monday, 3 March, Figure 2 showed the pump.", {"pump"}),
        ("The pump moves water.", {"pump", "water"}),
        ("This is the car that I drive. It is in Paris.", {"car", "Paris"}),
        ("The WHO and the US didn't see the city's mayor.", {"WHO", "US", "city", "mayor"}),
        ("S&P, C++, GPT-4, Node.js and TCP/IP", {"S&P", "C++", "GPT-4", "Node.js", "TCP/IP"}),
        ("She works for the Bank of England in New York.", {"Bank of England", "New York"}),
        ("Le gazole coûte cher.", {"gazole"}),
        ("Le droit du travail garantit un salaire.", {"droit du travail", "salaire"}),
        ("Vous pouvez trouver l'éolienne chez Red Hat.", {"éolienne", "Red Hat"}),
        (
            "La Cour de cassation a saisi l'Union européenne.",
            {"Cour de cassation", "Union européenne"},
        ),
        ("Он выступил в Совете безопасности.", {"Совет безопасности"}),
        ("Il a fait une mise à jour et une visite à Berlin.", {"mise à jour", "visite", "Berlin"}),
        ("El gobierno aprobó una reforma laboral.", {"gobierno", "reforma laboral"}),
        ("O governo aprovou a taxa de juros.", {"governo", "taxa de juros"}),
        ("Il governo ha approvato la riforma del lavoro.", {"governo", "riforma del lavoro"}),
        ("De regering heeft de sociale zekerheid hervormd.", {"regering", "sociale zekerheid"}),
        ("Der Bundestag hat das Gesetz beschlossen.", {"Bundestag", "Gesetz"}),
        ("Центральный банк повысил ключевую ставку.", {"центральный банк", "ключевая ставка"}),
        ("机器学习是人工智能的一个分支。", {"机器", "人工智能", "分支"}),
        ("機械学習はコンピュータの技術です。", {"機械学習", "コンピュータ", "技術"}),
        ("저작권은 프로젝트의 라이선스를 보호합니다.", {"저작권", "프로젝트", "라이선스"}),
        ("आप परियोजना के लाइसेंस को बदल सकते हैं।", {"परियोजना", "लाइसेंस"}),
        ("", set()),
        ("It is what it is, 42 %.\n\0\ud800", set()),
    ],
)
def test_tags_are_noun_phrases(text, expected):
    assert keywords(text) == expected


@pytest.mark.parametrize(
    ("sentence", "noun"),
    [
        ("Ella dice que el trabajo no se acaba. ", "trabajo"),
        ("Elle dit que la force ne suffit pas. ", "force"),
        ("Lei dice che il lavoro non finisce mai. ", "lavoro"),
        ("Она говорит, что время уже прошло. ", "время"),
        ("Вона каже, що життя є і буде. ", "життя"),
    ],
)
def test_a_stop_list_removes_no_noun(sentence, noun):
    assert keywords(sentence * 5) == {noun}


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Solar panel die casting", "en"),
        ("They visited José García in São Paulo.", "en"),
        ("Die Pumpe fördert Wasser.", "de"),
        ("Le gazole coûte cher.", "fr"),
        ("La bomba mueve el agua.", "es"),
        ("A bomba não move água.", "pt"),
        ("La pompa muove l'acqua.", "it"),
        ("Het huis is niet groot.", "nl"),
        ("Ключевая ставка", "ru"),
        ("Насос перекачує воду з річки.", "uk"),
        ("펌프가 물을 옮긴다.", "ko"),
        ("ポンプが水を運ぶ。", "ja"),
        ("水泵输送水。", "zh"),
        ("Pompa tłoczy wodę.", "pl"),
        ("", "en"),
    ],
)
def test_one_sentence_tells_its_language(text, language):
    assert detect_language(text) == language


def test_a_chunk_in_another_language_is_tagged_in_that():
    english = "The pump moves water, and the valve stops it when the tank is full. " * 3
    french = (
        "Vous pouvez trouver le gazole dans une cuve, mais il coûte cher et nous ne le voulons pas."
    )
    tags = Tagger().tag([english, french, english])
    assert set(tags[1].keywords) == {"gazole", "cuve"}
    assert "pump" in tags[2].keywords


@pytest.mark.parametrize(
    "text",
    [
        "Pompa tłoczy zimną wodę gruntową przez długie stalowe rury miejskie.",
        "Pompa soğuk yeraltı suyunu uzun çelik borularla Ankara'daki depoya taşır.",
        "ტუმბო წყალს მილებით ქალაქის ავზში ტუმბავს.",
    ],
)
def test_a_language_without_a_model_gets_single_words(text):
    found = keywords(text)
    assert found and not [tag for tag in found if " " in tag or tag == "daki"]


@pytest.mark.parametrize(
    "markup",
    [
        "```sh\npnpm add\n```",
        '~~~json title="manifest"\n{"packageManager": 1}\n~~~',
        "```yaml\nnodeLinker: 1\n```",
        "[](https://example.org/solar-panels 'Solar panels') ![](img/wiring_plan.png)",
        "[solar]: docs/solar\n[handbook]: ../solar/panels.md",
        "https://example.org/solar-panels?sort=price www.solar.example warden@skerry.org",
        "/etc/solar/panels.conf src/solar/panel C:\\Users\\warden `lib/solar`",
        "3f2a9c1d8e sha512-Xy9abQ7kLmN0pqR4 0xdeadbeef12 v1.2.3",
        '<div class="solar panel"\n  data-role="banner"></div> <SolarPanel />',
        "<script>let solarPanel = windTurbine;</script>",
        "<!-- solar panels -->",
        ":::warning\n\n:::",
        "import Tabs from '@theme/Tabs'",
        ":white_check_mark:",
        "{#solar-panels} {{ site.title }}",
        "$$\n\\alpha = \\text{solar panel}\n$$",
        "$\\lambda_{max}$ \\cite{solar} \\label{sec:panels}",
        ".. _solar-panels:\n\n.. image:: wiring\n   :align: 1",
    ],
)
def test_markup_gives_no_tag(markup):
    assert keywords(f"The pump failed.\n\n{markup}\n\nThe seal broke.") == {"pump", "seal"}


def test_front_matter_gives_its_title_and_no_key():
    text = "---\nid: docker-page\ntitle: Docker\nlayout: wide\n---\n\nThe pump failed."
    assert keywords(text) == {"Docker", "pump"}


def test_a_links_text_and_identifiers_may_be_tags():
    text = "See the [fuel pump](a/b.md), and set `maxRetries`.\n\n```js\nopenValve\nreadGauge\n```"
    assert keywords(text) == {"fuel pump", "maxRetries", "openValve", "readGauge"}


def test_a_chunk_that_starts_inside_a_fence_is_code():
    chunks = ["The pump failed.\n\n```yaml\nfuel pump: 1", "water tank: 2\n```\n\nThe seal broke."]
    assert [tags.keywords for tags in Tagger().tag(chunks)] == [["pump"], ["seal"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hablamos de la pol&iacute;tica, que es as&#237;.", "política"),
        ("It is in the S&amp;P index.", "S&P index"),
        ("It is the gene\xadrator.", "generator"),
        ("It is the row\\_mask.", "row_mask"),
    ],
)
def test_a_tag_is_spelled_as_a_reader_sees_it(text, expected):
    assert keywords(text) == {expected}


def test_decomposed_accents_change_nothing():
    text = "La société a vendu une éolienne."
    assert keywords(unicodedata.normalize("NFD", text)) == keywords(text) == {"société", "éolienne"}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_wrapping_changes_nothing(line_end):
    text = "The diesel generator charges the battery bank beside the lantern room."
    assert keywords(textwrap.fill(text, 12).replace("\n", line_end)) == keywords(text)


@pytest.mark.parametrize("name", ["İ. Kaya", "İİİ Kaya", "ǅ ẞ ﬁ ΐ ŉ Kaya", "a\u0307\u200d, Kaya"])
def test_letters_that_change_length_with_their_case(name):
    tagger = Tagger(stop_phrases=["İx"], vocabulary=["kaya"])
    assert any("Kaya" in tag for tag in keywords(f"Contact: {name}"))
    assert tagger.tag([name, f"Contact: {name}"], title=name * 20)[1].keywords[0] == "kaya"


def test_the_shipped_data_stay_small():
    assert sum(file.stat().st_size for file in DATA_FOLDER.iterdir()) < 4_000_000


@pytest.mark.parametrize("following", [".. _label:", "|---|", "(a)", "# Seals"])
def test_the_next_documents_marks_change_no_tag(following):
    documents = [["Title\nrain"], [following]]
    assert list(Tagger().tag_many(documents)) == list(map(Tagger().tag, documents))
