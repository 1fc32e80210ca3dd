"""Timing ours beside a peer. Each runs in a forked process, which is stopped after 20 s."""

import multiprocessing
import time
from typing import NamedTuple

CAP = 20


class Timed(NamedTuple):
    """The result of a function that times itself."""

    seconds: float
    answer: object


def timed(function, clock=time.perf_counter):
    started = clock()
    answer = function()
    return answer if isinstance(answer, Timed) else Timed(clock() - started, answer)


def in_cpu_time(function):
    return lambda: timed(function, time.process_time)


def measure(function, warm_up):
    """Return the warm-up's answer, then the seconds and the answer, which are None if stopped.

    An answer that takes work to check may be given as a function, which is called off the clock.
    """

    def run():
        for seconds, answer in map(timed, (warm_up, function)):
            sender.send((seconds, answer() if callable(answer) else answer))

    receiver, sender = multiprocessing.Pipe(duplex=False)
    (child := multiprocessing.get_context("fork").Process(target=run)).start()
    sender.close()
    _, first = receiver.recv()
    result = receiver.recv() if receiver.poll(CAP) else (None, None)
    child.kill()
    child.join()
    return first, *result


def compare(title, usual, peer, prepare):
    """Print both times at two sizes. The warm-ups' answers count too, as a side may be stopped."""
    small = prepare(max(usual // 100, 6))  # so that neither side is timed while it imports
    for size in (usual, 10 * usual):
        (first, ours, answer), (wanted, theirs, expected) = map(measure, prepare(size), small)
        assert first is not None
        assert first == wanted, (first, wanted)
        assert None in (ours, theirs) or answer == expected, (answer, expected)
        times = [f"{1000 * it:,.1f} ms" if it else f"over {CAP} s" for it in (ours, theirs)]
        ratio = f", {'' if theirs else 'over '}{(theirs or CAP) / ours:,.1f}×" if ours else ""
        print(f"{title.format(size)}: {times[0]}; {peer} {times[1]}{ratio}")
