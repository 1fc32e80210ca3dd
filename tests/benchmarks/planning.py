"""Plans of real training steps: python -m tests.benchmarks.planning [SECTION...]

peaks: the predicted peak of five pretrained models beside the allocator's. resnet and gpt2: planned
steps beside an ordinary one, checkpoints on each block and torch.compile's memory budget, taking
turns. folding: the time to fold and unfold a large model in the window.
"""

import copy
import os
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

import torch
import transformers
from torch.nn.functional import cross_entropy

from explorer import api
from explorer.graphs.pebbling.memory import RUNNABLE, base_plan
from explorer.graphs.settings import TraceSettings
from explorer.graphs.training.measuring import checkpointing, peak_of
from explorer.graphs.training.passes import pass_of
from explorer.models.tracing import trace

CPU, STEPS = torch.device("cpu"), 15
MODELS = {
    "microsoft/resnet-50": {"batch": 6},
    "google/vit-base-patch16-224": {"batch": 2},
    "distilbert/distilbert-base-uncased": {"batch": 4},
    "distilbert/distilgpt2": {"batch": 4},
    "google-t5/t5-small": {"batch": 4},
}


def peaks():
    for name, sizes in MODELS.items():
        with pass_of(api.open_model(name), TraceSettings(backward=True, **sizes)) as work:
            started = time.process_time()
            dag = api.Dag(trace(work, runnable=True).nodes)
            traced = time.process_time() - started
            predicted = base_plan(dag, RUNNABLE).peak_memory
            measured = peak_of(lambda: work.forward().backward(), CPU)
        print(
            f"{name} {sizes}: {len(dag):,} nodes in {traced:.1f} s; "
            f"predicted {predicted / 1e6:,.0f} MB, "
            f"allocator {measured / 1e6:,.0f} MB, {predicted / measured - 1:+.1%}"
        )


def race(model, blocks, loss, *batch):
    def with_checkpoints():
        with checkpointing(model, blocks):
            loss(model, *batch).backward()

    def planned(memory):
        started = time.perf_counter(), time.process_time()
        step = api.plan_training(model, *batch, loss=loss, memory=memory)
        wall, busy = time.perf_counter() - started[0], time.process_time() - started[1]
        print(
            f"  planned for {memory} in {wall:.1f} s ({busy:.1f} s of CPU); "
            f"predicted {step.predicted_peak / 1e6:.0f} MB"
        )
        return lambda: step(*batch)

    def measured(step):
        model.zero_grad(), twin.zero_grad()
        return peak_of(step, CPU)

    twin = copy.deepcopy(model)
    compiled = torch.compile(lambda: loss(twin, *batch), backend="aot_eager", fullgraph=True)
    with torch._functorch.config.patch(activation_memory_budget=0.5):
        compiled().backward()
    steps = {
        "ordinary": lambda: loss(model, *batch).backward(),
        "checkpoints": with_checkpoints,
        "compile": lambda: compiled().backward(),
        "ours at 50%": planned("50%"),
    }
    for peer in ("checkpoints", "compile"):
        steps[f"ours at the peak of {peer}"] = planned(measured(steps[peer]))
    most, times = {name: measured(step) for name, step in steps.items()}, defaultdict(list)
    for _ in range(STEPS):
        for name, step in steps.items():
            model.zero_grad(), twin.zero_grad()
            started = time.process_time()
            step()
            times[name].append(time.process_time() - started)
    usual = statistics.median(times["ordinary"])
    for name, seconds in times.items():
        median = statistics.median(seconds)
        print(
            f"  {name}: {most[name] / 1e6:.0f} MB, {median:.3f} s of CPU, {median / usual - 1:+.0%}"
        )


def resnet():
    print("ResNet-50, 6 × 224²")
    model = transformers.AutoModelForImageClassification.from_pretrained("microsoft/resnet-50")
    blocks = [k for k, it in model.named_modules() if type(it).__name__ == "ResNetBottleNeckLayer"]
    batch = torch.randn(6, 3, 224, 224), torch.randint(1000, (6,))
    race(model.train(), blocks, lambda model, x, y: cross_entropy(model(x).logits, y), *batch)


def gpt2():
    print("GPT-2, 6 layers of width 128, 8 × 128 tokens")
    sizes = {"n_layer": 6, "n_embd": 128, "n_head": 4, "n_positions": 128, "vocab_size": 1000}
    config = transformers.GPT2Config(**sizes, use_cache=False, bos_token_id=0, eos_token_id=0)

    def loss(model, x, y):
        return cross_entropy(model(x).logits.flatten(0, 1), y.flatten())

    blocks = [f"transformer.h.{number}" for number in range(6)]
    race(transformers.GPT2LMHeadModel(config), blocks, loss, *torch.randint(1000, (2, 8, 128)))


def folding():
    from PySide6.QtCore import QEventLoop

    from explorer.core.folders import HOME_VARIABLE
    from explorer.graphs import outline
    from explorer.graphs.folding import with_folds
    from explorer.graphs.placing import laid_out
    from explorer.ui.shell.application import application
    from explorer.ui.shell.preferences import Preferences
    from explorer.ui.shell.window import MainWindow

    sizes = {"n_layer": 49, "n_embd": 16, "n_head": 2, "use_cache": False}
    model = transformers.GPT2Model(transformers.GPT2Config(**sizes))
    dag = api.trace(model, torch.zeros(2, 16, dtype=torch.long), backward=True)
    qt, drawing = application(), laid_out(api.Drawing(dag))
    window = MainWindow(Preferences(Path(os.environ[HOME_VARIABLE], "settings.ini")))
    window.show()
    graphs, stack = window.show_page("graphs"), max(dag.groups, key=lambda it: len(dag.groups[it]))
    for title, folded in (("one level", drawing.folded), ("every level", {stack})):
        graphs.open_content(with_folds(drawing, folded))
        while window.jobs.active:
            qt.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        times = []
        for _ in range(10):
            outline._outline_of.cache_clear()  # as at a group's first fold
            started = time.process_time()
            graphs.canvas.folds.toggle(stack)
            qt.processEvents()
            times.append(1000 * (time.process_time() - started))
        unfold, fold = (statistics.median(times[start::2]) for start in (0, 1))
        print(
            f"{len(dag):,} nodes, {title}: unfolding {unfold:.0f} ms, folding {fold:.0f} ms of CPU"
        )
    window.shut_down()


if __name__ == "__main__":
    sections = {each.__name__: each for each in (peaks, resnet, gpt2, folding)}
    for argument in sys.argv[1:] or sections:
        sections[argument]()
