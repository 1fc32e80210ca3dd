"""Every question is either answered with its control, or skipped with its cause."""

import pytest
import torch

from explorer import api
from explorer.examine.questions import QUESTIONS
from tests.examine.small import reader
from tests.models import tiny

pytestmark = pytest.mark.slow

TOKENS, MEMORY, BINDINGS, LAYERS, SYMMETRIES, UNSEEN = (it.words for it in QUESTIONS)


def by_question(record, key, field):
    return {it["question"]: it[field] for it in record[key]}


def test_a_text_model_is_asked_of_tokens_memory_and_roles():
    found = api.examine(api.open_model(*reader()))
    assert list(by_question(found, "findings", "verdict")) == [TOKENS, MEMORY, BINDINGS, LAYERS]
    assert all(it["control"] and it["samples"] for it in found["findings"])
    assert by_question(found, "skipped", "why") == dict.fromkeys(
        (SYMMETRIES, UNSEEN), "The model reads no images."
    )


class Blind(torch.nn.Linear):
    def forward(self, images):
        return super().forward(0 * images.mean((2, 3)))


def test_a_constant_model_passes_nothing():
    found = api.examine(api.open_model(Blind(3, 4), input_shape="1,3,32,32"))
    holds = by_question(found, "findings", "holds")
    assert (holds[SYMMETRIES], holds[UNSEEN]) == (None, False)
    assert by_question(found, "skipped", "why")[BINDINGS] == "The model reads no text."


def test_a_module_of_vectors_is_asked_only_of_memory():
    found = api.examine(api.open_model(torch.nn.Linear(10, 2), input_shape="4,10"))
    assert "No plan was found" in by_question(found, "findings", "verdict")[MEMORY]
    assert by_question(found, "skipped", "why")[SYMMETRIES] == "The model reads no images."


def test_a_refused_question_leaves_the_others_and_the_report_keeps_text_as_text(cli, tmp_path):
    folder = tiny.save("gpt2", tmp_path / "<i>short")
    outcome = cli("examine", folder, "--json", "--out", report := tmp_path / "r.html")
    (found,) = outcome.records
    assert MEMORY in by_question(found, "findings", "verdict")
    assert BINDINGS in by_question(found, "skipped", "why")
    assert len(found["findings"]) + len(found["skipped"]) == len(QUESTIONS)
    html = report.read_text("utf-8")
    assert ("&lt;i&gt;short" in html, "<i>" in html, "<svg" in html) == (True, False, True)


def test_a_report_that_cannot_be_written_is_refused_before_the_model_is_opened(tmp_path):
    with pytest.raises(api.InputError, match=r"report\.html"):
        api.examine(tmp_path / "absent.py:build", out=tmp_path / "absent" / "report.html")
