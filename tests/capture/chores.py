"""What a job does on the host beside its model. Each takes time in proportion to `amount`."""

import hashlib
import io
import json
import random
import re
import time
import zlib

import torch

NUMBERS = random.Random(0).choices(range(10**6), k=20_000)
TEXT = " ".join(map(str, NUMBERS[:4000]))
WEIGHTS = torch.randn(4_000_000)


def save_checkpoint(amount):
    buffer = io.BytesIO()
    torch.save({"weights": WEIGHTS[: 4000 * amount].clone()}, buffer)
    return zlib.compress(buffer.getvalue())


def write_metrics(amount):
    return json.dumps([{"loss": index / 7, "step": index} for index in range(300 * amount)])


def upload_samples(amount):
    time.sleep(amount / 2000)


def verify_shards(amount):
    return hashlib.pbkdf2_hmac("sha256", TEXT.encode(), b"shard", 1000 * amount)


def count_prefixes(amount):
    shared = 0
    for first in NUMBERS[: 4 * amount]:
        for second in NUMBERS[:1000]:
            shared += first >> 12 == second >> 12
    return shared


def plan_capacity(amount):
    loads = [0] * 64
    for index in range(3000 * amount):
        loads[index * 31 % 64] += 1
    return loads


def match_stop_words(amount):
    return [re.search(r"(\d+) \1 \1", TEXT[:2000]) for _ in range(amount)]


def sort_requests(amount):
    return [sorted(NUMBERS[:4000])[0] for _ in range(amount)]


def poll_scheduler(amount):
    for _ in range(4):
        time.sleep(amount / 8000)


def read_from_storage(amount):
    time.sleep(amount / 2000)


def augment_text(amount):
    return [TEXT.replace("1", "one").title()[0] for _ in range(amount)]
