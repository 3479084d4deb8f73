"""Text files and workbooks: from bytes to lines, and from lines to cells."""
