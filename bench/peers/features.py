"""The peers of the detectors and of matching, and a comparison of FAST's points with OpenCV's."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from . import core
from .timing import Prepare
from .work import Array, Call, UnsupportedError, Work

# OpenCV's modules are created at run time, and its type stubs lack them.
opencv: Any = cv2


def planes_of(images: Array) -> list[Array]:
    return list(images[..., 0]) if images.ndim == 4 else [images]


def as_bytes(image: Any, work: Work) -> Any:
    return image if work.first.dtype == np.uint8 else cv2.convertScaleAbs(image)


def kiln_command() -> str:
    """The one that this run is timing."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--kiln", default="build/bin/kiln")
    return str(parser.parse_known_args()[0].kiln)


def kiln_corners(image: Array, work: Work) -> set[tuple[int, int, int]]:
    """Every corner's x, y and score."""
    with tempfile.TemporaryDirectory() as folder:
        source, *results = (str(Path(folder, f"{i}.npy")) for i in range(4))
        np.save(source, image)
        given = work.arguments | {"max_points": str(image.size)}
        options = [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]
        outputs = [word for path in results for word in ("-o", path)]
        subprocess.run([kiln_command(), "run", "fast", source, *options, *outputs], check=True)
        points, scores, count = (np.load(path) for path in results)
    return set(zip(*points[:count].T.tolist(), scores[:count].astype(int).tolist(), strict=True))


def compare_corners(detector: Any, work: Work) -> None:
    """On the picture as OpenCV sees it. Its score is 1 less, and is 0 without suppression."""
    image = as_bytes(planes_of(work.first)[0], work)
    scored = detector.getNonmaxSuppression()
    theirs = {(*map(int, each.pt), scored * (each.response + 1)) for each in detector.detect(image)}
    ours = {
        (x, y, scored * score) for x, y, score in kiln_corners(image.astype(work.first.dtype), work)
    }
    if ours != theirs:
        sys.exit(f"{work.name}: {len(ours ^ theirs)} corners differ, of OpenCV's {len(theirs)}")


def detector_of(work: Work, upload: Callable[[Any], Any], keeps: bool) -> Callable[[Any], Any]:
    given = work.arguments
    threshold = int(given["threshold"])
    if work.op == "orb":
        orb = opencv.ORB_create(
            int(given["max_points"]),
            float(given["scale_step"]),
            int(given["levels"]),
            fastThreshold=threshold,
        )
        return lambda image: orb.detectAndCompute(image, None)
    if given["arc"] != "9":
        raise UnsupportedError
    fast = opencv.FastFeatureDetector_create(threshold, given["suppress"] == "true")
    if keeps:
        compare_corners(fast, work)
        return lambda image: fast.detect(image)
    # A mask is applied after the search, so this one saves only making Python's objects.
    mask = upload(np.zeros(planes_of(work.first)[0].shape, np.uint8))
    return lambda image: fast.detect(image, mask)


def prepare_detector(upload: Callable[[Any], Any], keeps: bool, work: Work) -> Call:
    if work.op == "match_hamming" or not (keeps or work.op == "fast"):
        raise UnsupportedError
    detect = detector_of(work, upload, keeps)
    images = [upload(image) for image in planes_of(work.first)]
    # OpenCV's lists have no fixed length, so their shape is not compared.
    stand_in = np.empty(work.result_shape)
    return lambda: (stand_in, [detect(as_bytes(image, work)) for image in images])


def prepare_match(work: Work) -> Call:
    if work.op != "match_hamming":
        raise UnsupportedError

    def nearest(queries: Array, candidates: Array) -> Any:
        return cv2.batchDistance(queries, candidates, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=2)[1]

    if work.first.ndim == 2:
        return partial(nearest, *work.arrays)
    return lambda: np.stack([nearest(*pair) for pair in zip(*work.arrays, strict=True)])


def detectors(name: str, upload: Callable[[Any], Any]) -> dict[str, Prepare]:
    return {
        f"{name} masked": partial(prepare_detector, upload, False),
        name: partial(prepare_detector, upload, True),
    }


def peers(threads: int) -> dict[str, Prepare]:
    cv2.setNumThreads(threads)
    return detectors("OpenCV", np.asarray) | {"OpenCV batchDistance": prepare_match}


def opencl_peers(device: dict[str, Any]) -> dict[str, Prepare]:
    core.opencl_peers(device)  # checks that UMat runs on the device
    return detectors("UMat", cv2.UMat)
