"""Names for content. The journal stores both lengths, so neither may change."""

from collections.abc import Iterable

EVIDENCE_DIGITS = 20
TURN_DIGITS = 32


def digest_of(content: bytes, digits: int = EVIDENCE_DIGITS) -> str:
    from hashlib import sha256

    return sha256(content).hexdigest()[:digits]


def combined(parts: Iterable[str]) -> str:
    return digest_of("\0".join(parts).encode(errors="surrogateescape"))
