"""Cuts documents into retrieval chunks where the topic changes, and tags them."""

from bertchunker.chunking.chunker import Chunker
from bertchunker.learned.classifier import ChunkClassifier
from bertchunker.learned.extractor import TermExtractor
from bertchunker.reading.reader import read
from bertchunker.records import Boundary, Chunk, Keyword, Source, Tags, Term
from bertchunker.retrieval import embed_chunks
from bertchunker.scoring.conventions import Checkpoint, Convention
from bertchunker.scoring.protocol import Scorer, ZeroScorer
from bertchunker.tagging.proposal import propose_vocabulary
from bertchunker.tagging.tagger import Tagger
from bertchunker.text.document import Document

__all__ = [
    "Boundary",
    "Checkpoint",
    "Chunk",
    "ChunkClassifier",
    "Chunker",
    "Convention",
    "Document",
    "Keyword",
    "Scorer",
    "Source",
    "Tagger",
    "Tags",
    "Term",
    "TermExtractor",
    "ZeroScorer",
    "embed_chunks",
    "propose_vocabulary",
    "read",
]
