"""ONNX Runtime sessions and model folders."""
