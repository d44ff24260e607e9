"""Bearer secrets: shown once, and kept only as a digest."""

import hashlib
import secrets


def mint(prefix: str = "") -> str:
    return prefix + secrets.token_hex(24)


def digest(token: str) -> bytes:
    # 192 random bits need neither a salt nor a slow hash.
    return hashlib.sha256(token.encode(errors="replace")).digest()
