# Source it after lib.sh.

whisper_size=${WHISPER_MODEL:-base}

# Installs espeak-ng, whisper.cpp, and Whisper of the given size (tiny, base or small) as $cache/models/whisper-SIZE.bin.
install_local_speech() {
    local model=$cache/models/whisper-$1 file
    apt_install espeak-ng python3
    conda_install whisper 'whisper.cpp=1.8.3'
    [ ! -f "$model.bin" ] || return 0
    for file in config.json preprocessor_config.json vocab.json model.safetensors; do
        download "openai/whisper-$1" "$file" "$model"
    done
    python_install safetensors numpy safetensors
    say "Converting it for whisper.cpp"
    "$cache/python-safetensors/bin/python" "$root/scripts/local_speech/convert.py" "$model" "$model.part"
    mv "$model.part" "$model.bin"
    rm -r "$model"
}

# install_piper PORT sets the array `synthesiser` to the command that speaks there, with those of Piper's voices that can be had.
install_piper() {
    local folder=$cache/models/piper voice
    synthesiser=("$root/scripts/local_speech/espeak.py" "$1")
    python_install piper piper-tts==1.8.0 || return 0
    synthesiser=("$cache/python-piper/bin/python" "${synthesiser[@]}")
    for voice in en/en_US/ljspeech/medium/en_US-ljspeech-medium ru/ru_RU/dmitri/medium/ru_RU-dmitri-medium; do
        if download rhasspy/piper-voices "$voice.onnx.json" "$folder" &&
            download rhasspy/piper-voices "$voice.onnx" "$folder"; then
            synthesiser+=("$folder/$voice.onnx")
        else
            say "Piper's ${voice##*/} cannot be had, so espeak-ng speaks that language"
        fi
    done
}
