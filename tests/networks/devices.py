"""The GPU's code, on a computer that may have none."""

import pytest

from morula.networks import devices


def use_torch(monkeypatch):
    """Run networks through PyTorch: on its GPU if it has one, else on its CPU."""
    pytest.importorskip("torch")
    from morula.networks.on_torch import find_device

    monkeypatch.setenv("NVIDIA_TF32_OVERRIDE", "0")
    monkeypatch.setattr(devices, "choice", lambda: devices.Choice(*find_device() or ("cpu", "a stand-in")))
