"""StarDist's own Keras network, set up for training. Importing this module imports TensorFlow."""

import contextlib
import io
from pathlib import Path
from typing import Any

import h5py
import keras
import numpy as np
from keras import ops
from stardist import Rays_GoldenSpiral
from stardist.models import Config3D, StarDist3D
from stardist.rays3d import rays_from_json

from morula.atomic import write_bytes
from morula.images import VoxelSize
from morula.networks.training import use_bfloat16
from morula.segment.config import Config
from morula.train.batches import RAY_STARTS, Layout

RAYS = 96
OUTPUT_GAIN = 0.1
"""The two output layers start with this share of the usual weights, so that their first outputs are near the biases."""
FIRST_CENTRALITY = 0.03
FIRST_RAY_LENGTH = 4.0
"""The ray length in voxels at the start. With it and `FIRST_CENTRALITY` an untrained network already gives about the
average answer."""
CENTRALITY_WEIGHT = 4.0
"""The weight of the centrality's loss, against the rays' relative error."""
RAY_QUANTILE = 0.57
"""The quantile of a ray's possible lengths that is learnt. The overlap with an uncertain outline is best a little
outside its median."""


def new_config(voxel_size: VoxelSize) -> dict[str, Any]:
    """The content of `config.json` for the bundled model's design: a U-Net that is narrow at its fine levels,
    where the time goes, so that a CPU can train it.
    """
    anisotropy = tuple(size / min(voxel_size) for size in voxel_size)
    config = Config3D(
        rays=Rays_GoldenSpiral(RAYS, anisotropy=anisotropy),
        anisotropy=anisotropy,
        grid=(1, 2, 2),
        unet_n_filter_base=16,
        unet_expansion=3,
        net_conv_after_unet=32,
        # With plain ReLUs the lowest level, whose gradients are the weakest, dies in the first steps.
        unet_activation="leaky_relu",
        unet_last_activation="leaky_relu",
        train_patch_size=(24, 64, 64),
        train_batch_size=2,
    )
    return dict(vars(config))


class TrainableNetwork:
    """A StarDist network, and `model`, which shares its weights but gives ray lengths at chosen cells only."""

    def __init__(self, checked: Config, weights: Path | None, seed: int) -> None:
        keras.utils.set_random_seed(seed)
        config = Config3D(n_rays=checked.n_rays, backbone=checked.backbone)
        # StarDist and Keras make code of some settings, so they get the checked ones alone.
        vars(config).update(checked.model_dump())
        with contextlib.redirect_stdout(io.StringIO()):
            self._network = StarDist3D(config, basedir=None).keras_model
        centres, rays = self._network.get_layer("prob"), self._network.get_layer("dist")
        if weights:
            self._network.load_weights(weights)
        else:
            self._initialise(centres, rays)
        if _outgrows_kernels(checked):
            use_bfloat16([layer for layer in self._network.layers if layer not in (centres, rays)])

        directions = np.array(rays_from_json(config.rays_json).vertices, np.float64, order="C")
        patch, grid, (z, y, x) = config.train_patch_size, config.grid, config.anisotropy or (1, 1, 1)
        self.layout = Layout(tuple(patch), config.train_batch_size, tuple(grid), (z, y, x), directions)
        starts = keras.Input((RAY_STARTS,), dtype="int32")
        lengths = ops.reshape(rays(_AtCells()(rays.input, starts)), (-1, RAY_STARTS, config.n_rays))
        self.model = keras.Model([self._network.inputs[0], starts], [centres.output, lengths])
        self.losses = [_centrality_loss, _ray_loss]

    def write_weights(self, path: Path) -> None:
        """Write the weights in Keras 2's layout, which StarDist loads with either version of Keras."""
        # Layers are loaded by their order. Keras's own names count all layers that the process has made.
        weighted = [layer for layer in self._network.layers if layer.weights]
        layers = {f"layer_{number}": layer for number, layer in enumerate(weighted)}
        # In memory first: HDF5 meets a full disk with errors of its own, also after the file is closed.
        with h5py.File(content := io.BytesIO(), "w") as file:
            file.attrs.update(layer_names=list(layers), backend="tensorflow", keras_version="2.15.0")
            for name, layer in layers.items():
                group = file.create_group(name)
                group.attrs["weight_names"] = [weight.name for weight in layer.weights]
                for weight in layer.weights:
                    group[weight.name] = ops.convert_to_numpy(weight.value)
        write_bytes(path, content.getvalue())

    def _initialise(self, centres: Any, rays: Any) -> None:
        for layer in self._network.layers:
            if isinstance(layer, keras.layers.Conv3D):
                gain = OUTPUT_GAIN if layer in (centres, rays) else 1.0
                layer.kernel.assign(gain * keras.initializers.HeNormal()(layer.kernel.shape))
        centres.bias.assign([np.log(FIRST_CENTRALITY)])
        rays.bias.assign(np.full(rays.bias.shape, FIRST_RAY_LENGTH))


def _outgrows_kernels(config: Config) -> bool:
    """Whether a patch is larger than the kernels at the coarsest level too. If not, oneDNN's bfloat16 gradients are
    now and then NaN."""
    unet = config.backbone == "unet"
    coarsest = np.divide(config.train_patch_size, config.grid) / np.power(config.unet_pool, config.unet_n_depth * unet)
    return bool((coarsest > (config.unet_kernel_size if unet else config.resnet_kernel_size)).all())


class _AtCells(keras.layers.Layer):  # type: ignore[misc]
    """The features at flat cell numbers: from (batch, z, y, x, channels) to (batch, cells, 1, 1, channels)."""

    def __init__(self) -> None:
        super().__init__(autocast=False)

    def call(self, features: Any, cells: Any) -> Any:
        rows = ops.reshape(features, (-1, features.shape[-1]))
        count = ops.shape(cells)[0]
        first_rows = ops.arange(count)[:, None] * (ops.shape(rows)[0] // count)
        return ops.take(rows, cells + first_rows, axis=0)[:, :, None, None]

    def compute_output_spec(self, features: Any, cells: Any) -> Any:
        return keras.KerasTensor((*cells.shape, 1, 1, features.shape[-1]), features.dtype)


def _centrality_loss(truth: Any, predicted: Any) -> Any:
    return CENTRALITY_WEIGHT * truth[..., 1] * ops.binary_crossentropy(truth[..., :1], predicted)[..., 0]


def _ray_loss(truth: Any, predicted: Any) -> Any:
    """The error as a share of the nucleus's size, so that small nuclei count as much as large ones."""
    size = ops.mean(truth, axis=-1)
    error = ops.maximum(RAY_QUANTILE * (truth - predicted), (1 - RAY_QUANTILE) * (predicted - truth))
    return ops.divide_no_nan(2 * ops.mean(error, axis=-1), size)
