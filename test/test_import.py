"""ONNX files against onnxruntime. benchmarks/sb3_import.py made those in data/onnx with PyTorch."""

import json
import pickle
import sys
import types
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime
import pytest

from uav_learning import InputError, import_policy, load_policy
from uav_learning.exchange.sb3_import import check_unnormalised
from uav_learning.tasks.catalogue import find_task

DATA = Path(__file__).parent / "data/onnx"
SIZE = 18  # of hover's observation in the ideal profile
RNG = np.random.default_rng(0)
SEEN = RNG.normal(size=(40, SIZE)).astype(np.float32)
WEIGHTS = {
    "first": RNG.normal(0, 0.3, (SIZE, 8)),
    "last": RNG.normal(0, 0.3, (8, 4)),
    "flipped": RNG.normal(0, 0.3, (4, SIZE)),
    "bias": RNG.normal(0, 0.3, 4),
    "mean": RNG.normal(0, 1.0, (1, SIZE)),
    "sigma": RNG.uniform(0.1, 2.0, SIZE),
    "low": np.array(-0.4),
    "high": np.array(0.9),
    "broken": np.full(4, np.nan),
}
DENSE = "h = MatMul(x, first) t = Tanh(h) y = MatMul(t, last)"


def written(folder, body, inputs=f"float[N, {SIZE}] x", outputs="float[N, 4] y", opset=17, **how):
    header = f'<ir_version: 8, opset_import: ["": {opset}]>'
    model = onnx.parser.parse_model(f"{header} net ({inputs}) => ({outputs}) {{ {body} }}")
    used = {name for node in model.graph.node for name in node.input} & WEIGHTS.keys()
    tensors = (onnx.numpy_helper.from_array(WEIGHTS[name].astype("f4"), name) for name in used)
    model.graph.initializer.extend(tensors)
    onnx.save(model, folder / "net.onnx", **how)
    return folder / "net.onnx"


def assert_matches_onnxruntime(path):
    session = onnxruntime.InferenceSession(path)
    (given,) = session.get_inputs()
    shape = [axis if isinstance(axis, int) else 1 for axis in given.shape]
    runs = (session.run(None, {given.name: np.broadcast_to(row, shape).copy()}) for row in SEEN)
    expected = np.clip([outputs[0].ravel()[:4] for outputs in runs], -1.0, 1.0)
    assert expected.std(axis=0).min() > 0.01
    np.testing.assert_allclose(import_policy(path, "hover")(SEEN), expected, atol=1e-5)


@pytest.mark.parametrize("exporter", ["torchscript", "dynamo"])
@pytest.mark.parametrize("algorithm", ["ppo", "sac"])
def test_what_pytorch_exports_of_stable_baselines(algorithm, exporter):
    assert_matches_onnxruntime(DATA / f"{algorithm}_{exporter}.onnx")


