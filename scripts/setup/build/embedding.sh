apt_install libsentencepiece-dev

fetch_embedding_model() {
    local model=ibm-granite/granite-embedding-107m-multilingual work=$cache/embedding-source file
    for file in config.json 1_Pooling/config.json sentencepiece.bpe.model model.safetensors; do
        download "$model" "$file" "$work" || return
    done
    python_install onnx 'onnx>=1.17,<2' numpy || return
    say "Converting the embedding model"
    "$cache/python-onnx/bin/python" "$root/scripts/embedding_model/convert.py" "$work" "$work/converted" || return
    cp "$work/sentencepiece.bpe.model" "$work/converted/pieces.model"
    cp /usr/share/common-licenses/Apache-2.0 "$work/converted/LICENSE"
    echo "$model" >"$work/converted/name"
    chmod -R a+rX "$work/converted" && mv "$work/converted" "$cache/embedding" && rm -r "$work"
}

[ -d "$cache/embedding" ] || fetch_embedding_model ||
    say "The embedding model cannot be had, so documents, intents and functions will be searched by words alone"
