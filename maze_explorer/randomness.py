"""Independent random streams from one seed."""

import hashlib

MAX_SEED = 2**53 - 1
"""The largest integer that JSON readers and browsers keep exact."""


def derive_seed(seed: int, purpose: str, *index: int) -> int:
    """Hash (seed, purpose, index) to a new seed. `seed + index` would make neighbouring seeds overlap."""
    key = "/".join([str(seed), purpose, *map(str, index)])
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:8], "big") & MAX_SEED
