python_install knowledge-peers lancedb chromadb qdrant-client sentencepiece onnxruntime==1.23.2
