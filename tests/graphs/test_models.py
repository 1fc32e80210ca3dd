"""Importing real models: torch modules and ONNX files."""

import sys

import numpy as np
import onnx
import pytest
import torch
from onnx import TensorProto, helper, numpy_helper
from torch.utils.flop_counter import FlopCounterMode

from explorer.api import open_model, pebble, read_graph, trace
from explorer.core.errors import ExplorerError, InputError
from explorer.core.formats import read_file
from explorer.core.jobs import finish
from explorer.graphs.model_graph import trace_model, trace_named
from explorer.graphs.pebbling.game import PebbleSettings
from explorer.graphs.pebbling.memory import MemoryBudget, least_cost
from explorer.graphs.settings import TraceSettings
from tests.graphs import models


def total(dag, field, *functions):
    nodes = dag.nodes.values()
    return sum(getattr(n, field) for n in nodes if not functions or n.function in functions)


def test_a_linear_layer_by_hand():
    dag = trace(torch.nn.Sequential(torch.nn.Linear(5, 7), torch.nn.ReLU()), torch.zeros(3, 5))
    rows = [(n.function, n.arguments, n.size, n.cost, n.parameters) for n in dag.nodes.values()]
    assert rows == [
        ("", (), 3 * 5 * 4, 0, 0),
        ("addmm", ("input_1",), 3 * 7 * 4, 2 * 3 * 5 * 7, (5 * 7 + 7) * 4),
        ("relu", ("addmm_1",), 3 * 7 * 4, 3 * 7, 0),
    ]


@pytest.mark.parametrize("backward", [False, True])
def test_a_resnet(backward):
    model, images = models.resnet(), torch.zeros(2, 3, 16, 16)
    before = {name: each.clone() for name, each in model.state_dict().items()}
    dag = trace(model, images, backward=backward)
    assert all(torch.equal(each, before[name]) for name, each in model.state_dict().items())
    assert all(each.grad is None for each in model.parameters())
    with FlopCounterMode(display=False) as counter:
        out = model(images)
        if backward:
            out.mean().backward()
    heavy = "convolution", "convolution_backward", "addmm", "mm"
    assert total(dag, "cost", *heavy) == counter.get_total_flops()
    assert sum(len(n.arguments) == 2 for n in dag.nodes.values() if n.function == "add") >= 4
    weights = sum(each.nbytes for each in model.parameters())
    assert total(dag, "size", "gradient") == backward * weights
    assert total(dag, "size", "convolution") == 9 * 2 * 8 * 16 * 16 * 4


def test_a_traced_training_step_can_be_checkpointed():
    dag = trace(models.resnet(), torch.zeros(2, 3, 16, 16), backward=True)
    plan = finish(
        least_cost(dag, PebbleSettings(rule="plain", timeout=600), MemoryBudget(60, True))
    )
    assert plan.memory_share <= 0.6
    assert 0 < plan.extra_cost < 0.5


def test_a_transformer_block():
    block, tokens = models.transformer_block()
    forward, both = trace(block, tokens), trace(block, tokens, backward=True)
    weights = sum(each.nbytes for each in block.parameters())
    assert (total(forward, "parameters"), total(both, "size", "gradient")) == (weights, weights)
    products = 2 * 40 * (4 * 16 * 16 + 2 * 16 * 64) + 2 * 2 * 4 * 10 * 10 * 16
    assert total(forward, "cost", "addmm", "mm", "bmm") == products
    assert forward.inputs == ["input_1"]
    assert len(both.outputs) == 1 + len(list(block.parameters()))


def test_a_module_that_reads_its_data():
    class Gated(torch.nn.Linear):
        def forward(self, x):
            return super().forward(x) if x.sum().item() > 0 else x

    assert "addmm_1" in trace(Gated(2, 2), torch.ones(1, 2)).nodes


def test_named_models():
    def named(name, **settings):
        return finish(trace_named(name, TraceSettings(**settings)))

    assert named("tests.graphs.models:transformer_block").name == "transformer_block"
    from_file = named(f"{models.__file__}:resnet", input_shape="(2, 3, 8, 8)")
    assert from_file.dag.nodes["input_1"].size == 2 * 3 * 8 * 8 * 4
    for name, settings, complaint in (
        ("resnet", {}, "module:callable"),
        ("resnet.py", {}, "name the function"),
        ("no_such_module:f", {}, "No module named"),
        ("tests.graphs.models:resnet", {}, "give an input shape"),
        ("tests.graphs.models:resnet", {"input_shape": "2,5,8,8"}, "channels"),
        ("builtins:list", {}, "gave a list"),
    ):
        with pytest.raises(InputError, match=complaint):
            named(name, **settings)


