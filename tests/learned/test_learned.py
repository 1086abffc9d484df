import itertools
import json
import pickle
from random import Random

import pytest
import teanga
from langchain_core.documents import Document
from llama_index.core import Document as LlamaDocument
from transformers import AutoModel, AutoTokenizer

from bertchunker import ChunkClassifier, Tagger, TermExtractor
from bertchunker.cli import main
from bertchunker.learned import read_teanga
from bertchunker.learned.labels import read_labels
from bertchunker.tagging.analysis import Analysis
from bertchunker.tagging.neural.models import open_writer
from bertchunker.training import train_tagger
from conftest import MINILM
from langchain_bertchunker import BertKeywordTransformer
from llama_index_bertchunker import BertKeywordExtractor
from promises import texts_of

KNOWN = "heart failure,blood pressure,kidney stones,lung cancer,chest pain,insulin".split(",")
UNSEEN = "The nurse said that he has liver disease and went home."
FRAMES = [
    "The nurse said that he has {} and went home.",
    "We think it is {}, but we can look again.",
    "She asked about {} on the way out.",
]
TEXTS = [frame.format(term) for frame in FRAMES for term in KNOWN]
CATEGORIES = {
    "food": ["Fry the onions in butter.", "Bake the bread for an hour.", "The soup needs salt."],
    "sea": ["The ship left the harbour.", "Waves broke over the deck.", "The tide turns at six."],
}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    AutoModel.from_pretrained(MINILM, num_hidden_layers=2).save_pretrained(folder)
    AutoTokenizer.from_pretrained(MINILM).save_pretrained(folder)
    return {"model": folder, "epochs": 1, "learning_rate": 5e-4, "device": "cpu"}


@pytest.fixture(scope="module")
def fitted(small):
    pairs = [(text, label) for label, texts in CATEGORIES.items() for text in texts]
    classifier = ChunkClassifier(**small | {"learning_rate": None}, members=2, word_edits=0.2)
    return {
        "tokens": TermExtractor(**small).fit(
            TEXTS, KNOWN, validation=([UNSEEN], ["liver disease"])
        ),
        "roger": TermExtractor("roger", generations=20).fit(TEXTS, KNOWN),
        "classifier": classifier.fit(*zip(*pairs, strict=True)),
    }


def marked(text, labels):
    [analysis], [mentions], _ = read_labels([Analysis(text, "en")], labels)
    return [(analysis.spell(first, stop), role) for first, stop, role, _ in mentions]


def test_labels_match_in_any_case_and_the_longest_wins():
    text = "Acute HEART\nfailure rate, a heart of gold, a heart, failure\n\nrate."
    labels = {"acute heart": 1, "Heart Failure Rate": 1, "heart": 1, "heart of gold": 0}
    labels["failure rate"] = 1
    assert marked(text, labels) == [("HEART failure rate", None), ("heart", None)]
    assert marked(text, [{"organ": [(6, 11), (0, 11)]}]) == [("Acute HEART", "organ")]


def test_a_teanga_corpus_gives_texts_and_spans():
    corpus = teanga.Corpus()
    corpus.add_layer_meta("text")
    corpus.add_layer_meta("words", layer_type="span", base="text")
    corpus.add_layer_meta("terms", layer_type="span", base="words", data="string")
    document = corpus.add_doc("No heart failure.")
    document.words, document.terms = [(0, 2), (3, 8), (9, 16)], [(1, 3, "illness")]
    corpus.add_doc("Not annotated.")
    assert read_teanga(corpus, "terms") == (["No heart failure."], [[(3, 16, "illness")]])


def test_tokens_finds_a_new_term_to_the_end_of_a_long_text(fitted):
    text = f"{UNSEEN} " * 150
    [[term], nothing] = fitted["tokens"].predict([text, ""])
    assert (term.text, term.role, len(term.spans), nothing) == ("liver disease", None, 150, [])
    assert {text[start:end] for start, end in term.spans} == {"liver disease"}
    assert 0.5 < term.score <= 1


