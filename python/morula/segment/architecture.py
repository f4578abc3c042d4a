"""StarDist's two backbones as layers, cut into three parts that can each be tiled and skipped on their own."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from morula.networks.layers import Activation, Layer, Sizes
from morula.networks.weights import Weights
from morula.segment.config import Config

POINTWISE = (1, 1, 1)


@dataclass(frozen=True)
class NetworkParts:
    """Stem, trunk and head each take the output of the one before."""

    stem: Layer
    """The layers from voxels to the cells of the model's grid. They do most of the work, and have a short reach."""
    trunk: Layer
    """The middle layers, which have the long reach."""
    head: Layer
    """The logit of each cell's probability: wide, and a short reach."""
    reader: Layer
    """The head for single cells: from the trunk's flattened `window` around one, its logit and each ray's length."""
    window: Sizes


def build_parts(config: Config, weights: Weights) -> NetworkParts:
    """The network that a config describes, with its weights."""
    if config.backbone == "unet":
        stem, trunk = _unet(config, weights)
        filters, size, activation = config.net_conv_after_unet, config.unet_kernel_size, config.unet_activation
    else:
        stem, trunk = _resnet(config, weights)
        filters, size, activation = config.net_conv_after_resnet, config.resnet_kernel_size, config.resnet_activation

    head, reader = _start(trunk), _start(trunk)
    if filters > 0:
        kernel, bias = weights.convolution((*size, trunk.channels, filters))
        head = head.convolved(kernel, bias).activated(activation)
        flat = np.moveaxis(kernel, 3, 0).reshape(*POINTWISE, -1, filters)
        reader = Layer.input(flat.shape[3], 3).convolved(flat, bias).activated(activation)
    outputs = [weights.convolution((*POINTWISE, head.channels, count)) for count in (1, config.n_rays)]
    kernel, bias = (np.concatenate(parts, axis=-1) for parts in zip(*outputs, strict=True))
    if config.n_classes is None:  # A model that also classifies its nuclei has a further head, which is not used.
        weights.check_all_used()
    window = size if filters > 0 else POINTWISE
    return NetworkParts(stem, trunk, head.convolved(*outputs[0]), reader.convolved(kernel, bias), window)


def without_margins(stem: Layer) -> Layer | None:
    """A U-Net's stem that pads along z alone, so that each layer computes only what the next one needs.

    Along y and x its input is larger than its result by the stem's reach on each side. Other stems have no such form.
    """
    layer, *others = stem.in_order()
    for old in others:
        if old.kind in ("activation", "pooling"):
            layer = replace(old, inputs=(layer,))
        elif old.kind == "convolution" and old.settings[2] == POINTWISE and np.prod(old.settings[0].shape[:3]) % 2:
            kernel, bias, *_ = old.settings
            planes = (len(kernel) // 2, 0, 0)
            layer = layer.padded(planes, planes).convolved(kernel, bias, same=False)
        else:
            return None
    return layer


def _unet(config: Config, weights: Weights) -> tuple[Layer, Layer]:
    size, repeats = config.unet_kernel_size, config.unet_n_conv_per_depth

    def block(layer: Layer, depth: int, activation: Activation = config.unet_activation) -> Layer:
        filters = int(config.unet_n_filter_base * config.unet_expansion ** max(depth, 0))
        return _convolved(layer, weights, filters, size, activation, normalised=config.unet_batch_norm)

    stem = Layer.input(1, 3)
    for halving in _halvings(config.grid):
        for _ in range(repeats):
            stem = _convolved(stem, weights, config.unet_n_filter_base, size, config.unet_activation)
        stem = stem.pooled(halving)

    layer, skips = _start(stem), []
    for depth in range(config.unet_n_depth):
        for _ in range(repeats):
            layer = block(layer, depth)
        skips.append(layer)
        layer = layer.pooled(config.unet_pool)
    for depth in range(config.unet_n_depth, -1, -1):
        if is_rising := depth < config.unet_n_depth:
            layer = layer.upsampled(config.unet_pool).joined(skips[depth])
        for _ in range(repeats - 1):
            layer = block(layer, depth)
        last = config.unet_last_activation if is_rising and depth == 0 else None
        layer = block(layer, depth - 1, last or config.unet_activation)
    return stem, layer


def _resnet(config: Config, weights: Weights) -> tuple[Layer, Layer]:
    size, activation, normalised = config.resnet_kernel_size, config.resnet_activation, config.resnet_batch_norm

    def block(start: Layer, strides: Sizes) -> Layer:
        filters = start.channels * (1 if strides == POINTWISE else 2)
        layer = _convolved(start, weights, filters, size, activation, strides, normalised=normalised)
        for _ in range(config.resnet_n_conv_per_block - 2):
            layer = _convolved(layer, weights, filters, size, activation, normalised=normalised)
        layer = _convolved(layer, weights, filters, size, normalised=normalised)
        shortcut = start if strides == POINTWISE else _convolved(start, weights, filters, POINTWISE, strides=strides)
        return shortcut.plus(layer).activated(activation)

    stem = Layer.input(1, 3)
    for first_size in ((7, 7, 7), (3, 3, 3)):
        stem = _convolved(stem, weights, config.resnet_n_filter_base, first_size)
    halvings = list(_halvings(config.grid))
    for halving in halvings:
        stem = block(stem, halving)
    layer = _start(stem)
    for _ in range(config.resnet_n_blocks - len(halvings)):
        layer = block(layer, POINTWISE)
    return stem, layer


def _halvings(grid: Sizes) -> Iterator[Sizes]:
    """The steps from voxels down to the grid."""
    for done in range(max(grid).bit_length() - 1):
        yield tuple(2 if step > 2**done else 1 for step in grid)


def _start(previous: Layer) -> Layer:
    return Layer.input(previous.channels, 3)


def _convolved(
    layer: Layer,
    weights: Weights,
    filters: int,
    size: Sizes,
    activation: Activation = "linear",
    strides: Sizes = POINTWISE,
    *,
    normalised: bool = False,
) -> Layer:
    kernel, bias = weights.convolution((*size, layer.channels, filters), normalised=normalised)
    return layer.convolved(kernel, bias, strides).activated(activation)
