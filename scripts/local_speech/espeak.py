#!/usr/bin/python3
"""Serves espeak-ng behind OpenAI's speech API on a loopback port. The voice "auto" is Russian or English, as the text is,
and is Piper's where a voice of that language is given. Those need a Python that has piper-tts.

Usage: espeak.py PORT [PIPER_VOICE.onnx...]
"""

import io
import json
import re
import subprocess
import sys
import wave
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def load_piper_voices(paths: list[str]) -> dict:
    if not paths:
        return {}
    from piper import PiperVoice

    return {Path(path).name[:2]: PiperVoice.load(path) for path in paths}


piper_voices = load_piper_voices(sys.argv[2:])


def speak_with_piper(text: str, language: str) -> bytes:
    audio = io.BytesIO()
    with wave.open(audio, "wb") as file:
        piper_voices[language].synthesize_wav(text, file)
    return audio.getvalue()


def speak(text: str, voice: str) -> bytes:
    if voice == "auto":
        voice = "ru" if re.search("[а-яё]", text, re.IGNORECASE) else "en-us"
        if voice[:2] in piper_voices:
            return speak_with_piper(text, voice[:2])
    command = ["espeak-ng", "--stdout", "--stdin", "-s", "160", "-v", voice]
    result = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
    if result.returncode:
        raise ValueError(result.stderr.decode())
    return result.stdout


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        try:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status, kind, body = 200, "audio/wav", speak(request["input"], request["voice"])
        except (KeyError, TypeError, ValueError, wave.Error) as error:
            status, kind, body = 400, "text/plain", f"cannot say this: {error}".encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
    print(f"listening on http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
