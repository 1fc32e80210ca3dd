"""Every trainer and model job on a card: python -m tests.benchmarks gpu, or gpu.DEVICE

It needs no Qt and no download. Each trainer runs beside the plain eager loop of `training.py` on
the same device. The loss of its model on one batch is checked against that of one trained on the
CPU; their noise differs, so they need only agree within a tenth. The model jobs are those of
`examine`, on small random models. Each is timed beside a plain eager loop over the forward passes
that it made, which is a floor, and beside the CPU, whose chart must agree.
"""

import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from explorer import api
from explorer.core.jobs import finish
from explorer.examine.questions import QUESTIONS
from explorer.training.device import choose_device, label_of
from explorer.training.loop import Batch, train
from tests.benchmarks.training import plain
from tests.examine.small import reader
from tests.models import tiny
from tests.training.trainers import JOBS, plan_of

STEPS = 50


def timed(work, device):
    started = time.perf_counter()
    answer = work()
    if device != "cpu":
        torch.accelerator.synchronize()
    return time.perf_counter() - started, answer


def loss_of(plan, model, size):
    rows = plan.deal(size, np.random.default_rng(1))[0]
    batch = Batch({name: torch.tensor(array[rows]) for name, array in plan.data.items()}, rows, 1)
    torch.manual_seed(0)
    return plan.loss(model.train(), batch)[0].item()


def trainer(name, device):
    plan, settings = plan_of(name)
    plan, here = replace(plan, validate=None, steps=STEPS), settings.but({"device": device})
    plain(replace(plan, steps=3), here, None, device)  # the first steps prepare the kernels
    eager, _ = timed(partial(plain, plan, here, None, device), device)
    ours, (model, _) = timed(lambda: finish(train(plan, here)), device)
    on_cpu, _ = finish(train(plan, settings.but({"device": "cpu"})))
    found, wanted = (loss_of(plan, it, settings.batch_size) for it in (model, on_cpu))
    ms = 1000 / STEPS
    print(f"{name:28}{ours * ms:8.1f} ms{eager * ms:8.1f} ms{eager / ours:6.2f}×", end="")
    return agrees(abs(found - wanted) <= 0.1 * abs(wanted))


def model_job(question, build, device):
    def note(module, args, kwargs):
        given = [it for it in (*args, *kwargs.values()) if torch.is_tensor(it)]
        if all(type(it) is torch.Tensor and not it.is_meta for it in given):  # and not traced
            calls.append((args, kwargs))

    def chart(where):
        module, *tokenizer = build()
        hook = module.to(where).register_forward_pre_hook(note, with_kwargs=True)
        job = question.answer(api.open_model(module, *tokenizer), **question.settings)
        seconds, (_, found, _) = timed(partial(finish, job), where)
        hook.remove()
        return seconds, np.array([max(it.y, default=0) for it in found.series]), module

    @torch.no_grad()
    def plain_passes():
        for args, kwargs in calls:
            module(*args, **kwargs)

    calls = []
    on_cpu, wanted, _ = chart("cpu")  # which also imports what the job needs
    calls.clear()
    ours, found, module = chart(device)
    eager, _ = timed(plain_passes, device)
    name = f"{question.workspace}: {question.page}"
    print(f"{name:28}{ours:9.2f} s{eager:9.2f} s{on_cpu:9.2f} s", end="")
    return agrees(np.allclose(found, wanted, rtol=0.1, atol=0.1))


def agrees(it_does):
    print("  agrees" if it_does else "  DIFFERS FROM THE CPU", flush=True)
    return it_does


if __name__ == "__main__":
    chosen = str(choose_device(sys.argv[1] if sys.argv[1:] else "auto"))
    print(f"On {label_of(chosen, 'auto')}\n{'A step':28}{'ours':>11}{'eager':>11}")
    results = [trainer(name, chosen) for name in JOBS]
    print(f"{'A model job':28}{'ours':>11}{'eager':>11}{'CPU':>11}")
    for each in QUESTIONS:
        build = (lambda: [tiny.build("vit")]) if "images" in each.needs else reader
        results.append(model_job(each, build, chosen))
    sys.exit(not all(results))
