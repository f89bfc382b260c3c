"""The driver API's arrays, textures, surfaces and copies of boxes, in the runtime API's terms."""

from cocl.runtime import abi, contexts, records
from cocl.runtime.abi import CONSTANTS, RECORDS, Out
from cocl.runtime.api import arrays, textures, volumes
from cocl.runtime.api.volumes import Box
from cocl.runtime.arrays import Extent, Format
from cocl.runtime.errors import require
from cocl.runtime.records import Fields
from cocl.runtime.streams import Stream

# The kind and the bytes of a channel, by the number of its CUarray_format.
_CHANNELS = {
    CONSTANTS[name]: (f"cudaChannelFormatKind{kind}", int(size))
    for name in abi.ENUMS["CUarray_format"]
    for kind, size in [abi.COMMENTS[name].split()]
}
_FORMAT_NUMBERS = {channel: number for number, channel in _CHANNELS.items()}

# The field of cudaTextureDesc that each flag sets.
_SWITCHES = {
    "CU_TRSF_NORMALIZED_COORDINATES": "normalizedCoords",
    "CU_TRSF_SRGB": "sRGB",
    "CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION": "disableTrilinearOptimization",
    "CU_TRSF_SEAMLESS_CUBEMAP": "seamlessCubemap",
}


def _format(number: int, channels: int) -> Format:
    require(number in _CHANNELS, f"{number} is no CUarray_format")
    require(channels in (1, 2, 4), "a texel has 1, 2 or 4 channels")
    kind, size = _CHANNELS[number]
    return Format(kind, channels, size)


# Arrays


def _shape(record: str, address: int) -> tuple[Format, Extent, int]:
    fields = records.read(record, address)
    extent = Extent(fields["Width"], fields["Height"], fields.get("Depth", 0))
    return _format(fields["Format"], fields["NumChannels"]), extent, fields.get("Flags", 0)


def cuArrayCreate(handle: Out, description: int) -> None:
    arrays.allocate(handle, *_shape("CUDA_ARRAY_DESCRIPTOR", description))
    contexts.own(handle.get(), arrays.cudaFreeArray)


def cuArray3DCreate(handle: Out, description: int) -> None:
    arrays.allocate(handle, *_shape("CUDA_ARRAY3D_DESCRIPTOR", description))
    contexts.own(handle.get(), arrays.cudaFreeArray)


def cuMipmappedArrayCreate(handle: Out, description: int, levels: int) -> None:
    arrays.allocate_mipmap(handle, *_shape("CUDA_ARRAY3D_DESCRIPTOR", description), levels)
    contexts.own(handle.get(), arrays.cudaFreeMipmappedArray)


def cuArrayDestroy(handle: int) -> None:
    arrays.find_level(handle)
    arrays.cudaFreeArray(handle)
    contexts.disown(handle)


def cuMipmappedArrayDestroy(handle: int) -> None:
    arrays.find_mipmap(handle)
    arrays.cudaFreeMipmappedArray(handle)
    contexts.disown(handle)


def _describe(record: str, handle: int) -> bytes:
    array, number, _ = arrays.find_level(handle)
    kind, channels, size = array.format
    fields = dict(zip(("Width", "Height", "Depth"), array.extents[number], strict=True))
    fields |= {"Format": _FORMAT_NUMBERS[kind, size], "NumChannels": channels, "Flags": array.flags}
    return records.pack(record, {name: fields[name] for name in RECORDS[record]["fields"]})


def cuArrayGetDescriptor(description: Out, handle: int) -> None:
    description.write(_describe("CUDA_ARRAY_DESCRIPTOR", handle))


def cuArray3DGetDescriptor(description: Out, handle: int) -> None:
    description.write(_describe("CUDA_ARRAY3D_DESCRIPTOR", handle))


# Copies


def _end(copy: Fields, side: str, extent: Extent) -> Box:
    """A pitch or a height of 0 means that the box reaches to the edge."""
    end = {name.removeprefix(side): value for name, value in copy.items() if name.startswith(side)}
    x, y, z = end["XInBytes"], end["Y"], end.get("Z", 0)
    require(not end.get("LOD"), f"{side}LOD is not 0")
    kind = records.enumerator("CUmemorytype", end["MemoryType"])
    if kind == "CU_MEMORYTYPE_ARRAY":
        return Box.in_array(arrays.find_level(end["Array"]).image, extent, x, y, z)
    pointer = {
        "ptr": end["Host" if kind == "CU_MEMORYTYPE_HOST" else "Device"],
        "pitch": end["Pitch"] or x + extent.width,
        "ysize": end.get("Height") or y + extent.height,
    }
    return Box.in_memory(pointer, extent, x, y, z)


