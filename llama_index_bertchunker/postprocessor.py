"""A LlamaIndex node postprocessor that grows hits into passages."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import (
    MetadataMode,
    NodeRelationship,
    NodeWithScore,
    QueryBundle,
    TextNode,
)
from pydantic import PositiveInt, field_serializer

from bertchunker.integration import saved
from bertchunker.integration.batches import Piece
from bertchunker.integration.hits import Joiner, Result, passage_metadata, without_header
from bertchunker.integration.stamps import CHUNK_SCORE, TEXT_ID
from bertchunker.retrieval import Passage
from llama_index_bertchunker.component import Component
from llama_index_bertchunker.nodes import CONTEXT_KEY, document_of, is_ours
from llama_index_bertchunker.stores import open_store


class PassageJoiner(Component, BaseNodePostprocessor):
    """Grows hits into passages, ranked by their best hit.

    A passage has the id and score of its best hit, the metadata of its first node, and the end and
    `last_page` of its last. A hit without offsets or a source document stays as it is.

    Args:
        budget: The most tokens that the LLM sees of all passages together, metadata included.
            Without one, every hit is returned.
        tokenizer: What counts the budget, as for `bertchunker.Chunker`.
        index: The index that was searched, to fetch the hits' neighbours from.
        filters: Those of the search, if they name metadata that differs within a document.
    """

    budget: PositiveInt | None = None
    tokenizer: Any = None
    index: Any = None
    filters: Any = None

    @classmethod
    def class_name(cls) -> str:
        """Return the name under which the settings are saved."""
        return "PassageJoiner"

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        def fetch(ids: list[str]) -> list[NodeWithScore]:
            # Ids from a user's own `id_func` cannot be worked out, but the next ones are linked.
            links = (link for hit in nodes for link in (hit.node.prev_node, hit.node.next_node))
            wanted = {*ids, *(link.node_id for link in links if link)} - ends.keys()
            with suppress(NotImplementedError):
                found = open_store(self.index).get(list(wanted)) if wanted else []
                return [NodeWithScore(node=node) for node in found]
            return []

        ends = {hit.node_id: getattr(hit.node, "end_char_idx", None) for hit in nodes}
        source = None if self.index is None else fetch
        seen = partial(NodeWithScore.get_content, metadata_mode=MetadataMode.LLM)
        joiner = Joiner(partial(_describe, ends), _build, seen, source, [self.filters])
        return joiner.join(nodes, self.budget, self.tokenizer)

    def _fingerprint(self) -> str:
        return ""

    @field_serializer("tokenizer")
    def _save_tokenizer(self, tokenizer: Any) -> Any:
        return saved.save_tokenizer(tokenizer)

    @field_serializer("index", "filters")
    def _save_object(self, value: Any) -> Any:
        return None if value is None else saved.save_object(type(value).__name__)


def _describe(ends: dict[str, int | None], hit: NodeWithScore) -> Result:
    node, metadata = hit.node, dict(hit.node.metadata)
    start = node.start_char_idx if type(node) is TextNode else None
    if start is not None and node.prev_node and (end := ends.get(node.prev_node.node_id)):
        metadata.setdefault("space_before", "\n" * (start - end))
    if "table_header" in metadata and is_ours(node, "score"):
        metadata[CHUNK_SCORE] = metadata["score"]
    document = document_of(node) and (document_of(node), metadata.get(TEXT_ID))
    return Result(Piece(node.get_content(), start, document, metadata), node.id_, node.ref_doc_id)


def _build(passage: Passage, pool: Sequence[NodeWithScore]) -> NodeWithScore:
    best, members = pool[min(passage.hits)], [pool[place].node for place in passage.hits]
    if passage.text == best.get_content():
        return best
    metadata = passage_metadata(
        [Piece(n.get_content(), getattr(n, "start_char_idx", 0), None, n.metadata) for n in members]
    )
    if is_ours(members[0], CONTEXT_KEY):
        metadata[CONTEXT_KEY] = without_header(metadata[CONTEXT_KEY], passage)
    links = dict(members[0].relationships)
    links.pop(NodeRelationship.NEXT, None)
    links |= {NodeRelationship.NEXT: members[-1].next_node} if members[-1].next_node else {}
    update = {"id_": best.node_id, "text": passage.text, "end_char_idx": passage.end}
    update |= {"metadata": metadata, "relationships": links, "embedding": None}
    return NodeWithScore(node=members[0].model_copy(update=update), score=best.score)
