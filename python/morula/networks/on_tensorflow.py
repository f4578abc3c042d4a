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
    """One graph for batches of every size. Inside it the channels are last, which TensorFlow runs everywhere."""
    shape = (None, *[None] * len(output.spacing), output.in_order()[0].channels)
    graph = tf.function(
        lambda batch: output.evaluate(batch, _operation), input_signature=[tf.TensorSpec(shape)], autograph=False
    )
    return lambda batch: np.moveaxis(np.asarray(graph(np.moveaxis(batch, 1, -1))), -1, 1)


def _operation(layer: Layer, inputs: list[Any]) -> Any:
    value = inputs[0]
    match layer.kind, *layer.settings:
        case "convolution", kernel, bias, strides, same:
            return tf.nn.convolution(value, kernel, list(strides), "SAME" if same else "VALID") + bias
        case "transposed", kernel, bias, strides:
            shape = tf.concat([tf.shape(value)[:-1] * [1, *strides], [len(bias)]], 0)
            return tf.nn.conv_transpose(value, np.swapaxes(kernel, -1, -2), shape, list(strides), "SAME") + bias
        case "scaling", gain, shift:
            return value * gain + shift
        case "padding", before, after:
            return tf.pad(value, [(0, 0), *zip(before, after, strict=True), (0, 0)])
        case ("mean",):
            return tf.reduce_mean(value, list(range(1, len(layer.spacing) + 1)), keepdims=True)
        case "activation", name:
            return keras.activations.get(name)(value)
        case "pooling", size, strides, mean:
            return (tf.nn.avg_pool if mean else tf.nn.max_pool)(value, list(size), list(strides), "VALID")
        case "upsampling", size, True:
            return tf.image.resize(value, tf.shape(value)[1:-1] * size)
        case "upsampling", size, False:
            for axis, times in enumerate(size, start=1):
                value = tf.gather(value, tf.range(tf.shape(value)[axis] * times) // times, axis=axis)
            return value
        case ("concatenation",):
            return tf.concat(inputs, -1)
        case ("product",):
            return inputs[0] * inputs[1]
        case _:
            return tf.add_n(inputs)
