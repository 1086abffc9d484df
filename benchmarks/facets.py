"""How well tags and a proposed vocabulary serve to browse a corpus.

DOCUMENTS is the unpacked `documents.tar.xz`.
"""

from collections import Counter, defaultdict
from itertools import permutations
from pathlib import Path
from random import Random

import bertchunker
from bertchunker import Chunker, Tagger, read
from bertchunker.evaluation.keywords import match_key
from bertchunker.reading.decoding import read_records
from bertchunker.tagging.inflection import base_forms
from timing import parser_for, retrieval_set, show


def corpora(data, documents):
    def texts(pattern):
        return [read(path).text for path in sorted(documents.glob(pattern))]

    yield "site/", "en", texts("site/**/*.md*")
    yield from ((name, "en", retrieval_set(data, name).texts) for name in ("doc2dial", "tatqa"))
    yield "PDFs", "en", texts("pdf/*.pdf")
    for code in "de", "fr", "ru":  # These are few and long, so each 8 kB counts as a document.
        whole = "\n".join(texts(f"languages/*.{code}.*"))
        yield code, code, [whole[at : at + 8000] for at in range(0, len(whole), 8000)]


def measure(name, language, texts, shown):
    documents = list(Chunker().split_many(texts))
    tags = [each.keywords for own in Tagger().tag_many(documents) for each in own]
    spellings = defaultdict(Counter)
    for tag in (tag for own in tags for tag in own):
        spellings[tuple(base_forms(tag.lower().split(), language))][tag] += 1
    uses = sum(map(Counter.total, spellings.values()))
    usual = sum(max(each.values()) for each in spellings.values())
    keys = ([" ".join(("", *match_key(tag, language), "")) for tag in own] for own in tags)
    nested = sum(any(a in b for a, b in permutations(own, 2)) for own in keys)
    chunks = [chunk for own in documents for chunk in own]
    for number in Random(3).sample(range(len(chunks)), shown):
        print(f"{' '.join(chunks[number].text.split())[:110]}\n    {tags[number]}")
    return {
        "corpus": name,
        "tags a chunk": f"{uses / len(tags):.1f}",
        "in another spelling, %": f"{100 - 100 * usual / uses:.1f}",
        "one inside another, %": f"{100 * nested / len(tags):.1f}",
    }


def acter(data, domains):
    rows = list(read_records(data / "terms" / "acter_en.jsonl.xz", dict))
    for gold in read_records(data / "terms" / "acter_en_gold.jsonl.xz", dict):
        if gold["domain"] in domains:
            texts = (row["text"] for row in rows if row["domain"] == gold["domain"])
            terms = bertchunker.propose_vocabulary(texts)
            right = sum(term.lower() in gold["terms_nes"] for term in terms)
            yield {"domain": gold["domain"], "in its list, %": 100 * right / len(terms)}


def coverage(texts):
    terms = bertchunker.propose_vocabulary(texts)
    tagged = Tagger(vocabulary=terms).tag_many(Chunker().split_many(texts))
    found = [set(each.keywords) & set(terms) for own in tagged for each in own]
    [(term, most)] = Counter(term for own in found for term in own).most_common(1)
    return {
        "chunks with a term, %": f"{100 * sum(map(bool, found)) / len(found):.1f}",
        "commonest": f"{term}, on {100 * most / len(found):.0f}%",
    }


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("documents", type=Path)
    parser.add_argument("--show", type=int, default=0, help="print the tags of so many chunks")
    parser.add_argument("--domains", nargs="*", default=["corp", "wind", "equi", "htfl"])
    options = parser.parse_args()
    sets = list(corpora(options.data, options.documents))
    show("Default tags", [measure(*each, options.show) for each in sets])
    if options.domains:
        show("The first 200 terms for ACTER", list(acter(options.data, options.domains)))
        show("The same for site/", [coverage(sets[0][2])])
