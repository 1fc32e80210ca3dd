"""Edits for measuring surgery, shared by a test and the benchmark."""

from explorer.roles.scan import CLASS_OF
from explorer.roles.task import Edit, swapped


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
