import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageOps

import saccadia as sc
from saccadia.images import as_pixels, encode_srgb

RAMP = np.arange(256, dtype=np.uint8).reshape(16, 16)


@pytest.fixture
def reread(tmp_path):
    """Saves a picture or an array under a name, and reads it back."""

    def save_and_read(image, name, keep_alpha=False, **options):
        picture = image if isinstance(image, Image.Image) else Image.fromarray(image)
        picture.save(tmp_path / name, **options)
        return sc.read_image(tmp_path / name, keep_alpha=keep_alpha)

    return save_and_read


def difference(a, b):
    assert np.shape(a) == np.shape(b)
    return np.abs(np.subtract(a, b, dtype=float)).mean()


def rgb(grey):
    return np.dstack([grey] * 3)


def png_bytes(width, height, depth, colour_type, rows):
    """A PNG of a kind that Pillow cannot write, or whose header claims any size."""
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    packed = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))
    chunks = b"IHDR" + header, b"IDAT" + packed, b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def icc_profile(space, tags):
    """A minimal version 2 profile from XYZ."""
    table, data = struct.pack(">I", len(tags)), b""
    for name, content in tags.items():
        table += struct.pack(">4sII", name, 132 + 12 * len(tags) + len(data), len(content))
        data += content + bytes(-len(content) % 4)
    kind = b"scnr" + space + b"XYZ "
    header = struct.pack(">I4xI12s12x4s88x", 128 + len(table + data), 0x02100000, kind, b"acsp")
    return header + table + data


LINEAR = b"curv" + bytes(8)  # a curve with no points is the identity
LINEAR_GREY = icc_profile(b"GRAY", {b"kTRC": LINEAR})


def linear_with_red_and_blue_swapped():
    srgb = ImageCms.createProfile("sRGB")
    primaries = srgb.blue_colorant, srgb.green_colorant, srgb.red_colorant
    tags = {}
    for letter, (xyz, _) in zip((b"r", b"g", b"b"), primaries, strict=True):
        tags[letter + b"XYZ"] = struct.pack(">4s4x3i", b"XYZ ", *(round(65536 * v) for v in xyz))
        tags[letter + b"TRC"] = LINEAR
    return icc_profile(b"RGB ", tags)


def any_ink_is_black():
    """A CMYK profile: a table over the 16 corners of the inks, of which only bare paper is lit."""
    matrix = struct.pack(">9i", *(65536 * np.eye(3, dtype=int)).flat)
    lines = [0, 65535] * 4, [31595, 32768, 27030] + [0] * 45, [0, 65535] * 3
    values = b"".join(np.array(line, ">u2").tobytes() for line in lines)
    table = b"mft2" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + matrix + struct.pack(">HH", 2, 2) + values
    return icc_profile(b"CMYK", {b"A2B0": table})


@pytest.mark.parametrize(
    ("name", "options", "tolerance"),
    [
        ("a b é.PNG", {}, 0),
        ("really-png.jpg", {"format": "PNG"}, 0),
        ("no-suffix", {"format": "WEBP", "lossless": True, "method": 0}, 0),
        ("a.tif", {"compression": "tiff_lzw"}, 0),
        ("a.bmp", {}, 0),
        ("a.jpeg", {"quality": 95, "progressive": True}, 3),
        ("a.avif", {"quality": 90, "speed": 10}, 3),
    ],
)
def test_formats_are_told_by_content(reread, photo, name, options, tolerance):
    pixels = reread(photo[:101, :203], name, **options)
    assert pixels.dtype == np.uint8
    assert pixels.flags.writeable
    assert difference(pixels, photo[:101, :203]) <= tolerance


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(reread, photo, tmp_path, orientation):
    picture = Image.fromarray(photo)  # more than one band
    picture.getexif()[ExifTags.Base.Orientation] = orientation
    upright, exif = np.asarray(ImageOps.exif_transpose(picture)), picture.getexif().tobytes()
    assert np.array_equal(as_pixels(picture), upright)
    assert difference(reread(photo, "a.jpg", exif=exif, quality=95), upright) < 3
    assert difference(reread(photo, "a.tif", exif=exif), upright) == 0
    assert difference(reread(photo[..., 0], "grey.tif", exif=exif), rgb(upright[..., 0])) == 0


