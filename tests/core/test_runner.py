import os
import pickle
import queue
import subprocess
import sys
import threading

import pytest

from explorer.core.errors import explain
from explorer.core.jobs import Progress, anytime, finish
from explorer.core.runner import Ended, Lane, Runner, beside_the_models
from tests.core import sample_jobs


class Rig:
    def __init__(self):
        self.news = queue.SimpleQueue()
        self.runner = Runner(lambda run, news: self.news.put((run, news)))

    def next(self, run, wanted=lambda news: True):
        while True:
            source, news = self.news.get(timeout=60)
            if source is run and wanted(news):
                return news

    def end(self, run):
        return self.next(run, lambda news: isinstance(news, Ended))


@pytest.fixture
def rig():
    threads = set(threading.enumerate())
    rig = Rig()
    yield rig
    rig.runner.close()
    assert set(threading.enumerate()) <= threads


@pytest.mark.parametrize("lane", Lane)
def test_progress_and_result_arrive_in_order(rig, lane):
    run = rig.runner.start(lane, sample_jobs.count_to, 3)
    steps = [rig.next(run, lambda news: news.message).step for _ in range(3)]
    assert (steps, rig.end(run)) == ([1, 2, 3], Ended(3))


@pytest.mark.parametrize(
    ("lane", "how", "message"),
    [
        (Lane.TRAINING, "refusal", "that will not do"),
        (Lane.TRAINING, "exit", "Unexpected SystemExit: 3"),
        (Lane.PROCESS, "refusal", "that will not do"),
        (Lane.PROCESS, "bug", "Unexpected KeyError: 'missing'"),
        (Lane.PROCESS, "death", "The worker process stopped"),
    ],
)
def test_a_failure_ends_only_its_own_job(rig, lane, how, message):
    assert explain(rig.end(rig.runner.start(lane, sample_jobs.failing, how)).error).startswith(
        message
    )
    assert rig.end(rig.runner.start(lane, sample_jobs.count_to, 1)).result == 1


def test_training_queues_while_quick_work_goes_ahead(rig):
    first = rig.runner.start(Lane.TRAINING, sample_jobs.endless)
    begun = []
    second = rig.runner.start(Lane.TRAINING, lambda: begun.append(1) or sample_jobs.count_to(2))
    assert rig.end(rig.runner.start(Lane.QUICK, sample_jobs.count_to, 1)).result == 1
    assert not begun
    first.cancel()
    assert rig.end(second).result == 2


@pytest.mark.parametrize("lane", [Lane.TRAINING, Lane.PROCESS])
def test_pause_holds_a_job_where_it_is(rig, lane):
    run = rig.runner.start(lane, sample_jobs.endless)
    step = rig.next(run, lambda news: news.step).step
    run.pause()
    for _ in range(1000):  # what was already under way
        try:
            step = rig.news.get(timeout=0.3)[1].step or step
        except queue.Empty:
            break
    assert rig.news.empty()
    run.resume()
    assert rig.next(run, lambda news: news.step).step == step + 1


def test_a_worker_is_kept_and_a_stuck_one_killed(rig):
    worker = rig.end(rig.runner.start(Lane.PROCESS, sample_jobs.process_id)).result
    assert worker != os.getpid()
    run = rig.runner.start(Lane.PROCESS, sample_jobs.stuck)
    assert rig.next(run, lambda news: news.partial).partial == worker
    rig.next(run, lambda news: news == Progress())
    rig.runner.close()
    if os.name == "posix":
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)


def test_anytime_returns_the_last_answer_it_had_time_for():
    assert finish(anytime(iter([1, None, 2, None]), 600)) == 2
    assert finish(anytime(iter([1, None, 2]), 0)) == 1


def test_the_model_worker_outlives_a_cancelled_job_unless_it_is_stuck(rig):
    def worker():
        return rig.end(rig.runner.start(Lane.MODEL, sample_jobs.process_id)).result

    first = worker()
    run = rig.runner.start(Lane.MODEL, sample_jobs.slow_step)
    rig.next(run, lambda news: news.partial)
    rig.next(run)  # the worker has gone silent
    run.cancel()
    inner = rig.runner.start(Lane.QUICK, beside_the_models, sample_jobs.process_id)
    assert rig.end(inner).result == worker() == first
    assert finish(beside_the_models(sample_jobs.process_id)) == os.getpid()
    rig.runner._model_worker.grace = 0.1
    run = rig.runner.start(Lane.MODEL, sample_jobs.stuck)
    rig.next(run, lambda news: news.partial)
    rig.next(run)
    run.cancel()
    assert worker() != first


def test_a_worker_that_is_cancelled_as_its_parent_dies_ends_silently():
    command, pipe = [sys.executable, "-m", "explorer.core.worker"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0) as worker:
        worker.stdin.write(pickle.dumps((sample_jobs.endless, ())))
        assert pickle.load(worker.stdout)[0] == "progress"
        worker.stdout.close()
        worker.stdin.write(pickle.dumps(False))
        assert (worker.stderr.read(), worker.wait()) == (b"", 0)
