"""ONNX Runtime sessions, on the CPU or a GPU."""

import os
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.util.errors import InputError

_MOST_USEFUL_THREADS = 4
_CPU = "CPUExecutionProvider"
_CUDA = "CUDAExecutionProvider"
_TENSORRT = "TensorrtExecutionProvider"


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

    def choose(self, path: Path) -> Path:
        """The network at `path`, or its INT8 version where that is the one to run."""
        on_cpu = self.provider == "cpu" or _CUDA not in onnxruntime.get_available_providers()
        quantised = int8_twin(path)
        return quantised if self.precision == "auto" and on_cpu and quantised.is_file() else path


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
            with redirect_stdout(sys.stderr):  # It prints its complaints about CUDA, which would spoil --json.
                self._session = onnxruntime.InferenceSession(str(path), options, providers=_providers(runtime.provider))
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise InputError(f"{path} cannot be loaded as an ONNX network: {error}") from error
        # ONNX Runtime falls back to the CPU with no more than a printed line.
        self._session.disable_fallback()
        self.provider: str = self._session.get_providers()[0]
        if wanted and self.provider != wanted:
            raise InputError(
                f"The provider {runtime.provider} was asked for, and ONNX Runtime can only use {self.provider}. "
                "Install onnxruntime-gpu in place of onnxruntime, and check the NVIDIA driver: see docs/install.md."
            )
        self._inputs = [each.name for each in self._session.get_inputs()]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, *inputs: np.ndarray) -> np.ndarray:
        return self._session.run(None, dict(zip(self._inputs, inputs, strict=True)))[0]


def _providers(asked: str) -> list[Any]:
    available = onnxruntime.get_available_providers()
    if asked == "cpu" or _CUDA not in available:
        return [_CPU]
    if hasattr(onnxruntime, "preload_dlls"):  # Finds the CUDA libraries that pip installed.
        onnxruntime.preload_dlls()
    # The bands change size as the vessel rolls, and the default search would time every algorithm for each new size.
    providers: list[Any] = [(_CUDA, {"cudnn_conv_algo_search": "HEURISTIC"}), _CPU]
    if asked == "tensorrt" and _TENSORRT in available:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vision_chart_assoc" / "tensorrt"
        cache.mkdir(parents=True, exist_ok=True)
        providers.insert(0, (_TENSORRT, {"trt_engine_cache_enable": True, "trt_engine_cache_path": str(cache)}))
    return providers
