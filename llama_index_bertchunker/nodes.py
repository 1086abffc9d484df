"""Chunks as LlamaIndex nodes."""

import copy
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise

from llama_index.core.node_parser.node_utils import build_nodes_from_splits
from llama_index.core.schema import (
    DEFAULT_TEXT_NODE_TMPL,
    BaseNode,
    ImageDocument,
    MetadataMode,
    NodeRelationship,
    TextNode,
)

from bertchunker import Chunk
from bertchunker.contextual import ContextChunk
from bertchunker.integration.metadata import chunk_metadata

CONTEXT_KEY = "context"

_TEXT_FIRST = "{content}\n\n{metadata_str}"


def embedded_frame(node: BaseNode, inherits: bool, fields: Collection[str], context: bool) -> str:
    """Return what the embedder will read besides a chunk of this node and its context."""
    metadata = node.metadata if inherits else {}
    if not (metadata or context):
        return ""
    metadata = {key: value for key, value in metadata.items() if key not in fields}
    shown = node.model_copy(update={"metadata": metadata | ({CONTEXT_KEY: ""} if context else {})})
    written = shown.get_metadata_str(MetadataMode.EMBED).lstrip()
    template = getattr(node, "text_template", "{metadata_str}")
    return template.format(content="", metadata_str=written) if written else ""


def hide(node: BaseNode, from_embedder: Collection[str], from_llm: Collection[str]) -> None:
    """Exclude metadata keys, without touching lists that other nodes may share."""
    embed, llm = node.excluded_embed_metadata_keys, node.excluded_llm_metadata_keys
    node.excluded_embed_metadata_keys = list(dict.fromkeys([*embed, *from_embedder]))
    node.excluded_llm_metadata_keys = list(dict.fromkeys([*llm, *from_llm]))


def build_nodes(
    parent: BaseNode,
    chunks: list[ContextChunk],
    id_func: Callable[[int, BaseNode], str],
    include_metadata: bool,
    fields: Collection[str],
) -> list[TextNode]:
    """Return a node per chunk. Offsets count in the source document, or are unknown."""
    if not chunks and isinstance(parent, ImageDocument):
        chunks = [ContextChunk(Chunk("", 0, 0, 0, 1.0), "")]  # The image still needs a node.
    nodes = build_nodes_from_splits([c.chunk.text for c in chunks], parent, id_func=id_func)  # type: ignore[arg-type]
    source = parent.source_node
    base = getattr(parent, "start_char_idx", None)
    if base is None and source is None:
        base = 0
    for node, (chunk, context) in zip(nodes, chunks, strict=True):
        if base is not None:
            node.start_char_idx, node.end_char_idx = base + chunk.start, base + chunk.end
        if include_metadata and parent.metadata:
            node.metadata = copy.deepcopy(parent.metadata)
        if fields:
            node.metadata |= chunk_metadata(chunk, fields)
            if "end" in fields:
                node.metadata["end"] = node.end_char_idx
            hide(node, fields, fields)
        if context:
            node.metadata[CONTEXT_KEY] = context
            hide(node, (), [CONTEXT_KEY])
            if node.text_template == DEFAULT_TEXT_NODE_TMPL:
                node.text_template = _TEXT_FIRST
        if len(nodes) > 1 and node.embedding is not None:
            node.embedding = None
        if source:
            node.relationships[NodeRelationship.SOURCE] = source
    return nodes


def link_neighbours(families: Sequence[tuple[BaseNode, list[TextNode]]]) -> None:
    """Link each parent's nodes in order, and on to the next parent's if they share a source."""
    runs: list[list[TextNode]] = []
    previous = None
    for parent, nodes in families:
        source = parent.source_node and parent.source_node.node_id
        if source is None or source != previous:
            runs.append([])
        runs[-1] += nodes
        previous = source
    for run in runs:
        for before, after in pairwise(run):
            before.relationships[NodeRelationship.NEXT] = after.as_related_node_info()
            after.relationships[NodeRelationship.PREVIOUS] = before.as_related_node_info()
