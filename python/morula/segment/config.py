"""The parts of StarDist's `config.json` and `thresholds.json` that Morula uses. Nothing else is handed on."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PositiveFloat

from morula.networks.layers import Activation

Count = Annotated[int, Field(ge=1, le=4096)]
Small = Annotated[int, Field(ge=1, le=32)]
Triple = tuple[Small, Small, Small]


def _powers_of_two(grid: Triple) -> Triple:
    if any(step & (step - 1) for step in grid):
        raise ValueError("must be powers of two")
    return grid


class RaySet(BaseModel):
    """Which directions the distances are measured in."""

    # StarDist evaluates this name as Python, so only its own classes pass.
    name: Literal["Rays_GoldenSpiral", "Rays_Explicit", "Rays_Cartesian", "Rays_Tetra", "Rays_Octo"]
    kwargs: dict[str, Any]


class Config(BaseModel):
    """A StarDist-3D network. The defaults are StarDist's, for files from versions that lacked a setting."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    n_dim: Literal[3]
    axes: Literal["ZYXC"] = "ZYXC"
    n_channel_in: Literal[1]
    n_rays: Count
    rays_json: RaySet
    grid: Annotated[Triple, AfterValidator(_powers_of_two)]
    anisotropy: tuple[PositiveFloat, PositiveFloat, PositiveFloat] | None = None
    n_classes: Count | None = None
    backbone: Literal["unet", "resnet"]
    train_patch_size: tuple[Count, Count, Count] = (128, 128, 128)
    train_batch_size: Count = 1

    unet_n_depth: Annotated[int, Field(ge=0, le=8)] = 2
    unet_kernel_size: Triple = (3, 3, 3)
    unet_n_filter_base: Count = 32
    unet_n_conv_per_depth: Small = 2
    unet_pool: Triple = (2, 2, 2)
    unet_activation: Activation = "relu"
    unet_last_activation: Activation | None = "relu"
    unet_batch_norm: bool = False
    unet_expansion: PositiveFloat = 2
    net_conv_after_unet: int = 128

    resnet_n_blocks: Small = 4
    resnet_kernel_size: Triple = (3, 3, 3)
    resnet_n_filter_base: Count = 32
    resnet_n_conv_per_block: Small = 3
    resnet_activation: Activation = "relu"
    resnet_batch_norm: bool = False
    net_conv_after_resnet: int = 128


class Thresholds(BaseModel):
    """The defaults are StarDist's, for a folder without `thresholds.json`."""

    model_config = ConfigDict(frozen=True)

    prob: Annotated[float, Field(gt=0, lt=1)] = 0.5
    """The least probability of a nucleus's centre."""
    nms: Annotated[float, Field(ge=0, le=1)] = 0.4
    """Two candidates that share more than this much of the smaller one are the same nucleus."""