def test_onnx(tmp_path):
    weights = [
        numpy_helper.from_array(np.zeros(shape, np.float32), name)
        for name, shape in (("kernel", (4, 4, 3, 3)), ("matrix", (10, 256)))
    ]
    operators = [
        helper.make_node("Conv", ["x", "kernel"], ["c"], "conv", pads=[1] * 4),
        helper.make_node("Add", ["c", "x"], ["s"], "skip"),
        helper.make_node("Flatten", ["s"], ["f"], "flat"),
        helper.make_node("Transpose", ["matrix"], ["t"]),
        helper.make_node("MatMul", ["f", "t"], ["y"], "head"),
    ]
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", 4, 8, 8])
    y = helper.make_tensor_value_info("y", TensorProto.FLOAT, ["batch", 10])
    onnx.save(
        helper.make_model(helper.make_graph(operators, "net", [x], [y], weights)),
        tmp_path / "n.onnx",
    )
    drawing = finish(read_file(tmp_path / "n.onnx"))
    assert {
        k: (n.arguments, n.size, n.cost, n.parameters) for k, n in drawing.dag.nodes.items()
    } == {
        "x": ((), 1024, 0, 0),
        "conv": (("x",), 1024, 2 * 256 * 36, 576),
        "skip": (("conv", "x"), 1024, 256, 0),
        "flat": (("skip",), 1024, 256, 0),
        "head": (("flat",), 40, 2 * 10 * 256, 10_240),
    }
    assert drawing.assumption == "The open dimension batch was taken as 1."


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("which", ["resnet", "transformer"])
def test_exported_networks_cost_what_they_cost_in_torch(tmp_path, which):
    model, x = models.transformer_block()
    if which == "resnet":
        model, x = models.resnet(), torch.zeros(2, 3, 16, 16)
    traced = total(trace(model, x), "cost", "convolution", "addmm", "mm", "bmm")
    if which == "transformer":  # the exporter trips over the block's optional arguments
        model = torch.nn.Sequential(model)
    torch.onnx.export(model, (x,), tmp_path / "n.onnx", dynamo=False)
    assert total(read_graph(tmp_path / "n.onnx"), "cost", "Conv", "Gemm", "MatMul") == traced


