from types import SimpleNamespace

import onnxruntime
import pytest

from vision_chart_assoc.inference.runtime import Runtime
from vision_chart_assoc.util import resources

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


@pytest.mark.parametrize(
    ("usable", "runtime", "chosen"),
    [
        ([CPU], Runtime(), "refiner_int8"),
        ([CPU], Runtime(precision="fp32"), "refiner"),
        ([CUDA, CPU], Runtime(), "refiner"),
        ([CUDA, CPU], Runtime("cpu"), "refiner_int8"),
    ],
)
def test_the_gpu_build_runs_int8_wherever_it_ends_up_on_the_cpu(monkeypatch, usable, runtime, chosen):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: None, raising=False)
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda *_, **__: SimpleNamespace(get_providers=lambda: usable))
    assert runtime.choose(resources.MODELS / "horizon/refiner.onnx").stem == chosen
