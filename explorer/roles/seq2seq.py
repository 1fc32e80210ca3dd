"""The target network: a GRU encoder and a GRU decoder, joined by one vector and no attention."""

from collections.abc import Mapping, Sequence
from functools import partial

import torch
from torch import Tensor, nn

from explorer.core.jobs import Job, Progress
from explorer.roles.models import Network, NetworkRecord
from explorer.roles.scores import accuracy
from explorer.roles.settings import NetworkSettings
from explorer.roles.task import Task, Tokens, vocabulary
from explorer.roles.vocabulary import Vectors, numbered
from explorer.training.batches import by_similar_length
from explorer.training.loop import Batch, Plan, train
from explorer.training.weights import weights_of


class Seq2Seq(nn.Module):
    """In the output, id 0 both starts and ends a sequence."""

    def __init__(
        self, words: Tokens, actions: Tokens, longest: int, settings: NetworkSettings
    ) -> None:
        super().__init__()
        self.words, self.actions, self.longest = words, actions, longest
        narrow, wide = settings.embedding_size, settings.hidden_size
        self.word_vectors = nn.Embedding(len(words) + 1, narrow)
        self.encoder = nn.GRU(narrow, wide)
        self.action_vectors = nn.Embedding(len(actions) + 1, narrow)
        self.decoder = nn.GRU(narrow, wide)
        self.read_out = nn.Linear(wide, len(actions) + 1)

    def read(self, ids: Tensor, lengths: Tensor) -> Tensor:
        states: Tensor = self.encoder(self.word_vectors(ids.T))[0]  # (T, B, hidden)
        return states[lengths - 1, torch.arange(len(ids), device=ids.device)]

    def write(self, state: Tensor, previous: Tensor) -> tuple[Tensor, Tensor]:
        """Logits (T, B, actions) for what follows `previous` (T, B), and the last state."""
        states, last = self.decoder(self.action_vectors(previous), state[None])
        return self.read_out(states), last[0]

    @torch.no_grad()
    def encode(self, sequences: Sequence[Tokens]) -> Vectors:
        device = self.read_out.weight.device
        ids, lengths = (torch.tensor(a, device=device) for a in numbered(sequences, self.words))
        return self.read(ids, lengths).cpu().numpy()

    @torch.no_grad()
    def decode(self, encodings: Vectors) -> list[Tokens]:
        """Greedily. An output that does not end is cut off beyond the task's longest."""
        state = torch.tensor(encodings, dtype=torch.float32, device=self.read_out.weight.device)
        written = state.new_zeros((len(state), self.longest + 2), dtype=torch.int64)
        going = torch.arange(len(state), device=state.device)
        for step in range(self.longest + 1):
            logits, state = self.write(state, written[going, step][None])
            written[going, step + 1] = chosen = logits[0].argmax(1)
            going, state = going[chosen > 0], state[chosen > 0]
            if not len(going):
                break
        return [tuple(self.actions[i - 1] for i in row if i) for row in written.tolist()]


def train_network(name: str, task: Task, settings: NetworkSettings) -> Job[Network]:
    split = task.split(settings.split_seed)
    actions = vocabulary(task.outputs.values())
    longest = max(map(len, task.outputs.values()))
    yield Progress()
    epoch = task.epoch(split.train)
    inputs, input_lengths = numbered(epoch, task.words)
    outputs, output_lengths = numbered([task.outputs[each] for each in epoch], actions)

    def loss(model: Seq2Seq, batch: Batch) -> tuple[Tensor, Mapping[str, Tensor]]:
        ids = batch.data["inputs"][:, : input_lengths[batch.rows].max()]
        encodings = model.read(ids, batch.data["lengths"])
        encodings = encodings + settings.noise * torch.randn_like(encodings)
        wanted = batch.data["outputs"][:, : output_lengths[batch.rows].max()]
        wanted = nn.functional.pad(wanted, (1, 1)).T  # (start + T + end, B)
        logits, _ = model.write(encodings, wanted[:-1])
        counts = wanted[:-1] > 0  # nothing after the end does
        counts[0] = True
        errors = nn.functional.cross_entropy(
            logits.flatten(0, 1), wanted[1:].flatten(), reduction="none"
        )
        mean = (errors * counts.flatten()).sum() / counts.sum()
        return mean, {"Loss": mean}

    def validate(model: Seq2Seq) -> Job[Mapping[str, float]]:
        return {"Validation accuracy": (yield from accuracy(model, task, split.validation))}

    plan = Plan(
        "Training the network",
        partial(Seq2Seq, task.words, actions, longest, settings),
        {"inputs": inputs, "lengths": input_lengths, "outputs": outputs},
        by_similar_length(output_lengths, blur=0.25),
        loss,
        validate,
        weight_decay=0.01,
    )
    model, curves = yield from train(plan, settings)
    yield Progress("Testing the network")
    record = NetworkRecord(
        task=name,
        settings=settings,
        words=task.words,
        actions=actions,
        longest=longest,
        accuracy=(yield from accuracy(model, task, split.test)),
        curves=curves,
    )
    return Network(record, weights_of(model))