def test_without_the_onnx_package(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    (tmp_path / "n.onnx").touch()
    with pytest.raises(ExplorerError, match="pip install onnx"):
        read_graph(tmp_path / "n.onnx")


def test_attention_and_lstm_kernels_cost_their_products():
    class Attend(torch.nn.Module):
        def forward(self, x):
            return torch.nn.functional.scaled_dot_product_attention(x, x, x)

    dag = trace(Attend(), torch.zeros(2, 3, 64, 8))
    assert total(dag, "cost") == 2 * 2 * (2 * 3 * 64 * 64 * 8)
    assert total(dag, "size") == 2 * (2 * 3 * 64 * 8 * 4)  # the scores are never formed
    products = 2 * 10 * 2 * (4 * 32 * (16 + 32))
    dag = trace(torch.nn.LSTM(16, 32), torch.zeros(10, 2, 16))
    assert total(dag, "cost") == pytest.approx(products, rel=0.1)


def test_an_in_place_operator_takes_no_second_buffer():
    class Many(torch.nn.Module):
        def forward(self, x):
            pair = [x + 1, x + 2]
            torch._foreach_add_(pair, 1)
            return [each.relu_() for each in pair]

    dag = trace(Many(), torch.zeros(1000))
    assert [it.function for it in dag.nodes.values()].count("foreach_add") == 2
    assert pebble(dag, memory="100%")["peak_memory"] == 3 * 4000


def one_operator(tmp_path, operator, *shapes, kind=TensorProto.FLOAT, functions=(), version=23):
    names = [name for name in operator.input if name]
    inputs = [
        helper.make_tensor_value_info(k, kind, it) for k, it in zip(names, shapes, strict=True)
    ]
    graph = helper.make_graph([operator], "net", inputs, [helper.make_empty_tensor_value_info("y")])
    versions = [helper.make_opsetid("", version), helper.make_opsetid("own", 1)]
    onnx.save(
        helper.make_model(graph, functions=functions, opset_imports=versions), tmp_path / "n.onnx"
    )
    return tmp_path / "n.onnx"


def test_onnx_costs_and_sizes(tmp_path):
    def last(*given, **more):
        node = [*read_graph(one_operator(tmp_path, *given, **more)).nodes.values()][-1]
        return node.size, node.cost

    make = helper.make_node
    einsum = make("Einsum", ["a", "b"], ["y"], equation="...ij,...jk->...ik")
    assert last(einsum, [2, 3, 4], [2, 4, 5]) == (120, 240)
    lstm = make("LSTM", ["x", "w", "r"], ["y"], hidden_size=3)
    assert last(lstm, [7, 2, 5], [1, 12, 5], [1, 12, 3]) == (168, 2 * 14 * 12 * 8)
    assert last(make("Attention", ["q", "k", "v"], ["y"]), *[[1, 2, 6, 4]] * 3) == (
        192,
        4 * 2 * 36 * 4,
    )
    integers = make("MatMulInteger", ["a", "b"], ["y"])
    assert last(integers, [3, 4], [4, 5], kind=TensorProto.UINT8) == (60, 120)
    assert last(make("Identity", ["a"], ["y"]), [10], kind=TensorProto.INT4)[0] == 5
    product = make("MatMul", ["a", "a"], ["z"])
    own = helper.make_function(
        "own", "Square", ["a"], ["z"], [product], [helper.make_opsetid("", 23)]
    )
    assert last(make("Square", ["x"], ["y"], domain="own"), [4, 4], functions=[own]) == (64, 128)
    weight = numpy_helper.from_array(np.zeros((4, 4), np.float32), "a")
    branches = {
        name: helper.make_graph(
            [body], name, [], [helper.make_empty_tensor_value_info("z")], [weight]
        )
        for name, body in (("then_branch", product), ("else_branch", make("Relu", ["a"], ["z"])))
    }
    assert last(make("If", ["c"], ["y"], **branches), [], kind=TensorProto.BOOL) == (64, 128)


def test_open_dimensions_can_be_set(tmp_path):
    model = open_model(
        one_operator(tmp_path, helper.make_node("Relu", ["x"], ["y"]), [-1, "time", "bands"])
    )
    assert model.graph().assumption == "The open dimensions x[0], time and bands were taken as 1."
    drawing = finish(trace_model(model, TraceSettings(batch=2, length=3, dimensions="bands=5")))
    assert (drawing.dag.nodes["Relu_0"].shape, drawing.assumption) == ("2×3×5", "")
    with pytest.raises(
        InputError, match=r"no open dimension for width; it has x.0., time and bands"
    ):
        model.graph({"width": 2})


@pytest.mark.filterwarnings("ignore")
def test_shapes_that_an_exported_model_computes_for_itself(tmp_path):
    class Heads(torch.nn.Module):
        def forward(self, x):
            return x.reshape(x.shape[0], x.shape[1] * 2, -1) + torch.arange(x.shape[1] * 2)[:, None]

    axes = {"input_names": ["x"], "dynamic_axes": {"x": {0: "n", 1: "tokens"}}, "dynamo": False}
    torch.onnx.export(Heads(), (torch.zeros(1, 2, 8),), tmp_path / "n.onnx", **axes)
    dag = open_model(tmp_path / "n.onnx").graph({"batch": 3, "tokens": 5}).dag
    assert dag.nodes[dag.outputs[0]].shape == "3×10×4"


@pytest.mark.parametrize(("name", "domain"), [("NonZero", ""), ("Mystery", "own")])
def test_no_plan_is_made_from_unknown_sizes(tmp_path, name, domain):
    path = one_operator(tmp_path, helper.make_node(name, ["x"], ["y"], domain=domain), [4])
    assert f"The size of 1 operator is unknown ({name})." in finish(read_file(path)).assumption
    with pytest.raises(InputError, match="so no plan would be true"):
        pebble(path, memory="100%")
