"""One rank's training or decoding loop, expert-parallel or as a stage of a pipeline."""

import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch.utils.data import DataLoader, Dataset

import model

MICROBATCHES = 3
CACHED_TOKENS = 8
MOST_SEQUENCES = 1024


class Batches(Dataset):
    def __init__(self, job):
        self.job = job

    def __len__(self):
        return 10**6

    def __getitem__(self, index):
        self.job.call_back("read")
        return torch.randint(self.job.config.vocabulary, self.job.batch_shape())


class Job:
    """`callbacks[place]` runs once a step. `split` layers belong to the first stage."""

    def __init__(self, scenario, device):
        self.scenario, self.device, self.rank = scenario, device, dist.get_rank()
        hidden = 1024 if device.type == "cuda" else 128
        self.config = model.Config(
            hidden=hidden,
            width=scenario.width * hidden // scenario.top_k,
            experts=2 if scenario.pipeline else 2 + 2 * scenario.top_k,
            top_k=scenario.top_k,
            expert_parallel=not scenario.pipeline,
            overlapped=scenario.overlapped,
            annotations=scenario.annotations,
        )
        torch.manual_seed(scenario.seed)
        self.model = model.Transformer(self.config, scenario.layers).to(device)
        torch.manual_seed(scenario.seed + 1 + self.rank)
        self.callbacks, self.due = {}, set()
        self.token_factor, self.split = 1, scenario.layers // 2
        self.batches = iter(DataLoader(Batches(self), batch_size=None))
        self.optimizer = torch.optim.SGD(self.model.parameters(), lr=1e-5, foreach=True)
        named = self.model.named_parameters()
        self.dense = [value for name, value in named if ".experts." not in name]
        cache = (2, MOST_SEQUENCES, self.config.heads, CACHED_TOKENS, hidden // self.config.heads)
        cache = None if scenario.training else torch.ones(cache, device=device)
        for block in self.model.blocks:
            block.moe.register_forward_pre_hook(lambda *_: self.call_back("layer"))
            block.attention.cache = cache

    def call_back(self, place):
        if place in self.due:
            self.due.remove(place)
            self.callbacks[place]()

    def batch_shape(self):
        if self.scenario.training:
            sequences, length = (MICROBATCHES, 48) if self.scenario.pipeline else (1, 256)
            return sequences, round(length * self.token_factor)
        return round((288 if self.scenario.pipeline else 256) * self.token_factor), 1

    def next_batch(self):
        return next(self.batches).to(self.device)

    def loss(self, x, tokens):
        return F.cross_entropy(self.model.head(x).flatten(0, 1), tokens.flatten())

    def update(self):
        with self.config.region("optimizer"):
            self.optimizer.step()
            self.optimizer.zero_grad()

    def average_gradients(self):
        gradients = [value.grad for value in self.dense]
        flat = torch.cat([gradient.flatten() for gradient in gradients])
        work = dist.all_reduce(flat, async_op=self.scenario.overlapped)
        experts = [value.grad for value in self.model.blocks[0].moe.experts.parameters()]
        torch.nn.utils.get_total_norm(experts)
        if work:
            work.wait()
        for gradient, part in zip(gradients, flat.split([each.numel() for each in gradients])):
            gradient.copy_(part.view_as(gradient))

    def train(self):
        tokens = self.next_batch()
        with self.config.region("forward"):
            loss = self.loss(self.model(self.model.embedding(tokens)), tokens)
        with self.config.region("backward"):
            loss.backward()
        self.average_gradients()
        self.update()

    @torch.no_grad()
    def decode(self):
        x = self.model(self.model.embedding(self.next_batch()))
        with self.config.region("sample"):
            return self.model.head(x).argmax(-1).tolist()

    def send(self, tensor, pending):
        if self.scenario.overlapped:
            pending.append(dist.isend(tensor, 1 - self.rank))
        else:
            dist.send(tensor, 1 - self.rank)

    def receive(self, *shape, dtype=torch.float32):
        tensor = torch.empty(shape, dtype=dtype, device=self.device)
        dist.recv(tensor, 1 - self.rank)
        return tensor

    def first_stage(self, pending):
        outputs = []
        for tokens in self.next_batch().chunk(MICROBATCHES):
            with self.config.region("forward"):
                outputs.append(self.model(self.model.embedding(tokens), slice(self.split)))
            self.send(outputs[-1].detach(), pending)
        if not self.scenario.training:
            self.receive(*self.batch_shape(), dtype=torch.int64)
            return
        for output in outputs:
            gradient = self.receive(*output.shape)
            with self.config.region("backward"):
                output.backward(gradient)

    def last_stage(self, pending):
        sequences, length = self.batch_shape()
        inputs, outputs = [], []
        for _ in range(MICROBATCHES):
            inputs.append(self.receive(sequences // MICROBATCHES, length, self.config.hidden))
            with self.config.region("forward"):
                x = inputs[-1].requires_grad_(self.scenario.training)
                outputs.append(self.model.head(self.model(x, slice(self.split, None))))
        if not self.scenario.training:
            self.send(torch.cat(outputs).argmax(-1), pending)
            return
        for x, logits in zip(inputs, outputs):
            with self.config.region("backward"):
                logits.logsumexp(-1).mean().backward()
            self.send(x.grad, pending)

    def run_stage(self):
        pending = []
        with torch.set_grad_enabled(self.scenario.training):
            (self.last_stage if self.rank else self.first_stage)(pending)
        for work in pending:
            work.wait()
        if self.scenario.training:
            self.update()

    def step(self):
        self.due = set(self.callbacks)
        self.call_back("before")
        if self.scenario.pipeline:
            self.run_stage()
        elif self.scenario.training:
            self.train()
        else:
            self.decode()
        self.call_back("after")
