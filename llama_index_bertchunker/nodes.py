"""Chunks as LlamaIndex nodes, and nodes as chunks."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import pairwise
from typing import Any

from llama_index.core.schema import (
    DEFAULT_TEXT_NODE_TMPL,
    BaseNode,
    ImageDocument,
    ImageNode,
    MetadataMode,
    NodeRelationship,
    TextNode,
)

from bertchunker.integration.batches import Piece
from bertchunker.integration.metadata import (
    LAST_PAGE,
    LAYOUT,
    copy_metadata,
    input_names,
    make_room,
)

CONTEXT_KEY = "context"
CHUNK = "_bertchunker_chunk"  # an attribute that is no field, and so is never stored

_CITED = "page", LAST_PAGE, "time"
_TEXT_FIRST = "{content}\n\n{metadata_str}"


def document_of(node: BaseNode) -> Hashable:
    """Return what tells a node's document from others, even of the same id, or else `None`."""
    source = node.source_node
    return (source.node_id, source.hash) if source and source.node_id else None


def as_piece(node: BaseNode, mode: MetadataMode, hidden: Collection[str]) -> Piece:
    """Describe a node as a chunk of its document, without the metadata that must stay hidden."""
    text, start = node.get_content(mode), getattr(node, "start_char_idx", None)
    chunk = vars(node).get(CHUNK)
    chunk = chunk if chunk and chunk.text == text else None
    return Piece(text, start, document_of(node), visible(node, hidden), chunk)


def visible(node: BaseNode, hidden: Collection[str]) -> dict[str, Any]:
    """Return a node's metadata without some keys. Our heading path is only what the text says."""
    kept = {key: value for key, value in node.metadata.items() if key not in hidden}
    return kept | {"headings": node.metadata["headings"]} if is_ours(node, "headings") else kept


def is_ours(node: BaseNode, key: str) -> bool:
    """Tell whether a `BertNodeParser` added this metadata, rather than the user or a reader."""
    source = node.source_node
    if source is None or key not in node.metadata:
        return False
    if key in source.metadata and repr(source.metadata[key]) == repr(node.metadata[key]):
        return False
    if key == CONTEXT_KEY:
        return getattr(node, "text_template", None) == _TEXT_FIRST
    is_hidden_from_llm = key in _CITED or key in node.excluded_llm_metadata_keys
    return is_hidden_from_llm and key in node.excluded_embed_metadata_keys


def merged(*lists: Iterable[str]) -> list[str]:
    """Return a new list of keys, each once: nodes may share the old one."""
    return list(dict.fromkeys(key for keys in lists for key in keys))


def inheritance(
    parent: BaseNode, inherits: bool, added: Collection[str], from_embedder: Collection[str]
) -> dict[str, Any]:
    """Return the fields that a parent hands to the nodes of its chunks.

    Args:
        parent: The document or node that is cut.
        inherits: Whether they get its metadata.
        added: The keys that the parser adds. The parent's own move aside, seen as they were.
        from_embedder: More keys to hide from the embedder.
    """
    metadata = make_room(parent.metadata, (), [LAYOUT]) if inherits else {}
    embed = merged(parent.excluded_embed_metadata_keys, from_embedder)
    llm = parent.excluded_llm_metadata_keys
    template = getattr(parent, "text_template", DEFAULT_TEXT_NODE_TMPL)
    if added:
        ours = [key for key in added if is_ours(parent, key)]
        moved = input_names(metadata.keys() - ours, added)
        metadata = make_room(metadata, added, ours)
        embed, llm = (
            merged(
                (moved.get(key, key) for key in keys if key in moved or key not in added),
                (key for key in added if key not in shown),
            )
            for keys, shown in [(embed, [CONTEXT_KEY]), (llm, [CONTEXT_KEY, *_CITED])]
        )
    if CONTEXT_KEY in added and template == DEFAULT_TEXT_NODE_TMPL:
        template = _TEXT_FIRST
    return {
        "metadata": metadata,
        "excluded_embed_metadata_keys": embed,
        "excluded_llm_metadata_keys": llm,
        "metadata_separator": parent.metadata_separator,
        "metadata_template": parent.metadata_template,
        "text_template": template,
    }


def embedded_frame(parent: BaseNode, inherited: dict[str, Any], context: bool) -> str:
    """Return what the embedder will read besides a chunk and its context."""
    if not (inherited["metadata"] or context):
        return ""
    metadata = inherited["metadata"] | ({CONTEXT_KEY: ""} if context else {})
    shown = parent.model_copy(update=inherited | {"metadata": metadata})
    written = shown.get_metadata_str(MetadataMode.EMBED).lstrip()
    template: str = inherited["text_template"]
    return template.format(content="", metadata_str=written) if written else ""


def new_node(
    parent: BaseNode, inherited: dict[str, Any], added: dict[str, Any], **fields: Any
) -> TextNode:
    """Return a node of the parent's kind, with its own copy of the inherited metadata."""
    fields = inherited | fields | {"metadata": copy_metadata(inherited["metadata"]) | added}
    if isinstance(parent, ImageDocument):
        return ImageNode(
            image=parent.image, image_path=parent.image_path, image_url=parent.image_url, **fields
        )
    return TextNode(**fields)


def link_neighbours(families: Sequence[tuple[BaseNode, list[TextNode]]]) -> None:
    """Link each parent's nodes in order, and on to the next parent's if they share a source."""
    runs: list[list[TextNode]] = []
    previous = None
    for parent, nodes in families:
        document = document_of(parent)
        if document is None or document != previous:
            runs.append([])
        runs[-1] += nodes
        previous = document
    for run in (run for run in runs if len(run) > 1):
        described = [(node, node.as_related_node_info()) for node in run]
        for (before, as_previous), (after, as_next) in pairwise(described):
            before.relationships[NodeRelationship.NEXT] = as_next
            after.relationships[NodeRelationship.PREVIOUS] = as_previous
