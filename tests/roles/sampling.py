"""Edits and encodings of known structure, shared by the tests and the benchmark."""

import numpy as np

from explorer.roles.task import Edit, swapped
from explorer.roles.tasks.scan import CLASS_OF


def one_word_edits(network, random):
    """For each test command, one word swapped for another of its class, chosen at random."""
    edits = []
    for command in network.split.test:
        choices = {}
        for position, word in enumerate(command):
            swaps = network.task.swaps(command, position)
            if alike := [other for other in swaps if CLASS_OF[other] == CLASS_OF[word]]:
                choices[position] = alike
        position = random.choice(list(choices))
        edits.append(Edit(command, swapped(command, position, random.choice(choices[position]))))
    return edits


class Planted:
    """An exact tensor product encoder, whose roles count from the right, and its decoder."""

    def __init__(self, words=6, longest=4, width=32, scale=1.0):
        self.random = np.random.default_rng(0)
        self.table = scale * self.random.standard_normal((words, longest, width), np.float32)

    def sequences(self, count, weights=None):
        words, longest, _ = self.table.shape
        rows = self.random.choice(words, (count, longest), p=weights).tolist()
        lengths = self.random.integers(max(1, longest // 2), longest + 1, count)
        return [" ".join(f"w{i}" for i in row[:n]) for row, n in zip(rows, lengths, strict=True)]

    def encode(self, texts):
        vectors = np.empty((len(texts), self.table.shape[2]), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            ids = [int(word[1:]) for word in reversed(text.split())]
            vector[:] = self.table[ids, range(len(ids))].sum(0)
        return vectors

    def decode(self, vectors):
        words, longest, width = self.table.shape
        amounts = vectors @ np.linalg.pinv(self.table.reshape(-1, width))
        return [
            " ".join(f"w{it.argmax()}" for it in each.T[::-1] if it.max() > 0.5)
            for each in amounts.reshape(-1, words, longest)
        ]
