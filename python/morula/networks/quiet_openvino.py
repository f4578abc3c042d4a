"""OpenVINO without its telemetry. This is the only module that may import it."""

import sys

# Importing OpenVINO sends a usage event. It falls back to a silent stub where this module cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402
from openvino import opset13 as ops  # noqa: E402

__all__ = ["openvino", "ops"]
