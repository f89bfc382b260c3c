"""Texture and surface objects: each is the device address of a descriptor that sampling reads."""

from dataclasses import dataclass
from typing import Self

from cocl.runtime import records, transfers
from cocl.runtime.abi import CONSTANTS
from cocl.runtime.arrays import MAX_LINEAR_TEXELS, MAX_SIDE, Array, Extent, Format, Image, Owner
from cocl.runtime.device import Device
from cocl.runtime.errors import CudaError, PlatformError, Status, require
from cocl.runtime.memory import Allocation, Use
from cocl.runtime.records import Fields

_CLAMP = CONSTANTS["cudaAddressModeClamp"]


@dataclass(frozen=True)
class Resource:
    """What an object reads: an image, or one for each level of a mipmap."""

    images: list[Image]
    is_sampled: bool = True  # false for linear memory, which has no modes but the read mode
    is_cubemap: bool = False
    is_mipmap: bool = False

    @classmethod
    def of_array(cls, array: Array, level: int | None) -> Self:
        """One level of the array, or all."""
        images = array.images if level is None else [array.images[level]]
        return cls(images, is_cubemap=array.is_cubemap, is_mipmap=level is None)

    @classmethod
    def linear(cls, device: Device, address: int, format: Format, size: int) -> Self:
        """The texture ends with the allocation, as programs pass UINT_MAX for "all"."""
        allocation = _texel_memory(device, address, format)
        size = min(size, allocation.address + allocation.size - address)
        width = size // format.size
        require(width <= MAX_LINEAR_TEXELS, f"a texture has at most {MAX_LINEAR_TEXELS} texels")
        return cls([Image(address, format, Extent(width, 1, 1), size)], is_sampled=False)

    @classmethod
    def pitched(
        cls, device: Device, address: int, format: Format, width: int, height: int, pitch: int
    ) -> Self:
        _texel_memory(device, address, format)
        image = Image(address, format, Extent(width, height, 1), pitch)
        require(0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE, f"a side is 1 to {MAX_SIDE}")
        require(image.row_bytes <= pitch, "a row is wider than its pitch")
        require(pitch % format.size == 0, "the pitch is not a whole number of texels")
        transfers.rows(device.memory, address, image.row_bytes, height, pitch)
        return cls([image])


def _texel_memory(device: Device, address: int, format: Format) -> Allocation:
    if (allocation := device.memory.find(address)) is None:
        raise CudaError(Status.INVALID_VALUE, f"{address:#x} is not device memory")
    is_mapped = device.backend.maps_host_memory and allocation.use is not Use.REGISTERED
    if not (allocation.region or device.memory.is_host_memory or is_mapped):
        reason = f"kernels cannot reach the host memory at {address:#x}, so it can be no texture"
        raise PlatformError(Status.NOT_SUPPORTED, reason)
    require(address % format.size == 0, f"{address:#x} is not aligned to a texel")
    return allocation


class Descriptors(Owner):
    """The memory behind an object."""

    def __init__(self, device: Device, data: bytes) -> None:
        super().__init__(device, len(data))
        self.write(data)

    def write(self, data: bytes) -> None:
        self.device.memory.write(self.allocation, 0, data)


def describe(resource: Resource, sampling: bytes | None = None) -> bytes:
    """The descriptors of a texture with this cudaTextureDesc, or else of a surface."""
    modes = {} if sampling is None else _modes(resource, sampling)
    return b"".join(
        records.pack("cudaObjectDescriptor", _layout(image) | modes) for image in resource.images
    )


def _layout(image: Image) -> Fields:
    return {
        "address": image.address,
        "pitch": (image.pitch, image.pitch * image.extent.height),
        "size": image.extent,
        "texelBytes": image.format.size,
        "channelBytes": image.format.channel_bytes,
        "isSigned": image.format.kind == "cudaChannelFormatKindSigned",
    }


def _modes(resource: Resource, sampling: bytes) -> Fields:
    wanted = records.unpack("cudaTextureDesc", sampling)
    for feature in ("sRGB", "seamlessCubemap"):
        if wanted[feature]:
            raise PlatformError(Status.NOT_SUPPORTED, f"cocl has no {feature} textures")
    format = resource.images[0].format
    conversion = _conversion(format, wanted["readMode"])
    modes: Fields = {"conversion": CONSTANTS[f"cudaTexelConversion{conversion}"]}
    if not resource.is_sampled:
        return modes
    gives_floats = format.is_float or conversion != "None"
    is_normalized = bool(wanted["normalizedCoords"]) or resource.is_cubemap or resource.is_mipmap
    modes |= {
        "isLinear": _is_linear(wanted["filterMode"], gives_floats),
        "isNormalized": is_normalized,
        "addressMode": tuple(
            _CLAMP if resource.is_cubemap else _address_mode(mode, is_normalized)
            for mode in wanted["addressMode"]
        ),
        # For integer texels it holds integers, whose bits must not pass through a Python float.
        "border": records.raw_field("cudaTextureDesc", sampling, "borderColor"),
    }
    if resource.is_mipmap:
        last = len(resource.images) - 1
        modes |= {
            "blendsLevels": _is_linear(wanted["mipmapFilterMode"], gives_floats),
            "levelBias": wanted["mipmapLevelBias"],
            "minLevel": min(max(0, wanted["minMipmapLevelClamp"]), last),
            "maxLevel": min(max(0, wanted["maxMipmapLevelClamp"]), last),
        }
    return modes


def _conversion(format: Format, read_mode: int) -> str:
    mode = records.enumerator("cudaTextureReadMode", read_mode)
    if format.is_float:
        return "Half" if format.channel_bytes == 2 else "None"
    if mode == "cudaReadModeElementType":
        return "None"
    reason = "32-bit integers cannot be normalised"
    require(format.channel_bytes < 4, reason, Status.INVALID_NORM_SETTING)
    return "Normalize"


def _is_linear(filter_mode: int, gives_floats: bool) -> bool:
    is_linear = records.enumerator("cudaTextureFilterMode", filter_mode) == "cudaFilterModeLinear"
    reason = "integers can be filtered only with cudaReadModeNormalizedFloat"
    require(gives_floats or not is_linear, reason, Status.INVALID_FILTER_SETTING)
    return is_linear


def _address_mode(mode: int, is_normalized: bool) -> int:
    """Only normalised coordinates wrap and mirror."""
    is_border = records.enumerator("cudaTextureAddressMode", mode) == "cudaAddressModeBorder"
    return mode if is_normalized or is_border else _CLAMP
