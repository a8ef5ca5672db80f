"""Writes filters.jsonl: what numcodecs makes of each filter, for every pair of NumPy types.

Each case is [id, configuration, type, values, encoded, codes, decoded], with the last four as
little-endian bytes in hexadecimal. Only values whose conversion NumPy defines are included.
"""

import json
import pathlib
import warnings

import numcodecs
import numpy as np

warnings.simplefilter("ignore")
TYPES = "i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split()
FLOATS = TYPES[8:]
random = np.random.default_rng(1)
cases = []


def noise(dtype, count=4):
    """Any finite values."""
    values = random.integers(0, 256, 64 * int(dtype[1]), dtype="u1").view(dtype)
    return values[np.isfinite(values)][:count]


def small(dtype):
    """Rising values whose sum any type holds."""
    return np.sort(random.random(5) * 25).astype(dtype)


def join(dtype, *parts):
    return np.concatenate([np.array(part, dtype) for part in parts])


def add(codec, dtype, values, codes):
    configuration = codec.get_config()
    arrays = [values, codec.encode(values), codes, codec.decode(codes)]
    cases.append([codec.codec_id, configuration, dtype, *(x.tobytes().hex() for x in arrays)])


for dtype in TYPES:
    for stored in TYPES:
        odd = [np.nan, -np.inf, -0.0] if dtype in FLOATS and stored in FLOATS else []
        truncates = stored in FLOATS and dtype not in FLOATS
        codes = small(stored) if truncates else join(stored, noise(stored), odd)
        add(numcodecs.AsType(stored, dtype), dtype, join(dtype, small(dtype), odd), codes)

        sums_floats = np.result_type(dtype, stored).kind == "f"
        values = small(dtype)
        if not sums_floats and dtype[1] <= stored[1]:
            values = join(dtype, [5], noise(dtype))
        elif not sums_floats and stored[0] == "i":
            values = values[::-1].copy()
        codes = join(stored, small(stored), odd[:1]) if sums_floats else noise(stored)
        add(numcodecs.Delta(dtype, stored), dtype, values, codes)

for dtype in FLOATS:
    odd = [np.nan, np.inf, -0.0, -1e-7, 2.5, np.finfo(dtype).smallest_subnormal * 11]
    for stored in FLOATS:
        for digits in [-1, 0, 1, 1.5, 3]:
            values = join(dtype, small(dtype), odd)
            add(numcodecs.Quantize(digits, dtype, stored), dtype, values, noise(stored))
    for keepbits in [0, 1, 4, 9, np.finfo(dtype).nmant]:
        # With no bits kept, numcodecs turns NaN into -0.
        values = join(dtype, -small(dtype), [1.5, 3, 1.25, 1.75], odd[keepbits == 0 :])
        add(numcodecs.BitRound(int(keepbits)), dtype, values, noise(dtype))

lines = "".join(json.dumps(case, separators=(",", ":")) + "\n" for case in cases)
pathlib.Path(__file__).with_suffix(".jsonl").write_text(lines)
