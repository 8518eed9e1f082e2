"""Compiles saved kernel sources for three vendors' GPUs, with no GPU, and reports their resources.

FOLDER has a subfolder for each vendor, filled by running Kiln with KILN_TEST_VENDOR and
KILN_TEST_SOURCES. The NVIDIA figures come through Clang and ptxas, not NVIDIA's own OpenCL
compiler, so they are a guide. It exits with 1 if a program does not compile or one of Kiln's own
kernels spills. Those that VkFFT writes are in the table too.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

CLANG = ["clang-15", "-O3", "-S", "-x", "cl"]
LIBCLC = "/usr/lib/clc/nvptx64--nvidiacl.bc"
ROCM = "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"


@dataclass(frozen=True)
class Usage:
    """Of one kernel. Bytes are for a work-item, but local memory is a group's static share."""

    kernel: str
    registers: int
    spilled: int
    private_bytes: int
    local_bytes: int


class CompileError(Exception):
    pass


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    output = done.stdout + done.stderr
    if done.returncode != 0:
        errors = [line for line in output.splitlines() if re.search("error|fatal", line, re.I)]
        raise CompileError((errors or [output.strip()[-200:]])[0])
    return output


def number(pattern: str, text: str) -> int:
    found = re.search(pattern, text)
    return int(found[1]) if found else 0


def sections(start: str, text: str) -> list[tuple[str, str]]:
    parts = re.split(start, text)
    return list(zip(parts[1::2], parts[2::2], strict=True))


def nvidia(source: Path, options: list[str], folder: Path) -> list[Usage]:
    target = [
        "-target",
        "nvptx64--nvidiacl",
        "-march=sm_80",
        "-cl-fp32-correctly-rounded-divide-sqrt",
    ]
    library = ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", LIBCLC]
    run(*CLANG, *options, *target, *library, source, "-o", folder / "k.ptx")
    report = run("ptxas", "-v", "-arch=sm_90", folder / "k.ptx", "-o", folder / "k.o")
    patterns = [
        r"(\d+) registers",
        r"(\d+) bytes spill st",
        r"(\d+) bytes stack",
        r"(\d+) bytes smem",
    ]
    return [
        Usage(name, *(number(pattern, text) for pattern in patterns))
        for name, text in sections(r"Compiling entry function '(\w+)'", report)
    ]


def amd(chip: str, source: Path, options: list[str], folder: Path) -> list[Usage]:
    target = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={chip}", f"--rocm-device-lib-path={ROCM}"]
    report = run(
        *CLANG,
        *options,
        *target,
        "-Rpass-analysis=kernel-resource-usage",
        source,
        "-o",
        folder / "k.s",
    )
    kernels = re.findall(r"\.amdhsa_kernel (\w+)", (folder / "k.s").read_text())
    patterns = [r"VGPRs: (\d+)", r"VGPRs Spill: (\d+)", r"lane]: (\d+)", r"block]: (\d+)"]
    return [
        Usage(name, *(number(pattern, text) for pattern in patterns))
        for name, text in sections(r"Function Name: (\w+)", report)
        if name in kernels
    ]


def intel(source: Path, options: list[str], folder: Path) -> list[Usage]:
    target = ["-device", "dg2", "--format", "zebin", "-out_dir", str(folder)]
    run("ocloc", "compile", "-file", source, "-options", " ".join(options), *target)
    report = next(folder.glob("*.bin")).read_bytes().decode("latin-1").split("kernels_misc_info")[0]
    spilled, private = (
        rf"usage: +{use}\s+size: +(\d+)" for use in ("spill_fill_space", "private_space")
    )
    patterns = [r"grf_count: +(\d+)", spilled, private, r"slm_size: +(\d+)"]
    return [
        Usage(name, *(number(pattern, text) for pattern in patterns))
        for name, text in sections(r"(?m)^  - name: +(\w+)", report)
    ]


Compiler = Callable[[Path, list[str], Path], list[Usage]]
TARGETS: dict[str, tuple[str, str, Compiler]] = {
    "sm_90": ("nvidia", "ptxas", nvidia),
    "gfx1030": ("amd", CLANG[0], partial(amd, "gfx1030")),
    "gfx90a": ("amd", CLANG[0], partial(amd, "gfx90a")),
    "dg2": ("intel", "ocloc", intel),
}


def compile_one(target: str, source: Path) -> tuple[str, list[Usage] | str]:
    path, options = (line.removeprefix("// ") for line in source.read_text().splitlines()[:2])
    with tempfile.TemporaryDirectory() as folder:
        try:
            return path, TARGETS[target][2](source, options.split(), Path(folder))
        except CompileError as error:
            return path, str(error)


def report(target: str, sources: list[Path]) -> bool:
    """Prints each kernel's worst figures over its variants, and returns whether all is well."""
    variants: dict[str, list[Usage]] = {}
    problems = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(partial(compile_one, target), sources)
        for source, (path, result) in zip(sources, results, strict=True):
            if isinstance(result, str):
                problems.append(f"{path} ({source.name}) does not compile: {result}")
                continue
            for usage in result:
                variants.setdefault(f"{path} {usage.kernel}", []).append(usage)
                if usage.spilled and path.startswith("cl/"):
                    problems.append(f"{path} {usage.kernel} ({source.name}) spills {usage.spilled}")
    print(f"\n{target:56}variants registers spilled private   local")
    for name, usages in sorted(variants.items()):
        print(
            f"{name:56}{len(usages):8}{max(each.registers for each in usages):10}"
            f"{max(each.spilled for each in usages):8}"
            f"{max(each.private_bytes for each in usages):8}"
            f"{max(each.local_bytes for each in usages):8}"
        )
    for problem in problems:
        print(f"{target}: {problem}")
    return not problems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("targets", nargs="*", default=list(TARGETS), help=", ".join(TARGETS))
    arguments = parser.parse_args()
    passed = True
    for target in arguments.targets:
        vendor, program, _ = TARGETS[target]
        sources = sorted((arguments.folder / vendor).glob("*.cl"))
        if not sources or not shutil.which(program):
            sys.exit(f"{target} needs {program}, and sources in {arguments.folder / vendor}")
        passed &= report(target, sources)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
