"""SubRip and WebVTT subtitles as the speech that they hold."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from bertchunker.reading.wrapping import ends_sentence
from bertchunker.reading.writing import plain
from bertchunker.records import Source

_TIME = r"((?:\d+:)?\d\d?:\d\d?(?:[.,]\d+)?)"
_TIMING = r"[ \t]*[\d:.,]+[ \t]*-->"
# A cue's text may have empty lines. It ends at the next cue, its number or name, or at a comment.
_BETWEEN_CUES = rf"(?<=\n\n)(?:\d+\s*\n{_TIMING}|.*\n{_TIMING}|(?:NOTE|STYLE|REGION)(?!\S))"
_CUE = re.compile(
    rf"^[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}.*"
    rf"((?:\n++(?!(?:\d+[ \t]*\n)?{_TIMING}|{_BETWEEN_CUES}).+)*)",
    re.MULTILINE,
)
_VOICE = re.compile(r"<v(?:\.[^\s>]*)? ([^<>]*)>")
_TAG = re.compile(
    r"(?i)</?(?:[biuc]|ruby|rt|v|lang|font)(?:\.[\w.-]+)?>|<(?:v|lang|font)\b[^<>]*>|<\d[\d:.]+>"
    r"|\{\\[^{}]*\}"
)
_TURN = re.compile(r"(?:[-–]|>>) ?(?![\d.$€£])")
_PAUSE = 2.0  # seconds


class _Line(NamedTuple):
    text: str
    start: float
    opens_paragraph: bool


def read_subtitles(text: str) -> Source:
    """Join the cues into paragraphs. A new speaker or a pause after a sentence starts one."""
    if not _CUE.search(text) and text.strip() and not text.startswith("WEBVTT"):
        raise ValueError("it has no cues with times, as subtitles do; --raw reads it as text")
    pieces: list[str] = []
    times, length = [], 0
    for line in _lines(text):
        opens = line.opens_paragraph or not pieces
        gap = ("\n\n" if opens else " ") if pieces else ""
        pieces.append(gap + (plain(line.text) if opens else line.text))
        times.append((length + len(gap), line.start))
        length += len(pieces[-1])
    return Source("".join(pieces), times=tuple(times))


def _lines(text: str) -> Iterator[_Line]:
    speaker, last, last_end = "", "", 0.0
    for cue in _CUE.finditer(text):
        start, end = _seconds(cue[1]), _seconds(cue[2])
        lines = re.split("\n+", cue[3])
        for number, marked in enumerate(lines):
            spoken = " ".join(html.unescape(_TAG.sub("", marked)).split())
            # Rolling captions show the last line again, above the new one or for an instant.
            is_shown_again = spoken == last and (number < len(lines) - 1 or end - start < 0.1)
            voice, turn = _VOICE.search(marked), _TURN.match(spoken)
            is_new = bool(voice and voice[1] != speaker)
            if not spoken or (is_shown_again and number == 1 and not (is_new or turn)):
                continue
            speaker = voice[1] if voice else speaker
            pause = start - last_end
            has_paused = pause >= (_PAUSE if ends_sentence(last) else 3 * _PAUSE)
            said = f"{html.unescape(speaker)}: " * is_new + spoken[turn.end() if turn else 0 :]
            yield _Line(said, start, is_new or bool(turn) or has_paused)
            last, last_end = spoken, end


def _seconds(time: str) -> float:
    parts = reversed(time.replace(",", ".").split(":"))
    return round(sum(float(part) * 60.0**power for power, part in enumerate(parts)), 3)