@pytest.mark.parametrize(
    ("body", "options"),
    [
        ("y = Gemm<transB=1, alpha=0.5, beta=2.0>(x, flipped, bias)", {}),
        (
            "h = MatMul(flipped, x) y = Add(bias, h)",
            {"inputs": "float[18] x", "outputs": "float[4] y"},
        ),
        (DENSE, {"inputs": "float[8, 18] x"}),
        (DENSE, {"save_as_external_data": True, "location": "net.data", "size_threshold": 0}),
        ("f = Flatten(x) " + DENSE.replace("(x", "(f"), {"inputs": "float[N, 1, 18] x"}),
        (
            "a = Sub(x, mean) b = Div(a, sigma) c = Clip(b, low, high) "
            + DENSE.replace("(x", "(c"),
            {},
        ),
        ("a = Sub(mean, x) b = Max(a, low) c = Min(high, b) " + DENSE.replace("(x", "(c"), {}),
        ("c = Clip(x, , high) " + DENSE.replace("(x", "(c"), {}),
        ("c = Clip<min=-0.5, max=2.0>(x) " + DENSE.replace("(x", "(c"), {"opset": 9}),
        ("h = MatMul(x, first) e = Elu(h) y, spread = Split<axis=1>(e)", {}),
        (DENSE.replace("y =", "a =") + " b = Tanh(a) c = Neg(b) y = Mul(bias, c)", {}),
        (DENSE.replace("y =", "a =") + " b = Gemm<transB=1>(x, flipped) y = Sub(a, b)", {}),
        (DENSE + " v = Softmax(t)", {"outputs": "float[N, 4] y, float[N, 8] v"}),
    ],
)
def test_other_ways_to_write_a_network(body, options, tmp_path):
    assert_matches_onnxruntime(written(tmp_path, body, **options))


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        (DENSE.replace("Tanh", "Sigmoid"), {}, "the operator Sigmoid cannot be imported"),
        (DENSE.replace("Tanh", "Elu<alpha=0.5>"), {}, "Elu: its alpha is 0.5"),
        (DENSE.replace("Tanh(h)", "Mul(h, h)"), {}, "Mul: only one of its operands"),
        (DENSE.replace("Tanh(h)", "RandomNormalLike(h)"), {}, "deterministic=True"),
        (DENSE.replace("t = Tanh(h)", "a = Tanh(h) b = Relu(h) t = Add(a, b)"), {}, "joins two"),
        (DENSE.replace("y =", "a =") + " y = Add(a, broken)", {}, "a weight that is NaN"),
        ("y = MatMul(x, first)", {}, "it gives 8 numbers, and an action has 4"),
        ("y = Tanh(x)", {"inputs": "float[N, 4] x"}, "takes 4 numbers, and hover has .* 18 in"),
        (DENSE, {"inputs": "float[N, 18] x, float[N, 8] state"}, "inputs 'x', 'state'"),
        (DENSE, {"inputs": "float[N, 3, 18] x"}, "not a batch of flat observations"),
        (DENSE, {"inputs": "float16[N, 18] x"}, "FLOAT16"),
        (DENSE, {"inputs": "float[N, 17] x"}, "cannot be run"),
        (DENSE + " z = Exp(y)", {"outputs": "float[N, 4] y, float[N, 4] z"}, "with --output"),
    ],
)
def test_the_rest_is_refused_by_name(body, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        import_policy(written(tmp_path, body, **options), "hover")


def test_damaged_files_are_refused(tmp_path):
    whole = (DATA / "ppo_dynamo.onnx").read_bytes()
    for content in (b"", b"gains: 1", b"PK\3\4", *(whole[:n] for n in range(1, len(whole), 499))):
        (tmp_path / "net.onnx").write_bytes(content)
        with pytest.raises(InputError, match=r"net\.onnx: is (not an ONNX|a zip)"):
            import_policy(tmp_path / "net.onnx", "hover")
    path = written(tmp_path, DENSE, save_as_external_data=True, location="data", size_threshold=0)
    (tmp_path / "data").unlink()
    with pytest.raises(InputError, match="must lie beside it"):
        import_policy(path, "hover")


def test_the_command_takes_a_vec_normalize_and_gives_no_verdict(cli):
    model, statistics = DATA / "ppo_normalised_dynamo.onnx", DATA / "ppo_normalised.pkl"
    command = "import", model, "--task", "hover", "--normalisation", statistics, "--out", "p.yaml"
    status, output, _ = cli(*command, "--json")
    assert (status, json.loads(output)["profile"], json.loads(output)["passed"]) == (
        0,
        "ideal",
        False,
    )
    predicted = np.load(DATA / "ppo_normalised.npz")
    actions = load_policy("p.yaml")(predicted["observations"])
    np.testing.assert_allclose(actions, predicted["actions"], atol=1e-5)
    assert "already exists" in cli(*command)[2]


@pytest.mark.parametrize("protocol", [3, 4, 5])
def test_a_pickle_is_read_without_running_it(protocol, tmp_path):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    moments = types.SimpleNamespace(mean=np.ones(SIZE), var=np.full(SIZE, 4.0, np.float32))
    wrapper = types.SimpleNamespace(
        norm_obs=True, obs_rms=moments, epsilon=0.0, clip_obs=10.0, other=Marker()
    )
    (tmp_path / "stats.pkl").write_bytes(pickle.dumps(wrapper, protocol))
    path = written(tmp_path, DENSE)
    policy = import_policy(path, "hover", normalisation=tmp_path / "stats.pkl")
    np.testing.assert_allclose(
        policy(SEEN), import_policy(path, "hover")((SEEN - 1) / 2), atol=1e-5
    )
    assert not (tmp_path / "ran").exists()
    with pytest.raises(InputError, match="is not a VecNormalize"):
        import_policy(path, "hover", normalisation=path)


def test_a_vec_normalize_that_is_new_is_refused(tmp_path):
    moments = types.SimpleNamespace(mean=np.zeros(SIZE), var=np.ones(SIZE))
    wrapper = types.SimpleNamespace(norm_obs=True, obs_rms=moments, epsilon=1e-8, clip_obs=10.0)
    with pytest.raises(InputError, match="has seen no observations"):
        import_policy(written(tmp_path, DENSE), "hover", normalisation=wrapper)


@pytest.mark.parametrize(
    ("seen", "message"),
    [(SEEN, "was trained on normalised"), (None, "may have been trained behind a VecNormalize")],
)
def test_a_model_that_has_lost_its_vec_normalize_is_refused(seen, message):
    """Loading with `env` clears `_last_obs`. benchmarks/sb3_import.py does so to real models."""
    model = types.SimpleNamespace(_last_obs=seen, _last_original_obs=SEEN)
    with pytest.raises(InputError, match=message):
        check_unnormalised(model, find_task("hover").make().observation_names)


def test_a_missing_library_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    monkeypatch.delitem(sys.modules, "uav_learning.exchange.onnx_import", raising=False)
    status, _, error = cli("import", DATA / "ppo_dynamo.onnx", "--task", "hover", "--out", "p.yaml")
    assert status == 2
    assert "pip install onnx" in error
