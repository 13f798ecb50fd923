"""Write a model of BERT's family as an ONNX graph that reads one text, in 8-bit arithmetic."""

from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from affectprep.errors import UserError

_RUNTIMES_OWN = ("DynamicQuantizeMatMul", "MultiHeadAttention", "Gelu")
# Of a weight. Beyond 7 bits, x86 processors without VNNI overflow, and give other vectors.
_LARGEST = 63
_AS_BERT_NAMES_THEM = {
    "transformer.layer": "encoder.layer",
    "attention.q_lin": "attention.self.query",
    "attention.k_lin": "attention.self.key",
    "attention.v_lin": "attention.self.value",
    "attention.out_lin": "attention.output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
    "LayerNorm.gamma": "LayerNorm.weight",
    "LayerNorm.beta": "LayerNorm.bias",
}


def encoder_graph(config: dict[str, Any], weights: dict[str, np.ndarray]) -> ModelProto:
    """Its output is the mean of the pieces' vectors in the middle layer, and then in the last.

    The last layer alone is tuned to what a text is about, and has lost some of how it is put.
    """
    activation = config.get("hidden_act") or config.get("activation")
    if activation != "gelu" or config.get("position_embedding_type", "absolute") != "absolute":
        raise UserError("only GELU and absolute positions are known")
    graph = _Graph(config, weights)
    layers, states = config.get("num_hidden_layers") or config["n_layers"], [graph.embedded()]
    for layer in range(layers):
        states.append(graph.layer(states[-1], f"encoder.layer.{layer}"))
    means = [
        graph.node("ReduceMean", states[n], axes=[1], keepdims=0) for n in (layers // 2, layers)
    ]
    return graph.model(graph.node("Concat", *means, axis=1))


class _Graph:
    """Each method adds some nodes, and returns the name of their output."""

    def __init__(self, config: dict[str, Any], weights: dict[str, np.ndarray]) -> None:
        self.config, self.nodes, self.constants = config, list[Any](), list[Any]()
        self.weights = {self._renamed(name): v.astype(np.float32) for name, v in weights.items()}

    def embedded(self) -> str:
        words = self.weights["embeddings.word_embeddings.weight"].astype(np.float16)
        positions = self.weights["embeddings.position_embeddings.weight"]
        if "roberta" in self.config["model_type"]:  # it counts from after the padding's number
            positions = positions[self.config["pad_token_id"] + 1 :]
        positions = positions + self.weights.get("embeddings.token_type_embeddings.weight", [0])[0]
        length = self.node("Shape", "input_ids", start=1)
        return self.normalised(
            self.node("Cast", self.node("Gather", words, "input_ids"), to=TensorProto.FLOAT),
            self.node("Slice", positions, np.array([0]), length),
            "embeddings.LayerNorm",
        )

    def layer(self, state: str, name: str) -> str:
        heads = self.config.get("num_attention_heads") or self.config["n_heads"]
        inputs = (
            self.dense(state, f"{name}.attention.self.{n}") for n in ("query", "key", "value")
        )
        attended = self.node("MultiHeadAttention", *inputs, num_heads=heads)
        change = self.dense(attended, f"{name}.attention.output.dense")
        state = self.normalised(state, change, f"{name}.attention.output.LayerNorm")
        wide = self.node("Gelu", self.dense(state, f"{name}.intermediate.dense"))
        change = self.dense(wide, f"{name}.output.dense")
        return self.normalised(state, change, f"{name}.output.LayerNorm")

    def dense(self, values: str, name: str) -> str:
        matrix, bias = self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"]
        scales = np.maximum(abs(matrix).max(axis=0), 1e-12) / _LARGEST
        rounded = np.round(matrix / scales).astype(np.int8)
        return self.node("DynamicQuantizeMatMul", values, rounded, scales, "", bias)

    def normalised(self, first: str, second: str, name: str) -> str:
        learnt = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        return self.node(
            "LayerNormalization", self.node("Add", first, second), *learnt, epsilon=epsilon
        )

    def node(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"node{len(self.nodes)}"
        domain = "com.microsoft" if kind in _RUNTIMES_OWN else ""
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def model(self, output: str) -> ModelProto:
        inputs = [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "pieces"])]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self.nodes, "encoder", inputs, outputs, self.constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8)

    def _constant(self, values: np.ndarray) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(values), name))
        return name

    def _renamed(self, name: str) -> str:
        for theirs, berts in _AS_BERT_NAMES_THEM.items():
            name = name.replace(theirs, berts)
        return name.removeprefix(f"{self.config['model_type'].removeprefix('xlm-')}.")
