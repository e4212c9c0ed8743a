"""The model folder, the ONNX runner and labelling."""
