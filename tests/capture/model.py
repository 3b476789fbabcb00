"""A small Mixture-of-Experts transformer whose experts may be spread over the ranks."""

import contextlib
import dataclasses

import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import nn


@dataclasses.dataclass
class Config:
    hidden: int
    width: int
    experts: int
    top_k: int
    expert_parallel: bool
    overlapped: bool
    annotations: bool
    heads: int = 4
    vocabulary: int = 128

    def region(self, name):
        if self.annotations:
            return torch.profiler.record_function(name)
        return contextlib.nullcontext()


class AllToAll(torch.autograd.Function):
    """With a list for `pending`, it returns at once and leaves its handle there."""

    @staticmethod
    def forward(ctx, rows, sent, received, pending):
        ctx.splits = sent, received
        result = rows.new_empty(sum(received), rows.shape[1])
        is_async = pending is not None
        work = dist.all_to_all_single(result, rows.contiguous(), received, sent, async_op=is_async)
        if is_async:
            pending.append(work)
        return result

    @staticmethod
    def backward(ctx, gradient):
        sent, received = ctx.splits
        return AllToAll.apply(gradient, received, sent, None), None, None, None


class Attention(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.heads = config.heads
        self.qkv = nn.Linear(config.hidden, 3 * config.hidden, bias=False)
        self.out = nn.Linear(config.hidden, config.hidden, bias=False)
        self.cache = None

    def forward(self, x):
        batch, length, hidden = x.shape
        q, k, v = self.qkv(x).view(batch, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        if self.cache is not None:
            keys, values = self.cache[:, :batch]
            keys[:, :, -1:], values[:, :, -1:] = k, v
            k, v = keys, values
        y = F.scaled_dot_product_attention(q, k, v, is_causal=self.cache is None)
        return self.out(y.transpose(1, 2).reshape(batch, length, hidden))


class FeedForward(nn.Module):
    def __init__(self, hidden, width):
        super().__init__()
        self.up = nn.Parameter(torch.randn(hidden, width) / hidden**0.5)
        self.down = nn.Parameter(torch.randn(width, hidden) / width**0.5)

    def forward(self, x):
        return F.silu(x @ self.up) @ self.down


class Router(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.top_k = config.top_k
        self.gate = nn.Linear(config.hidden, config.experts, bias=False)
        self.register_buffer("bias", torch.zeros(config.experts))

    def forward(self, x):
        logits = self.gate(x)
        with torch.no_grad():
            # Standardized and jittered scores keep an untrained router's loads even.
            scores = (logits - logits.mean(0)) / logits.std(0) + torch.randn_like(logits)
            chosen = (scores * 0.5**0.5 + self.bias).topk(self.top_k).indices
        return logits.softmax(-1).gather(1, chosen), chosen


class MoE(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.config = config
        self.ranks = dist.get_world_size() if config.expert_parallel else 1
        self.router = Router(config)
        self.shared = FeedForward(config.hidden, config.hidden)
        self.experts = nn.ModuleList(
            FeedForward(config.hidden, config.width) for _ in range(config.experts // self.ranks)
        )

    def run_experts(self, rows, counts):
        """`counts[source][expert]` rows lie one after the other."""
        local = len(self.experts)
        parts = list(rows.split([count for source in counts for count in source]))
        for index, expert in enumerate(self.experts):
            result = expert(torch.cat(parts[index::local]))
            parts[index::local] = result.split([source[index] for source in counts])
        return torch.cat(parts)

    def run_across_ranks(self, x, rows, counts):
        region, pending = self.config.region, [] if self.config.overlapped else None
        with region("dispatch"):
            incoming = torch.empty_like(counts)
            dist.all_to_all_single(incoming, counts)
            incoming = incoming.view(self.ranks, -1).tolist()
            sent = counts.view(self.ranks, -1).sum(1).tolist()
            received = [sum(source) for source in incoming]
            rows = AllToAll.apply(rows, sent, received, pending)
        with region("shared_mlp"):
            shared = self.shared(x)
        if pending:
            pending.pop().wait()
        with region("experts"):
            rows = self.run_experts(rows, incoming)
        with region("combine"):
            return AllToAll.apply(rows, received, sent, None), shared

    def forward(self, x):
        shape, x = x.shape, x.flatten(0, 1)
        with self.config.region("router"):
            weights, chosen = self.router(x)
            order = chosen.flatten().argsort()
            counts = chosen.flatten().bincount(minlength=self.config.experts)
            tokens = order // self.config.top_k
            rows = x.index_select(0, tokens)
        if self.ranks > 1:
            rows, shared = self.run_across_ranks(x, rows, counts)
        else:
            with self.config.region("experts"):
                rows, shared = self.run_experts(rows, [counts.tolist()]), self.shared(x)
        return shared.index_add(0, tokens, rows * weights.view(-1, 1)[order]).view(shape)


class Block(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.config = config
        self.attention, self.moe = Attention(config), MoE(config)

    def forward(self, x):
        with self.config.region("attention"):
            x = x + self.attention(F.layer_norm(x, x.shape[-1:]))
        return x + self.moe(F.layer_norm(x, x.shape[-1:]))


class Transformer(nn.Module):
    def __init__(self, config, layers):
        super().__init__()
        self.embedding = nn.Embedding(config.vocabulary, config.hidden)
        self.blocks = nn.ModuleList(Block(config) for _ in range(layers))
        self.head = nn.Linear(config.hidden, config.vocabulary, bias=False)

    def forward(self, x, layers=slice(None)):
        for block in list(self.blocks)[layers]:
            x = block(x)
        return x
