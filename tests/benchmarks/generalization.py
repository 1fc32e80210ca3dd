"""The Generalization workspace's targets, measured.

Run as `python -m tests.benchmarks.generalization [SECTION ...]`. The sections are vae, language,
memory, metrics and probe. Memory writes 0.8 GB to a temporary folder. These run only when named:

- findings: what the shipped sweep says of the paper's first two findings;
- longer: the language at 16,000 and 32,000 steps, over three seeds;
- third_finding: languages against VAEs, on a random split and on a withheld region.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from explorer import api
from explorer.core.folders import HOME_VARIABLE
from explorer.core.jobs import finish
from explorer.generalization import sweep_scores as plots
from explorer.generalization.data import sprites
from explorer.generalization.data.dataset import full_grid
from explorer.generalization.data.source import Source
from explorer.generalization.evaluation import disentanglement
from explorer.generalization.probe.jobs import _fetcher, probe_model
from explorer.generalization.probe.statements import verdict
from explorer.generalization.runs import Recipe
from explorer.generalization.study import shipped
from explorer.generalization.sweep import SweepSettings, recipes, sweep
from explorer.models.image_codes import image_codes


def command(title, *arguments):
    """The whole of `generalize run`, from the start of its process."""
    start = time.perf_counter()
    words = [sys.executable, "-m", "explorer", "generalize", "run", *map(str, arguments), "--json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as child:
        output = child.stdout.read()
        used = os.wait4(child.pid, 0)[2]
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    print(
        f"{title}: {time.perf_counter() - start:.0f} s and {peak:.2f} GB "
        f"(CPU {used.ru_utime + used.ru_stime:.0f} s, load {os.getloadavg()[0]:.1f})"
    )
    return json.loads(output)


def print_read_outs(record):
    for tap in ("pre", "latent", "post", "untrained_post", "pixels"):
        accuracy, r2 = (record[f"{tap}_linear_500_{measure}"] for measure in ("accuracy", "r2"))
        print(f"  {tap:15} shape accuracy {accuracy:.3f}, mean R² {r2:.3f}")
    print(f"  reconstructions overlap at IoU {record['overlap']:.3f}", flush=True)


def vae():
    print_read_outs(command("Quick VAE (targets 120 s; 0.78 and 0.80 at post)"))


def language():
    print_read_outs(command("Quick language (targets 240 s, IoU 0.75)", "--model", "language"))


def memory():
    """Our own sprites in the layout and at the size of dSprites: 3 GB unpacked."""
    classes, drawn = full_grid((1, 3, 6, 40, 32, 32)), sprites.true_size()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "full.npz")
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with archive.open("imgs.npy", "w", force_zip64=True) as stream:
                header = {"descr": "|u1", "fortran_order": False, "shape": (len(classes), 64, 64)}
                npy.write_array_header_1_0(stream, header)
                for rows in np.arange(len(drawn)).reshape(18, 10, -1):
                    stream.write(b"".join((drawn.images(each) & 1).tobytes() for each in rows) * 4)
            with archive.open("latents_classes.npy", "w") as stream:
                npy.write_array(stream, classes)
        brief = "--heads", "linear", "--trees", 10
        command("A file of dSprites' size, unpacked (target 1.5 GB)", path, "--steps", 200, *brief)
        command("The same at the paper preset", path, "--preset", "paper", "--steps", 10, *brief)


def metrics():
    random = np.random.default_rng(0)
    for count in (100_000, 1_000_000):
        factors = random.integers(0, (3, 6, 40, 32, 32), (count, 5))
        codes = factors @ random.normal(size=(5, 10)) + random.normal(size=(count, 10))
        start = time.perf_counter()
        disentanglement.gap(finish(disentanglement.mig_matrix(codes, factors)))
        finish(disentanglement.irs(codes, factors))
        target = " (target 2 s)" * (count == 100_000)
        print(f"MIG and IRS on {count:,} × 10 codes{target}: {time.perf_counter() - start:.2f} s")


def probe(name="facebook/dinov2-small"):
    model = api.open_model(name)
    start, first, used = time.perf_counter(), [], time.process_time()

    def note(progress):
        if progress.partial and not first:
            first.append(time.perf_counter() - start)

    found = finish(probe_model(model), note).findings
    whole, used = time.perf_counter() - start, time.process_time() - used
    images = _fetcher(model, finish(Source("coloured-shapes").open()), 0)(np.arange(64))
    start = time.perf_counter()
    image_codes(model, images, [])
    bare = (time.perf_counter() - start) / 64 * sum(found.counts) * (1 + bool(found.twin))
    print(
        f"Probing {name}: a first answer in {first[0]:.0f} s (target 20), all "
        f"{len(found.layers)} layers in {whole:.0f} s (target 120; CPU {used:.0f} s). "
        f"The forward passes alone would take {bare:.0f} s.\n{verdict(found).text}"
    )


def print_sweep(split, steps, **lists):
    """Print each setting's scores at `post`, as the mean and the range over three seeds."""
    base = Recipe.checked(
        {"model": {"steps": steps}, "split": {"split": split}, "readouts": {"heads": "linear"}}
    )
    rows = finish(sweep(Source(), recipes(base, SweepSettings(**lists))))
    for title, runs in plots.by_setting(rows).items():
        found = [run.evaluation for run in runs]
        columns = {
            "IoU": [it.overlap for it in found],
            "shape": [it.readouts.find("post", 500).accuracy for it in found],
            **{
                f"{n} labels": [it.readouts.find("post", n).mean for it in found]
                for n in (100, 500)
            },
        }
        cells = (
            "{} {:.3f} ({:.3f} to {:.3f})".format(name, *plots.spread(values))
            for name, values in columns.items()
        )
        print(f"{split}, {steps:,} steps, {title}: {', '.join(cells)}", flush=True)


def longer():
    for steps in (16_000, 32_000):
        print_sweep("random", steps, models="language")


def third_finding():
    for split in ("random", "region"):
        print_sweep(split, 3000, models="vae, language", betas="0", vocabularies="16, 256, 512")
        print_sweep(split, 3000, models="tcvae", betas="4")


def findings():
    rows = shipped().rows
    print("Mean score with linear heads; the range over seeds is in brackets.")
    for labels in (100, 500):
        print(f"{labels} labels")
        for tap in ("pre", "latent", "one-hot", "post"):
            for line in plots.model_against(rows, "labels", plots.Reading(tap)):
                mean, low, high, runs = dict(line.points)[labels]
                print(f"  {tap:8}{line.title:52}{mean:.3f} ({low:.3f} to {high:.3f}), {runs} runs")
    for metric in ("mig", "sap_continuous", "dci_disentanglement", "irs", "cosine_normedit"):
        for tap in ("latent", "post"):
            points, rho = plots.metric_against_score(rows, metric, plots.Reading(tap))
            print(f"{metric} against {tap}, {len(points)} runs: ρ = {rho and round(rho, 2)}")


TIMED = {section.__name__: section for section in (vae, language, memory, metrics, probe)}
NAMED = {section.__name__: section for section in (findings, longer, third_finding)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ[HOME_VARIABLE]:
        for name in sys.argv[1:] or TIMED:
            (TIMED | NAMED)[name]()
