"""A BERT model's safetensors as an int8 ONNX graph, which runs without torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

_CONTRIB = "com.microsoft"
# With all eight bits, sums of products overflow on processors that lack VNNI.
_LARGEST_STEP = 63

Tensors = dict[str, np.ndarray]


def read_tensors(path: str) -> Tensors:
    """Maps the float32 tensors into memory.

    The safetensors package would copy them. Mapped, the 384 MB of a multilingual vocabulary
    are shared between workers, and read only where a word is used.
    """
    data = np.asarray(np.memmap(Path(path), np.uint8, "r"))
    body = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {
        name: data[body:][slice(*entry["data_offsets"])].view("<f4").reshape(entry["shape"])
        for name, entry in json.loads(data[8:body].tobytes()).items()
        if entry.get("dtype") == "F32"
    }


def embed(tensors: Tensors, ids: np.ndarray) -> np.ndarray:
    """The graph's input: (1, tokens, dimensions) for ids of (1, tokens)."""
    words = tensors["embeddings.word_embeddings.weight"][ids]
    places = tensors["embeddings.position_embeddings.weight"][: ids.shape[1]]
    return words + places + tensors["embeddings.token_type_embeddings.weight"][0]


def build_graph(tensors: Tensors, config: dict) -> bytes:
    """From "embeddings" to the last layer's states, for one text at a time."""
    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []

    def node(
        operator: str, *inputs: str | np.ndarray, domain: str = _CONTRIB, **settings: Any
    ) -> str:
        names = []
        for each in inputs:
            if not isinstance(each, str):
                constants.append(numpy_helper.from_array(each, f"constant{len(constants)}"))
            names.append(each if isinstance(each, str) else constants[-1].name)
        output = f"value{len(nodes)}"
        nodes.append(helper.make_node(operator, names, [output], domain=domain, **settings))
        return output

    def dense(states: str, name: str) -> str:
        weights = tensors[f"{name}.weight"].T
        scales = abs(weights).max(axis=0).clip(1e-12) / _LARGEST_STEP
        steps = (weights / scales).round().astype(np.int8)
        return node("DynamicQuantizeMatMul", states, steps, scales, "", tensors[f"{name}.bias"])

    def norm(name: str) -> tuple[np.ndarray, np.ndarray]:
        return tensors[f"{name}.LayerNorm.weight"], tensors[f"{name}.LayerNorm.bias"]

    def added(states: str, inner: str, name: str) -> str:
        output = dense(inner, f"{name}.dense")
        return node("SkipLayerNormalization", output, states, *norm(name), epsilon=epsilon)

    epsilon = config["layer_norm_eps"]
    states = node(
        "LayerNormalization", "embeddings", *norm("embeddings"), domain="", epsilon=epsilon
    )
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        parts = [dense(states, f"{layer}.attention.self.{n}") for n in ("query", "key", "value")]
        attended = node("MultiHeadAttention", *parts, num_heads=config["num_attention_heads"])
        states = added(states, attended, f"{layer}.attention.output")
        inner = node("FastGelu", dense(states, f"{layer}.intermediate.dense"))
        states = added(states, inner, f"{layer}.output")

    shape: list[str | int] = [1, "tokens", config["hidden_size"]]
    first, last = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
        for name in ("embeddings", states)
    )
    graph = helper.make_graph(nodes, "bert", [first], [last], constants)
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
    return helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString()
