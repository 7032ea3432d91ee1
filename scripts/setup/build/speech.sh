apt_install libspeexdsp-dev

# Debian 12 has no ONNX Runtime, and Debian 13's and conda-forge's need a newer C++ runtime than the one that the server
# has loaded. Its makers' own build does not, but comes without the header. Silero's makers publish the model likewise.
debian_unpack deb trixie libonnxruntime-dev
python_install detector --no-deps onnxruntime==1.23.2 silero-vad==6.2.3
if [ "$cache/python-detector/requirements" -nt "$cache/detector/silero_vad.onnx" ]; then
    packages=$(echo "$cache"/python-detector/lib/python*/site-packages)
    install -D "$packages"/onnxruntime/capi/libonnxruntime.so.* "$cache/detector/libonnxruntime.so"
    install -m 644 "$packages/onnxruntime/LICENSE" "$cache/detector/onnxruntime.LICENSE"
    install -m 644 "$packages/onnxruntime/ThirdPartyNotices.txt" "$cache/detector/onnxruntime.NOTICES"
    install -m 644 "$packages"/silero_vad-*/licenses/LICENSE "$cache/detector/silero_vad.LICENSE"
    install -m 644 "$packages/silero_vad/data/silero_vad.onnx" "$cache/detector"
fi

# Smart Turn's makers publish it inside Pipecat.
python_install smart-turn --no-deps pipecat-ai==1.15.0
if [ "$cache/python-smart-turn/requirements" -nt "$cache/detector/smart_turn.onnx" ]; then
    packages=$(echo "$cache"/python-smart-turn/lib/python*/site-packages)
    install -m 644 "$packages"/pipecat_ai-*/licenses/LICENSE "$cache/detector/smart_turn.LICENSE"
    install -m 644 "$packages/pipecat/audio/turn/smart_turn/data/smart-turn-v3.2-cpu.onnx" "$cache/detector/smart_turn.onnx"
fi