@pytest.mark.parametrize("name", ["a.png", "a.webp", "a.avif"])
def test_other_formats_are_set_upright(reread, photo, name):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    pixels = reread(photo[:40, :60], name, exif=exif, quality=95)
    assert difference(pixels, np.rot90(photo[:40, :60], -1)) < 3


@pytest.mark.parametrize(
    ("mode", "name"),
    [("1", "a.png"), ("L", "a.png"), ("P", "a.gif"), ("CMYK", "a.tif"), ("CMYK", "a.jpg")],
)
def test_modes_become_rgb(reread, photo, mode, name):
    picture = Image.fromarray(photo[:100]).convert(mode)
    assert difference(reread(picture, name, quality=100), picture.convert("RGB")) < 1


@pytest.mark.parametrize(
    ("values", "name"),
    [
        (RAMP * np.uint16(257), "a.png"),
        (RAMP * np.uint16(257), "a.pgm"),
        ((RAMP * np.uint16(257)).astype(">u2"), "a.tif"),
        (RAMP * np.int32(257), "a.tif"),
        (RAMP.astype(np.int32), "a.tif"),
        (RAMP / np.float32(255), "a.tif"),
        (RAMP.astype(np.float32), "a.tif"),
    ],
)
def test_deep_grey_keeps_its_range(reread, values, name):
    pixels = reread(values, name)
    assert pixels.dtype == np.uint16
    assert np.array_equal(pixels, rgb(RAMP * np.uint16(257)))


def test_every_16_bit_grey_survives(reread):
    values = np.arange(65536, dtype=np.uint16).reshape(256, 256)
    assert np.array_equal(reread(values, "a.png"), rgb(values))


@pytest.mark.parametrize("values", [RAMP * np.int32(2**23), RAMP / np.float32(100) - 1])
def test_an_unusual_range_is_stretched_with_a_warning(reread, values):
    with pytest.warns(sc.InputWarning, match="no usual range"):
        assert difference(reread(values, "a.tif") / 257, rgb(RAMP)) < 0.01


def test_a_float_file_with_nan_is_refused(reread):
    with pytest.raises(sc.InputError, match=r"a\.tif.*NaN"):
        reread(np.float32([[0, np.nan]]), "a.tif")


def test_16_bit_colour_is_read_to_8_bits(tmp_path, photo):
    rows = (photo[:20] * np.uint16(257)).astype(">u2")
    (tmp_path / "a.png").write_bytes(png_bytes(640, 20, 16, 2, rows))
    assert np.array_equal(sc.read_image(tmp_path / "a.png"), photo[:20])


@pytest.mark.parametrize(
    ("picture", "options"),
    [
        (Image.fromarray(np.uint8([[[9, 9, 9, 255], [1, 2, 3, 0]]])), {}),
        (Image.fromarray(np.uint8([[[9, 255], [1, 0]]])), {}),
        (Image.fromarray(np.uint8([[9, 1]])), {"transparency": 1}),
        (Image.fromarray(np.uint8([[9, 1]])).convert("P"), {"transparency": 1}),
        (Image.fromarray(np.uint8([[9, 1]])).convert("P"), {"transparency": b"\x80\0"}),
        (Image.fromarray(np.uint8([[[9, 9, 9], [1, 2, 3]]])), {"transparency": (1, 2, 3)}),
        (Image.fromarray(np.uint16([[9 * 257, 300]])), {"transparency": 300}),
    ],
)
def test_hidden_pixels_are_white(reread, picture, options):
    pixels = reread(picture, "a.png", **options)
    scale = np.iinfo(pixels.dtype).max // 255
    assert (pixels / scale).tolist() == [[[9] * 3, [255] * 3]]
    assert (reread(picture, "a.png", True, **options)[0, :, 3] / scale).tolist() == [255, 0]


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_colour_profile_is_applied(reread, photo, mode):
    picture = Image.fromarray(photo[100:200]).convert(mode)
    expected = 255 * encode_srgb(np.asarray(picture.convert("RGB"))[..., ::-1] / 255)
    pixels = reread(picture, "a.png", icc_profile=linear_with_red_and_blue_swapped())
    assert difference(pixels, expected) < 1


