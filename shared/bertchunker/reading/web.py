"""Web pages as Markdown."""

import re

from bertchunker.reading.writing import true_title, with_table_headers
from bertchunker.records import Source
from bertchunker.support.extras import require

# What a site puts around each of its pages.
_SURROUNDINGS = [
    *(f'[role="{role}"]' for role in ("navigation", "search", "contentinfo")),
    *("body > footer", "#footer", "select", "svg", "iframe"),
    *(".navheader", ".navfooter", ".headerlink", ".hash-link", ".sr-only", ".visually-hidden"),
    *(
        ".mw-editsection",
        ".mw-jump-link",
        ".mw-portlet",
        ".mw-hidden-catlinks",
        ".printfooter",
        "sup.reference",
    ),
]
_FRONT_MATTER = re.compile(r"\A---\n(?:.+\n)+?---\n")  # It holds the page's meta tags.


def read_html(text: str) -> Source:
    """Convert a page without its menus, scripts and pictures. Links keep only their words."""
    require("files", "html_to_markdown")
    import html_to_markdown as converter

    options = converter.ConversionOptions(
        # Some sites wrap each whole page in a form.
        preprocessing=converter.PreprocessingOptions(remove_forms=False),
        exclude_selectors=_SURROUNDINGS,
        strip_tags=["a"],
        skip_images=True,
        inline_data_media="alt_text_only",
        hidden_content="reachable",
        compact_tables=True,
        sup_symbol="^",  # Else 10³ would become 103.
        highlight_style="none",
    )
    try:
        result = converter.convert(text, options)
    except Exception as error:  # Its errors have no base class of their own.
        raise ValueError(f"it cannot be read as HTML: {error}") from None
    markdown = _FRONT_MATTER.sub("", result.content or "").lstrip("\n")
    return Source(with_table_headers(markdown), true_title(result.metadata.document.title))
