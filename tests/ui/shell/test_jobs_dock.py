from types import SimpleNamespace

from explorer.core.jobs import Progress
from explorer.core.runner import Lane
from explorer.ui.shell.jobs_dock import describe
from explorer.ui.widgets.jobs import Ticket


def test_a_resumed_run_takes_its_pace_from_its_new_steps_alone():
    ticket = Ticket("VAE", Lane.TRAINING, SimpleNamespace(paused=False), *[print] * 4)
    ticket.note(Progress("VAE", 0.0), 0)
    ticket.note(Progress(step=50, curves={"loss": 1}), 1)
    ticket.note(Progress("VAE: step 50", 0.5), 1)
    ticket.note(Progress("VAE: step 60", 0.6), 11)
    assert describe(ticket) == "60% · 40 s left · step 60"
