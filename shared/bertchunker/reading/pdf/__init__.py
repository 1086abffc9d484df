"""PDF files as Markdown. PDFium parses them, and the modules here rebuild their structure."""
