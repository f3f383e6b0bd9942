"""ONNX Runtime sessions, on the CPU or a GPU."""

import importlib.util
import logging
import os
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnxruntime.datasets import get_example

from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.util.errors import InputError

_log = logging.getLogger(__name__)
_MOST_USEFUL_THREADS = 4
_CPU = "CPUExecutionProvider"
_CUDA = "CUDAExecutionProvider"
_TENSORRT = "TensorrtExecutionProvider"
_NEEDS = {
    _CUDA: "onnxruntime-gpu in place of onnxruntime, and a working NVIDIA driver",
    _TENSORRT: "onnxruntime-gpu, a working NVIDIA driver, and TensorRT's libraries, which are installed separately",
}


@dataclass(frozen=True)
class Runtime:
    provider: str = "auto"
    """cpu, cuda, tensorrt, or auto for CUDA where it works."""
    threads: int = 0
    """0 is one for each core, up to four."""
    precision: str = "auto"
    """fp32, or auto for INT8 on the CPU where the model has it."""

    @classmethod
    def of(cls, config: VesselConfig) -> "Runtime":
        return cls(config.provider, config.threads, config.precision)

    @property
    def cores(self) -> int:
        return self.threads or min(os.cpu_count() or 1, _MOST_USEFUL_THREADS)

    @cached_property
    def on_cpu(self) -> bool:
        return self.provider == "cpu" or (self.provider == "auto" and not _cuda_works())

    def choose(self, path: Path) -> Path:
        """The network at `path`, or its INT8 version where that is the one to run."""
        quantised = int8_twin(path)
        return quantised if self.precision == "auto" and self.on_cpu and quantised.is_file() else path


def int8_twin(path: Path) -> Path:
    return path.with_stem(f"{path.stem}_int8")


ONE_CORE = Runtime("cpu", 1)


class Network:
    """An ONNX graph with one output."""

    def __init__(self, path: Path, runtime: Runtime) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = runtime.cores
        # Each session has its own threads, and idle ones that spin take the cores from the next network.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = 3
        wanted = {"cuda": _CUDA, "tensorrt": _TENSORRT}.get(runtime.provider)
        try:
            self._session = _open(path, options, "cpu" if runtime.on_cpu else runtime.provider)
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise InputError(f"{path} cannot be loaded as an ONNX network: {error}") from error
        # ONNX Runtime falls back to the CPU with no more than a printed line.
        self._session.disable_fallback()
        self.provider: str = self._session.get_providers()[0]
        if wanted and self.provider != wanted:
            raise InputError(
                f"The provider {runtime.provider} was asked for, and ONNX Runtime can only use {self.provider}. "
                f"It needs {_NEEDS[wanted]}: see docs/install.md."
            )
        self._inputs = [each.name for each in self._session.get_inputs()]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, *inputs: np.ndarray) -> np.ndarray:
        return self._session.run(None, dict(zip(self._inputs, inputs, strict=True)))[0]


def _cuda_works() -> bool:
    """onnxruntime-gpu lists CUDA as available even where there is no GPU, driver or library. Only a session tells."""
    if _CUDA not in onnxruntime.get_available_providers():
        return False
    works = _CUDA in _open(Path(get_example("sigmoid.onnx")), onnxruntime.SessionOptions(), "cuda").get_providers()
    if not works:
        _log.warning("onnxruntime-gpu cannot use a GPU here, so the networks run on the CPU.")
    return works


def _open(path: Path, options: onnxruntime.SessionOptions, provider: str) -> onnxruntime.InferenceSession:
    with redirect_stdout(sys.stderr):  # It prints its complaints about CUDA, which would spoil --json.
        return onnxruntime.InferenceSession(str(path), options, providers=_providers(provider))


def _providers(asked: str) -> list[Any]:
    available = onnxruntime.get_available_providers()
    if asked == "cpu" or _CUDA not in available:
        return [_CPU]
    if hasattr(onnxruntime, "preload_dlls"):  # Finds the CUDA libraries that pip installed.
        onnxruntime.preload_dlls()
    # The bands change size as the vessel rolls, and the default search would time every algorithm for each new size.
    providers: list[Any] = [(_CUDA, {"cudnn_conv_algo_search": "HEURISTIC"}), _CPU]
    if asked == "tensorrt" and _TENSORRT in available:
        if importlib.util.find_spec("tensorrt_libs"):  # pip's TensorRT loads its libraries when it is imported.
            importlib.import_module("tensorrt_libs")
        engines = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vision_chart_assoc" / "tensorrt"
        engines.mkdir(parents=True, exist_ok=True)
        providers.insert(0, (_TENSORRT, {"trt_engine_cache_enable": True, "trt_engine_cache_path": str(engines)}))
    return providers
