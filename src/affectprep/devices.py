"""Put Keras on the device that a study asks for, under TensorFlow or JAX."""

import ctypes
import os
import platform
import resource
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import keras
import numpy as np

from affectprep.errors import UserError
from affectprep.files import cache_folder

PRECISION = {"cpu": "float32", "gpu": "mixed_bfloat16", "tpu": "mixed_bfloat16"}
RUNTIMES = {
    ("gpu", "tensorflow"): "pip install 'affectprep[gpu]'",
    ("gpu", "jax"): "pip install 'jax[cuda12]'",
    ("tpu", "jax"): "pip install 'jax[tpu]'",
}


@dataclass(frozen=True)
class Devices:
    scope: Callable[[], AbstractContextManager[Any]]  # build and compile models within it
    count: int


def use_device(device: str, threads: int, replicas: int = 1, mixed: bool = True) -> Devices:
    """Call before any model is built. A device that is absent is an error, never a slow CPU run.

    Several replicas on the CPU are virtual devices, which test the distributed path.
    """
    choose = _tensorflow if keras.backend.backend() == "tensorflow" else _jax
    devices = choose(device, threads, replicas)
    keras.config.set_dtype_policy(PRECISION[device] if mixed else "float32")
    return devices


def keep_freed_memory() -> None:
    """Or glibc hands each step's large tensors back to Linux, which must clear their pages again.

    That is an eighth of fine-tuning's time on one thread. Several would wait for the one arena.
    """
    if platform.libc_ver()[0] == "glibc":
        arena_max, mmap_max, trim_threshold = -8, -4, -1  # as in malloc.h
        for option, value in (arena_max, 1), (mmap_max, 0), (trim_threshold, 2**31 - 1):
            ctypes.CDLL(None).mallopt(option, value)


def feed(arrays: dict[str, np.ndarray], batch: int) -> dict[str, Any]:
    """The arguments that have `fit` go through whole batches, in order."""
    if keras.backend.backend() != "tensorflow":
        return {"x": arrays, "batch_size": batch}
    import tensorflow as tf

    # Keras would turn the autotuner on. Its sleep doubles, and each call would wait for it to wake.
    options = tf.data.Options()
    options.autotune.enabled = False
    batches = {name: array.reshape(-1, batch, *array.shape[1:]) for name, array in arrays.items()}
    return {"x": tf.data.Dataset.from_tensor_slices(batches).with_options(options)}


def _tensorflow(device: str, threads: int, replicas: int) -> Devices:
    import tensorflow as tf

    with suppress(RuntimeError):  # raised once TensorFlow has started, and these are already set
        tf.config.threading.set_intra_op_parallelism_threads(threads)
        tf.config.threading.set_inter_op_parallelism_threads(max(threads, replicas))
        if device == "cpu":
            tf.config.set_visible_devices([], "GPU")
            virtual = [tf.config.LogicalDeviceConfiguration()] * replicas
            tf.config.set_logical_device_configuration(
                tf.config.list_physical_devices("CPU")[0], virtual
            )

    if device == "tpu":
        # Without a name, the resolver would go and ask a cloud's metadata service for one.
        if not (name := os.environ.get("TPU_NAME")):
            raise UserError("device: tpu needs TPU_NAME to be set (to `local` on a TPU machine).")
        resolver = tf.distribute.cluster_resolver.TPUClusterResolver(name)
        tf.config.experimental_connect_to_cluster(resolver)
        tf.tpu.experimental.initialize_tpu_system(resolver)
        strategy = tf.distribute.TPUStrategy(resolver)
        _require(device, replicas, strategy.num_replicas_in_sync)
        return Devices(strategy.scope, strategy.num_replicas_in_sync)

    found = [logical.name for logical in tf.config.list_logical_devices(device.upper())]
    _require(device, replicas, len(found))
    if replicas == 1:
        return Devices(nullcontext, 1)
    return Devices(_mirrored(*found[:replicas]).scope, replicas)


@cache
def _mirrored(*devices: str) -> Any:
    """A second strategy in one process would take the first one's channels."""
    import tensorflow as tf

    return tf.distribute.MirroredStrategy(list(devices))


def _jax(device: str, threads: int, replicas: int) -> Devices:
    import jax

    if device == "cpu" and replicas > 1:
        # A virtual device holds a thread of XLA's pool while it waits for the others. With only
        # a thread for each core, they can wait for ever.
        os.environ.setdefault("PJRT_NPROC", str(max(16 * replicas, os.cpu_count() or 1)))
        jax.config.update("jax_cpu_enable_async_dispatch", False)
    if device != "cpu" and not jax.config.jax_compilation_cache_dir:
        # A study has many jobs of one shape, and compiling is most of a short one.
        jax.config.update("jax_compilation_cache_dir", str(cache_folder() / "jax"))
    with suppress(RuntimeError):  # as above
        jax.config.update("jax_platforms", {"gpu": "cuda,cpu", "tpu": "tpu,cpu"}.get(device, "cpu"))
        jax.config.update("jax_num_cpu_devices", replicas if device == "cpu" else 1)
    try:
        found = jax.devices(device)
    except RuntimeError, AssertionError:
        found = []
    _require(device, replicas, len(found))
    if replicas > 1:
        keras.distribution.set_distribution(
            keras.distribution.DataParallel(devices=found[:replicas], auto_shard_dataset=False)
        )
    return Devices(nullcontext, replicas)


def _require(device: str, wanted: int, found: int) -> None:
    if found < wanted:
        backend = keras.backend.backend()
        raise UserError(
            f"the study asks for {wanted} {device.upper()}, but {backend} sees {found}. Install its"
            f" runtime ({RUNTIMES.get((device, backend), 'see its docs')}), or set `device: cpu`."
        )


def most_memory_mb(device: str) -> float | None:
    """That this process has held on its first device, if the backend tells."""
    if device == "cpu":
        most = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return most / (1e6 if sys.platform == "darwin" else 1e3)
    with suppress(ValueError, KeyError, TypeError):
        if keras.backend.backend() == "tensorflow":
            import tensorflow as tf

            return (
                float(tf.config.experimental.get_memory_info(f"{device.upper()}:0")["peak"]) / 1e6
            )
        import jax

        return float(jax.devices(device)[0].memory_stats()["peak_bytes_in_use"]) / 1e6
    return None
