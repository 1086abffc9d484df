"""A LlamaIndex node postprocessor that joins hits into passages."""

from typing import Any

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import (
    BaseNode,
    NodeRelationship,
    NodeWithScore,
    QueryBundle,
    TextNode,
)
from pydantic import PositiveInt, field_serializer

from bertchunker.integration import saved
from bertchunker.integration.hits import Found, join_found
from llama_index_bertchunker.component import Component
from llama_index_bertchunker.nodes import document_of


class PassageJoiner(Component, BaseNodePostprocessor):
    """Joins hits that touch or overlap in one document, ranked by their best hit.

    A passage has the id and score of its best hit, the metadata of its first, and the end and
    `last_page` of its last. A hit without offsets or a source document stays as it is.

    Args:
        budget: The most tokens in the texts of all passages together. Hits are taken, best first,
            until the next would pass it.
        tokenizer: What counts the budget, as for `bertchunker.Chunker`.
    """

    budget: PositiveInt | None = None
    tokenizer: Any = None

    @classmethod
    def class_name(cls) -> str:
        """Return the name under which the settings are saved."""
        return "PassageJoiner"

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        ends = {hit.node_id: getattr(hit.node, "end_char_idx", None) for hit in nodes}
        found = [_as_found(hit.node, ends) for hit in nodes]
        joined = []
        for passage, metadata in join_found(found, self.budget, self.tokenizer):
            best, members = nodes[min(passage.hits)], [nodes[at].node for at in passage.hits]
            if len(members) > 1:
                update = {"id_": best.node_id, "text": passage.text, "end_char_idx": passage.end}
                update |= {
                    "metadata": metadata,
                    "relationships": _links(members),
                    "embedding": None,
                }
                best = NodeWithScore(node=members[0].model_copy(update=update), score=best.score)
            joined.append(best)
        return joined

    def _fingerprint(self) -> str:
        return ""

    @field_serializer("tokenizer")
    def _save_tokenizer(self, tokenizer: Any) -> Any:
        return saved.save_tokenizer(tokenizer)


def _as_found(node: BaseNode, ends: dict[str, int | None]) -> Found:
    start = node.start_char_idx if type(node) is TextNode else None
    end_before = ends.get(node.prev_node.node_id) if node.prev_node else None
    gap = None if start is None or end_before is None else start - end_before
    return Found(node.get_content(), start, document_of(node), node.metadata, gap)


def _links(members: list[BaseNode]) -> dict[NodeRelationship, Any]:
    """Return the first node's relationships, leading on to the node after the last."""
    links = dict(members[0].relationships)
    links.pop(NodeRelationship.NEXT, None)
    following = members[-1].next_node
    return links | {NodeRelationship.NEXT: following} if following else links
