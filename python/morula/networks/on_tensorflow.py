"""Networks on a GPU, through TensorFlow."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from morula.networks.layers import Layer


def find_gpu() -> bool:
    """Whether TensorFlow can use a GPU. If so it will take only the memory it needs, so that workers can share it."""
    gpus = tf.config.list_physical_devices("GPU")
    try:
        for gpu in gpus:
            tf.config.experimental.set_memory_growth(gpu, True)
    except RuntimeError:
        pass  # The program that called us has already set TensorFlow up.
    return bool(gpus)


def compile_for_gpu(output: Layer) -> Callable[[NDArray[np.float32]], NDArray[np.float32]]:
    """One graph for inputs of every size. Inside it the channels are last, which TensorFlow runs everywhere."""
    shape = (1, *[None] * len(output.spacing), output.in_order()[0].channels)
    graph = tf.function(
        lambda batch: output.evaluate(batch, _operation), input_signature=[tf.TensorSpec(shape)], autograph=False
    )
    return lambda voxels: np.moveaxis(np.asarray(graph(np.moveaxis(voxels, 0, -1)[None]))[0], -1, 0)


def _operation(layer: Layer, inputs: list[Any]) -> Any:
    value = inputs[0]
    match layer.kind, *layer.settings:
        case "convolution", kernel, bias, strides:
            return tf.nn.convolution(value, kernel, list(strides), "SAME") + bias
        case "activation", name:
            return keras.activations.get(name)(value)
        case "pooling", size:
            return tf.nn.max_pool(value, list(size), list(size), "VALID")
        case "upsampling", size:
            for axis, times in enumerate(size, start=1):
                value = tf.gather(value, tf.range(tf.shape(value)[axis] * times) // times, axis=axis)
            return value
        case ("concatenation",):
            return tf.concat(inputs, -1)
        case _:
            return tf.add_n(inputs)