@pytest.mark.parametrize("values", [RAMP, np.dstack([RAMP, RAMP | 255]), RAMP * np.uint16(257)])
def test_a_grey_profile_is_applied(reread, values):
    pixels = reread(values, "a.png", icc_profile=LINEAR_GREY)
    assert difference(pixels / np.iinfo(pixels.dtype).max, rgb(encode_srgb(RAMP / 255))) < 0.005


def test_a_cmyk_profile_is_applied(reread):
    picture = Image.frombytes("CMYK", (2, 1), bytes([0, 0, 0, 0, 255, 0, 0, 0]))
    pixels = reread(picture, "a.tif", icc_profile=any_ink_is_black())
    assert difference(pixels, [[[255] * 3, [0] * 3]]) < 2


def test_srgb_mismatched_and_damaged_profiles_change_nothing(reread, photo):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for profile in srgb, LINEAR_GREY, any_ink_is_black():
        assert np.array_equal(reread(photo, "a.tif", icc_profile=profile), photo)
    with pytest.warns(sc.InputWarning, match="profile is damaged"):
        assert np.array_equal(reread(photo, "a.tif", icc_profile=srgb[:140]), photo)


@pytest.mark.parametrize("shape", [(1, 1), (1, 300_000), (300_000, 1), (3, 5)])
def test_thumbnails_and_banners(reread, shape):
    values = np.random.default_rng(0).integers(0, 256, (*shape, 3), dtype=np.uint8)
    assert np.array_equal(reread(values, "a.tif"), values)


def test_an_animation_gives_its_first_frame(reread):
    later = [Image.fromarray(255 - RAMP)]
    assert np.array_equal(reread(RAMP, "a.gif", save_all=True, append_images=later), rgb(RAMP))


def test_heic_is_read_upright(tmp_path, photo):
    pillow_heif = pytest.importorskip("pillow_heif")
    picture = Image.fromarray(photo[:64, :96])
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    pillow_heif.from_pillow(picture).save(tmp_path / "a.HEIC", quality=90, exif=exif.tobytes())
    assert difference(sc.read_image(tmp_path / "a.HEIC"), np.rot90(picture, -1)) < 3


def test_heic_without_the_extra_names_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    (tmp_path / "a.jpg").write_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")
    with pytest.raises(sc.InputError, match=r"HEIC.*\.\[heic\]"):
        sc.read_image(tmp_path / "a.jpg")


def test_van_hateren_files_are_linear_light(tmp_path):
    values = np.arange(1024 * 1536).reshape(1024, 1536).astype(">u2")
    values.tofile(tmp_path / "a.IML")
    image = sc.read_image(tmp_path / "a.IML")
    assert image.ppd == 60
    assert np.array_equal(image.luminance, values)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.png", None, "does not exist"),
        ("a.iml", None, "does not exist"),
        ("a.png", b"", "empty"),
        ("a.jpg", b"Not found", "not an image"),
        ("a.iml", b"1234", "3,145,728"),
        ("a.png", png_bytes(16_000, 16_000, 8, 2, []), "past the limit"),
        ("a.png", png_bytes(10**6, 10**6, 8, 2, []), "past the limit"),
    ],
)
def test_bad_files_are_named_with_the_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(sc.InputError, match=f"{name}.*{cause}"):
        sc.read_image(tmp_path / name)