def _copy(record: str, address: int, stream: Stream | None) -> None:
    copy = records.read(record, address)
    if all(extent := Extent(copy["WidthInBytes"], copy["Height"], copy.get("Depth", 1))):
        target, source = (_end(copy, side, extent) for side in ("dst", "src"))
        volumes.copy_box(target, source, extent, "cudaMemcpyDefault", stream)


def cuMemcpy2D(copy: int) -> None:
    _copy("CUDA_MEMCPY2D", copy, None)


def cuMemcpy2DAsync(copy: int, stream: Stream) -> None:
    _copy("CUDA_MEMCPY2D", copy, stream)


def cuMemcpy3D(copy: int) -> None:
    _copy("CUDA_MEMCPY3D", copy, None)


def cuMemcpy3DAsync(copy: int, stream: Stream) -> None:
    _copy("CUDA_MEMCPY3D", copy, stream)


def cuMemcpyHtoA(array: int, offset: int, source: int, size: int) -> None:
    volumes.cudaMemcpyToArray(array, offset, 0, source, size, "cudaMemcpyDefault")


def cuMemcpyHtoAAsync(array: int, offset: int, source: int, size: int, stream: Stream) -> None:
    volumes.cudaMemcpyToArrayAsync(array, offset, 0, source, size, "cudaMemcpyDefault", stream)


def cuMemcpyAtoH(target: int, array: int, offset: int, size: int) -> None:
    volumes.cudaMemcpyFromArray(target, array, offset, 0, size, "cudaMemcpyDefault")


def cuMemcpyAtoHAsync(target: int, array: int, offset: int, size: int, stream: Stream) -> None:
    volumes.cudaMemcpyFromArrayAsync(target, array, offset, 0, size, "cudaMemcpyDefault", stream)


def cuMemcpyAtoA(target: int, to_offset: int, source: int, offset: int, size: int) -> None:
    kind = "cudaMemcpyDefault"
    volumes.cudaMemcpyArrayToArray(target, to_offset, 0, source, offset, 0, size, kind)


cuMemcpy2DUnaligned = cuMemcpy2D
cuMemcpyDtoA = cuMemcpyHtoA
cuMemcpyAtoD = cuMemcpyAtoH


# Textures and surfaces


def _resource(address: int) -> bytes:
    """The cudaResourceDesc of the same meaning."""
    kind, union, flags = records.read("CUDA_RESOURCE_DESC", address).values()
    abi.check_flags(flags)
    for shape in ("Linear", "Pitch2D"):
        if kind == CONSTANTS[f"cudaResourceType{shape}"]:
            fields = records.unpack(f"CUDA_RESOURCE_DESC_{shape.upper()}", union)
            format = _format(fields.pop("format"), fields.pop("numChannels"))
            fields["desc"] = records.pack("cudaChannelFormatDesc", format.fields)
            union = records.pack(f"cudaResourceDesc{shape}", fields)
    return records.pack("cudaResourceDesc", {"resType": kind, "res": union})


def _sampling(address: int, format: Format) -> bytes:
    """The cudaTextureDesc of the same meaning. Integers of 32 bits are never made floats."""
    data = records.image("CUDA_TEXTURE_DESC", address)
    fields = records.unpack("CUDA_TEXTURE_DESC", data)
    abi.check_flags(flags := fields.pop("flags"), "CU_TRSF_READ_AS_INTEGER", *_SWITCHES)
    fields |= {field: bool(flags & CONSTANTS[flag]) for flag, field in _SWITCHES.items()}
    fields["borderColor"] = records.raw_field("CUDA_TEXTURE_DESC", data, "borderColor")
    if format.channel_bytes < 4 and not flags & CONSTANTS["CU_TRSF_READ_AS_INTEGER"]:
        fields["readMode"] = CONSTANTS["cudaReadModeNormalizedFloat"]
    return records.pack("cudaTextureDesc", fields)


def cuTexObjectCreate(handle: Out, resource: int, sampling: int, view: int) -> None:
    description = _resource(resource)
    format = textures.resource_of(description).images[0].format
    handle.set(textures.create_texture(description, _sampling(sampling, format), view))


def cuSurfObjectCreate(handle: Out, resource: int) -> None:
    handle.set(textures.create_surface(_resource(resource)))
