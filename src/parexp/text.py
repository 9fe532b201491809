"""Turning a user's file into text."""

import re

from bs4.dammit import UnicodeDammit


def decode(data: bytes) -> str:
    """The text of a file with a byte-order mark, or else in UTF-8 or Windows-1252."""
    encodings = ["utf-8", "windows-1252"]
    return (data and UnicodeDammit(data, user_encodings=encodings).unicode_markup) or ""


def printable(text: object) -> str:
    """Text without control characters, which a terminal would obey."""
    text = str(text)
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def slug(text: str) -> str:
    """Text as part of a file name."""
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:100]
