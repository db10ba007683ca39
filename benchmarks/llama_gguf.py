"""Download a small Llama-architecture chat model and write it as a GGUF file for llama.cpp.

llama.cpp's own converter is not in its conda-forge package, and needs PyTorch. Usage: llama_gguf.py MODEL OUTPUT
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  Teaches numpy the bfloat16 that the weights are stored in.
import numpy
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file


def describe_model(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def describe_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def add_weights(writer: gguf.GGUFWriter, folder: Path, config: dict) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, stored in load_file(folder / "model.safetensors").items():
        weights = stored.astype(numpy.float32)
        if count := heads.get(name.split(".")[-2]):
            # Hugging Face rotates the two halves of a head, and llama.cpp neighbouring pairs.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, (".weight",)), gguf.quantize(weights, kind), raw_dtype=kind)


def main(model: str, output: str) -> None:
    folder = Path(snapshot_download(model, allow_patterns=["config.json", "tokenizer*.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    writer = gguf.GGUFWriter(output, "llama")
    describe_model(writer, config)
    describe_tokenizer(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
