"""How long an examination takes: python -m tests.benchmarks.examine [MODEL ...]

The targets are a first finding within 15 s of the model being open, and all within four minutes.
"""

import sys
import time

from explorer import api
from explorer.core.jobs import finish
from explorer.examine.questions import examine_model

MODELS = (
    "distilbert/distilgpt2",
    "google-t5/t5-small",
    "sentence-transformers/all-MiniLM-L6-v2",
    "facebook/dinov2-small",
    "microsoft/resnet-50",
)


def measure(name):
    model, first = api.open_model(name), []
    start, used = time.perf_counter(), time.process_time()

    def note(progress):
        if progress.partial and progress.partial.findings and not first:
            first.append(time.perf_counter() - start)

    found = finish(examine_model(model), note)
    print(
        f"{name}: the first finding in {first[0]:.0f} s, and all {len(found.findings)} in "
        f"{time.perf_counter() - start:.0f} s (CPU {time.process_time() - used:.0f} s)"
    )
    for it in found.findings:
        print(f"  {it.statements[0].text} {it.statements[0].basis}", flush=True)


if __name__ == "__main__":
    for each in sys.argv[1:] or MODELS:
        measure(each)
