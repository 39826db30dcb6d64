"""Networks from other libraries in, and policies out as C or ONNX."""