def test_roger_ranks_new_collocations_and_ignores_the_batch(handbook):
    random, words = Random(0), [word for word in handbook.split() if word.isalpha()]
    terms = [f"zor{n} quil{n}" for n in range(12)]
    texts = [
        " ".join(f"{' '.join(random.choices(words, k=9))} {random.choice(terms)}" for _ in range(9))
        for _ in range(9)
    ]
    extractor = TermExtractor("roger", longest_term=2, generations=20, jobs=1)
    found = extractor.fit_predict(texts, terms[:9])
    assert {term.text for each in found for term in each} >= set(terms[:9])
    assert extractor.predict(texts[:1]) == found[:1]
    assert (
        TermExtractor("roger", longest_term=2, generations=20).fit_predict(texts, terms[:9])
        == found
    )
    settings = {"longest_term": 2, "generations": 20, "threshold": 0}
    everything = TermExtractor("roger", **settings).fit_predict(texts, terms[:9])
    for each in everything:
        assert all(term.score > 0.8 for term in each if term.text in terms[9:])
        assert not [
            term for term in each if {term.text.split()[i] for i in (0, -1)} & {"the", "of"}
        ]


def test_the_glossary_overrules_and_stop_words_stay_only_if_asked():
    labels = {"the nurse": 1, "insulin": 1, "heart failure": 0, "went home": 0}

    def terms(**settings):
        extractor = TermExtractor("roger", generations=5, threshold=0, **settings)
        return texts_of(extractor.fit_predict(TEXTS, labels)[0])

    assert "The nurse" in terms(keep_stop_words=True)
    assert {"nurse", "The nurse", "heart failure"} & set(terms()) == {"nurse"}


def test_roles_follow_the_grammar(small):
    names, things = ["Anna", "Tom", "Maria", "Peter"], ["tea", "milk", "wine", "bread"]
    texts = [f"{name} likes {thing}." for name in names for thing in things]
    spans = [[(0, t.index(" "), "who"), (t.rindex(" ") + 1, len(t) - 1, "what")] for t in texts]
    extractor = TermExtractor(**small, grammar=[["who", "gap@what"]]).fit(texts, spans)
    [terms] = extractor.predict(["John likes rice."])
    assert {(term.text, term.role, term.spans) for term in terms} == {
        ("John", "who", ((0, 4),)),
        ("", "gap", ((11, 11),)),
        ("rice", "what", ((11, 15),)),
    }


def test_the_seed_decides_the_model(small, fitted):
    def fingerprint(seed):
        extractor = TermExtractor(**small, seed=seed)
        return extractor.fit(TEXTS, KNOWN, ([UNSEEN], ["liver disease"])).fingerprint()

    assert fingerprint(0) == fitted["tokens"].fingerprint() != fingerprint(1)


def test_a_plain_fit_is_as_eager_after_saving(small, tmp_path, handbook):
    extractor = TermExtractor(**small).fit(TEXTS, KNOWN)
    extractor.save(tmp_path)
    assert json.loads((tmp_path / "tagger.json").read_text())["learned"]["uses_per_word"] > 0.05
    [before], [after] = (x.predict([handbook]) for x in (extractor, TermExtractor.load(tmp_path)))
    assert {term.spans for term in before} == {term.spans for term in after}


@pytest.mark.parametrize("kind", ["tokens", "roger", "classifier"])
def test_extract_many_is_lazy_and_takes_top_n(fitted, kind):
    text = " ".join(TEXTS)
    found = fitted[kind].extract_many(itertools.repeat("Chest pain or insulin?"), top_n=2)
    assert len(next(found)) == 2
    assert fitted[kind].extract(text, 1) == next(fitted[kind].extract_many([text]))[:1]
    assert len(fitted[kind].extract(text, 6)) > fitted[kind].top_n
    with pytest.raises(TypeError, match="for one text, call extract"):
        fitted[kind].extract_many(text)


