"""Turning a user's file into text."""

from bs4.dammit import UnicodeDammit


def decode(data: bytes) -> str:
    """The text of a file with a byte-order mark, or else in UTF-8 or Windows-1252."""
    encodings = ["utf-8", "windows-1252"]
    return (data and UnicodeDammit(data, user_encodings=encodings).unicode_markup) or ""