@pytest.mark.filterwarnings("ignore::UserWarning")  # Pillow's, on damaged metadata
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF", "BMP"])
def test_truncated_files_are_refused_and_damage_raises_nothing_else(tmp_path, photo, kind):
    Image.fromarray(photo[200:240, :50]).save(whole := BytesIO(), kind)
    content, path = whole.getvalue(), tmp_path / "damaged"

    @given(st.integers(0, len(content) - 30), st.integers(0, 255))
    def check(position, byte):
        path.write_bytes(content[:position])
        with pytest.raises(sc.InputError, match="damaged"):
            sc.read_image(path)
        path.write_bytes(content[:position] + bytes([byte]) + content[position + 1 :])
        with suppress(sc.InputError):
            assert sc.read_image(path).shape[2] == 3

    check()


def test_pillows_own_limit_is_lifted_only_while_reading(tmp_path, photo, monkeypatch):
    Image.fromarray(photo).save(tmp_path / "a.tif")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    with ThreadPoolExecutor(4) as pool:
        for pixels in pool.map(sc.read_image, [tmp_path / "a.tif"] * 24):
            assert np.array_equal(pixels, photo)
    assert Image.MAX_IMAGE_PIXELS == 1000


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
def test_a_108_megapixel_photo_fits_in_a_gigabyte(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (12_000, 9_000), (200, 100, 50)).save(tmp_path / "a.jpg", exif=exif)
    script = """
import resource, sys
from saccadia.images import read_image, to_picture
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 10**9, used + 10**9))
pixels = read_image(sys.argv[1])
print(pixels.shape, to_picture(pixels, (300, 400)).getpixel((9, 9))[1])
"""
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", script, tmp_path / "a.jpg"]
    assert subprocess.check_output(command, text=True, timeout=120) == "(12000, 9000, 3) 100\n"


@pytest.mark.parametrize("bits", [8, 10, 12, 14])
@pytest.mark.parametrize("name", ["grey.png", "grey.tif", "grey.pgm", "colour.png", "colour.tif"])
def test_a_camera_that_fills_only_the_low_bits_is_seen_at_full_brightness(
    tmp_path, photo, caplog, bits, name
):
    shown = photo[:40, :60] if "colour" in name else photo[:40, :60, 0]
    shown = np.concatenate([shown, photo[200:240, :60] if "colour" in name else shown // 3])
    values = np.rint(shown / 255 * (2**bits - 1)).astype(np.uint16)
    if name == "colour.png":
        (tmp_path / name).write_bytes(png_bytes(60, 80, 16, 2, values.astype(">u2")))
    elif name == "colour.tif":
        assert pytest.importorskip("cv2").imwrite(tmp_path / name, values[..., ::-1])
    else:
        Image.fromarray(values).save(tmp_path / name)
    seen = np.asarray(sc.images.to_picture(sc.read_image(tmp_path / name)), int)
    assert np.abs(seen - np.atleast_3d(shown)).max() <= 1
    assert f"past {bits} bits" in caplog.text


def test_a_dark_picture_that_uses_16_bits_stays_dark(reread):
    values = RAMP // 16 * np.uint16(257)
    assert np.array_equal(reread(Image.fromarray(values), "a.png"), rgb(values))


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"%PDF-1.7\n", "a PDF document; `report`"),
        (b'\xef\xbb\xbf<?xml version="1.0"?>\n<!-- made -->\n<svg>', "an SVG drawing; `report`"),
        (b"<!DOCTYPE html><svg>", "a web page"),
        (b"\0\0\0 ftypisom", "an MP4 or QuickTime video; `simulate`"),
        (b"\x1a\x45\xdf\xa3", "a WebM"),
        (b"RIFF\0\0\0\0AVI LIST", "an AVI"),
        (b"\0\0\x01\xb3\x14\0\xf0\x13", "a video"),
    ],
)
def test_a_document_or_a_clip_is_named_and_not_called_damaged(tmp_path, content, kind):
    (tmp_path / "file").write_bytes(content + b" " * 200)
    with pytest.raises(sc.InputError, match=f"it is {kind}.* as PNG"):
        sc.read_image(tmp_path / "file")