def test_the_classifier_reads_whole_texts(fitted):
    texts = [
        "Boil the rice with garlic.",
        "The soup is hot. " * 60 + "A sailor rows a boat. " * 300,
    ]
    assert fitted["classifier"].predict(texts) == ["food", "sea"]
    assert sum(fitted["classifier"].probabilities([""])[0].values()) == pytest.approx(1)


@pytest.mark.parametrize("kind", ["tokens", "roger", "classifier"])
def test_it_is_saved_and_plugs_in_wherever_a_tagger_does(fitted, kind, tmp_path, capsys):
    tagger, folder, file = fitted[kind], tmp_path / "saved", tmp_path / "a.txt"
    [tags] = tagger.tag([TEXTS[0]], "Notes")
    assert tags.keywords[0] in ("heart failure", *CATEGORIES)
    assert tags.context == ["Notes"]
    tagger.save(folder)
    with pytest.raises(FileExistsError):
        tagger.save(folder)
    for twin in type(tagger).load(folder), pickle.loads(pickle.dumps(tagger)):
        assert twin.predict([UNSEEN, *TEXTS]) == tagger.predict([UNSEEN, *TEXTS])

    [document] = BertKeywordTransformer(tagger, as_list=True).transform_documents(
        [Document(TEXTS[0])]
    )
    saved = BertKeywordExtractor(tagger=tagger, as_list=True).to_json()
    [node] = BertKeywordExtractor.from_json(saved)([LlamaDocument(text=TEXTS[0])])
    file.write_text(TEXTS[0])
    main(["split", str(file), "--tagger", str(folder)])
    main(["tag", str(file), "--tagger", str(folder)])
    chunk, whole = map(json.loads, capsys.readouterr().out.splitlines())
    assert document.metadata["keywords"] == node.metadata["excerpt_keywords"] == tags.keywords
    assert chunk["keywords"] == [keyword["text"] for keyword in whole["keywords"]] == tags.keywords


def test_the_generative_tagger_learns_its_users_tags(tmp_path):
    tags = {"food": ["kitchen", "how to cook"], "sea": ["on board"]}
    pairs = [(text, tags[label]) for label, texts in CATEGORIES.items() for text in texts]
    settings = {"epochs": 2, "learning_rate": 2e-3}
    folder = train_tagger(*zip(*pairs, strict=True), tmp_path / "tagger", **settings)
    found = Tagger("generative", model=folder).extract_many([pairs[0][0], pairs[-1][0]])
    assert list(map(texts_of, found)) == list(tags.values())
    (folder / "config.json").write_text("{}")
    with pytest.raises(ValueError, match=r"config\.json is damaged: it has changed"):
        open_writer(str(folder))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: TermExtractor("crf"), "method must be"),
        (lambda: TermExtractor("roger", epochs=2), "no setting 'epochs'.*generations"),
        (lambda: TermExtractor("roger").predict(["a"]), "not fitted"),
        (lambda: TermExtractor().fit("one text", KNOWN), "list of texts"),
        (lambda: TermExtractor().fit(TEXTS, ["insulin", "gout"]), r"found \['insulin'\], need 2"),
        (lambda: TermExtractor().fit(TEXTS, {"insulin": "yes"}), "1 or 0"),
        (lambda: TermExtractor().fit(TEXTS, [[(0, 3)]]), "18 texts, but spans for 1"),
        (lambda: TermExtractor().fit(["abc"], [[(0, 9)]]), "text 0 has 3 characters"),
        (lambda: TermExtractor.load("nowhere"), "no saved tagger"),
        (lambda: ChunkClassifier().fit(["a", "b"], ["x", "x"]), "two categories"),
        (lambda: ChunkClassifier().fit(["a", "b"], ["x"]), "one label"),
    ],
)
def test_misuse_is_named(call, message):
    with pytest.raises((TypeError, ValueError, OSError), match=message):
        call()
