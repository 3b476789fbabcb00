"""Modelled expert loads, and an independent measure of balance with a greedy plan to beat."""

import collections
import heapq
import io
import pickle
import random
import struct
import zipfile


def modelled_load(seed, layers=58, experts=256, sigma=0.8):
    """Log-normal. With `sigma` 1.05 the hottest of 256 experts has about 12 times the mean."""
    seeded = random.Random(seed)
    return [[1000 * seeded.lognormvariate(0, sigma) for _ in range(experts)] for _ in range(layers)]


def redrawn(load, seed, noise=0.12):
    seeded = random.Random(seed)
    return [[round(tokens * seeded.lognormvariate(0, noise)) for tokens in row] for row in load]


def rank_tokens(row, slots, ranks):
    copies, width = collections.Counter(slots), len(slots) // ranks
    shares = [row[expert] / copies[expert] for expert in slots]
    return [sum(shares[rank * width : (rank + 1) * width]) for rank in range(ranks)]


def layer_imbalance(row, slots, ranks):
    return max(rank_tokens(row, slots, ranks)) * ranks / sum(row)


def imbalance(load, placement, ranks):
    each = [layer_imbalance(row, slots, ranks) for row, slots in zip(load, placement) if any(row)]
    return sum(each) / len(each)


def greedy_plan(row, ranks, slot_count):
    """The method of EPLB's global policy: spare slots to the heaviest copies, then the heaviest
    copy to the lightest rank with room. It may put an expert on a rank twice."""
    copies = [1] * len(row)
    for _ in range(slot_count - len(row)):
        copies[max(range(len(row)), key=lambda expert: row[expert] / copies[expert])] += 1
    held = [[] for _ in range(ranks)]
    roomy = [(0, rank) for rank in range(ranks)]
    for expert in sorted(range(len(row)), key=lambda expert: -row[expert] / copies[expert]):
        for _ in range(copies[expert]):
            tokens, rank = heapq.heappop(roomy)
            held[rank].append(expert)
            if len(held[rank]) < slot_count // ranks:
                heapq.heappush(roomy, (tokens + row[expert] / copies[expert], rank))
    return [expert for experts in held for expert in experts]


def by_rank(slots, ranks):
    width = len(slots) // ranks
    return [slots[rank * width : (rank + 1) * width] for rank in range(ranks)]


def deployment(placement, ranks):
    """The form of vllm-ascend and MindIE."""
    layers = []
    for layer, slots in enumerate(placement):
        held = enumerate(by_rank(slots, ranks))
        devices = [{"device_id": rank, "device_expert": experts} for rank, experts in held]
        layers.append({"layer_id": layer, "device_count": ranks, "device_list": devices})
    return {"moe_layer_count": len(layers), "layer_list": layers}


def slots_of(document):
    return [
        [expert for device in layer["device_list"] for expert in device["device_expert"]]
        for layer in document["layer_list"]
    ]


STORAGES = {"i": "Int", "q": "Long", "f": "Float", "d": "Double", "e": "Half"}


def torch_file(values, shape, code="i", key=None, strides=None):
    """As torch.save writes a tensor, or with `key` the dict of SGLang's recorder."""

    def plain(value):
        return pickle.dumps(value, protocol=2)[2:-1]

    if strides is None:
        strides = [1]
        for size in reversed(shape[1:]):
            strides.insert(0, strides[0] * size)
    storage = b"(" + plain("storage") + f"ctorch\n{STORAGES[code]}Storage\n".encode()
    storage += plain("0") + plain("cuda:0") + plain(len(values)) + b"tQ"
    body = b"ctorch._utils\n_rebuild_tensor_v2\n(" + storage + plain(0) + plain(tuple(shape))
    body += plain(tuple(strides)) + plain(False) + b"ccollections\nOrderedDict\n)RtR"
    if key:
        rate = plain("average_utilization_rate_over_window") + plain(0.5)
        body = b"}(" + plain("rank") + plain(0) + plain(key) + body + rate + b"u"
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in (
            ("data.pkl", b"\x80\x02" + body + b"."),
            ("data/0", struct.pack(f"<{len(values)}{code}", *values)),
        ):
            archive.writestr(zipfile.ZipInfo("archive/" + name), content)
    return packed.getvalue()
