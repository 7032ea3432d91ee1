"""Converts a BERT or XLM-RoBERTa encoder for src/embedding/local.c: convert.py SOURCE_FOLDER TARGET_FOLDER

It writes two files, both with weights of 8 bits:
- words.bin has a row for each token: a float scale, then its vector. That is nine tenths of the model, and the server
  reads only the rows that it needs.
- encoder.onnx takes the vectors of one text's tokens, and gives the text's own.
"""

import json
import struct
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

source, target = Path(sys.argv[1]), Path(sys.argv[2])
config = json.loads((source / "config.json").read_text())
takes_first_token = json.loads((source / "1_Pooling/config.json").read_text())["pooling_mode_cls_token"]
width, heads, layers = config["hidden_size"], config["num_attention_heads"], config["num_hidden_layers"]
stored = np.memmap(source / "model.safetensors", mode="r")
(header_bytes,) = struct.unpack("<Q", stored[:8])
header = json.loads(bytes(stored[8 : 8 + header_bytes]))
nodes, constants = [], []


def weight(name):
    start, end = (8 + header_bytes + offset for offset in header[name]["data_offsets"])
    if header[name]["dtype"] == "BF16":
        values = (stored[start:end].view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    else:
        values = stored[start:end].view(np.float32)
    return np.array(values).reshape(header[name]["shape"])


def quantize(rows, largest):
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-12) / largest
    return np.rint(rows / scales[:, None]).astype(np.int8), scales.astype(np.float32)


def constant(value):
    constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"constant{len(constants)}"))
    return constants[-1].name


def node(operation, *inputs, **attributes):
    domain, _, name = operation.rpartition(":")
    nodes.append(helper.make_node(name, inputs, [f"value{len(nodes)}"], domain=domain, **attributes))
    return nodes[-1].output[0]


def linear(value, name):
    # Seven bits: without VNNI, x86 adds two products in 16 bits, which eight would overflow.
    matrix, scales = quantize(weight(f"{name}.weight"), 63)
    inputs = value, constant(matrix.T), constant(scales), "", constant(weight(f"{name}.bias"))
    return node("com.microsoft:DynamicQuantizeMatMul", *inputs)


def normalize(value, residual, name):
    scale, bias = constant(weight(f"{name}.LayerNorm.weight")), constant(weight(f"{name}.LayerNorm.bias"))
    return node("LayerNormalization", node("Add", value, residual), scale, bias, epsilon=config["layer_norm_eps"])


def first_tokens(value, count):
    return node("Slice", value, constant(np.array([0])), count, constant(np.array([1])))


def encode(value, layer):
    name = f"encoder.layer.{layer}"
    keys, values = (linear(value, f"{name}.attention.self.{part}") for part in ("key", "value"))
    if takes_first_token and layer == layers - 1:
        value = first_tokens(value, constant(np.array([1])))
    queries = linear(value, f"{name}.attention.self.query")
    attended = node("com.microsoft:MultiHeadAttention", queries, keys, values, num_heads=heads)
    value = normalize(linear(attended, f"{name}.attention.output.dense"), value, f"{name}.attention.output")
    wide = node("com.microsoft:Gelu", linear(value, f"{name}.intermediate.dense"))
    return normalize(linear(wide, f"{name}.output.dense"), value, f"{name}.output")


first_position = config["pad_token_id"] + 1 if config["model_type"] == "xlm-roberta" else 0
positions = weight("embeddings.position_embeddings.weight")[first_position:]
positions = constant((positions + weight("embeddings.token_type_embeddings.weight")[0])[None])
state = normalize("tokens", first_tokens(positions, node("Shape", "tokens", start=1, end=2)), "embeddings")
for number in range(layers):
    state = encode(state, number)
nodes.append(helper.make_node("ReduceMean", [state], ["vector"], axes=[1], keepdims=0))

graph = helper.make_graph(
    nodes,
    "encoder",
    [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, "count", width])],
    [helper.make_tensor_value_info("vector", TensorProto.FLOAT, [1, width])],
    constants,
)
operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
target.mkdir(parents=True, exist_ok=True)
onnx.save(helper.make_model(graph, opset_imports=operators, ir_version=8), target / "encoder.onnx")
words, word_scales = quantize(weight("embeddings.word_embeddings.weight"), 127)
np.hstack([word_scales[:, None].view(np.int8), words]).tofile(target / "words.bin")
