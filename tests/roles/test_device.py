import pytest
import torch

from explorer.core.jobs import finish
from explorer.roles import jobs
from explorer.roles.document import shipped_pair
from explorer.roles.settings import NetworkSettings, RoleSettings
from explorer.roles.tasks.pairs import TaskChoice
from explorer.training import loop


@pytest.mark.parametrize(
    "start",
    [
        lambda: jobs.train_network(TaskChoice(), NetworkSettings(batch_size=16_000)),
        lambda: jobs.learn_roles(shipped_pair().network, RoleSettings(batch_size=16_000)),
    ],
    ids=["network", "roles"],
)
def test_steps_stay_on_the_device(monkeypatch, start):
    """The meta device holds no data, so the first wait for it fails. That must be the curves'."""
    monkeypatch.setattr(loop, "choose_device", lambda wanted: torch.device("meta"))
    with pytest.raises(NotImplementedError, match="meta tensor") as failure:
        finish(start())
    assert "unread" in str(failure.traceback[-1].statement)
