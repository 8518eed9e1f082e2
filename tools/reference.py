"""Writes the API reference, a page for each public header, from the headers' own comments."""

import re
import sys
import textwrap
from pathlib import Path

HEADERS = Path(__file__).parent.parent / "include" / "kiln"
PLUMBING = re.compile(r"#(if|endif|else|include|undef|define KILN_\w+_H$|define (KILN_API|CL_))")


def prose(comment: str) -> str:
    """Indented lines are formulas or code, and keep their layout."""
    lines = [re.sub(r"^ \*( |$)", "", line) for line in comment.strip().splitlines()]
    parts: list[str] = []
    for line in lines:
        if not line.startswith("  "):
            spans = enumerate(line.split("`"))
            line = "`".join(
                span if i % 2 else re.sub(r"([<*])", r"\\\1", span) for i, span in spans
            )
            if parts and parts[-1].startswith("  ") and line:
                parts.append("")
        elif not parts or not parts[-1].startswith("  "):
            parts.append("")
        parts.append("    " + line.strip() if line.startswith("  ") else line)
    return "\n".join(parts)


def page(header: Path) -> tuple[str, str]:
    text = re.sub(
        r"(?ms)^#ifdef __cplusplus.*?^#endif\n|^/\* clang-format.*?\n", "", header.read_text()
    )
    text = "\n".join(line for line in text.splitlines() if not PLUMBING.match(line))
    text = re.sub(r"KILN_API ([^;]*;)", lambda found: found[1].replace("\n" + " " * 9, "\n"), text)
    pieces = re.split(r"(?ms)^/\*(.*?)\*/\n", text)
    blocks = [f"# kiln/{header.name}"]
    for number, piece in enumerate(pieces):
        if piece.strip():
            code = f"```c\n{textwrap.dedent(piece).strip()}\n```"
            blocks.append(prose(piece) if number % 2 else code)
    summary = re.split(r"\. |\.$", " ".join(prose(pieces[1]).split()))[0]
    return summary, "\n\n".join(blocks) + "\n"


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    index = ["# API reference", "", "`make docs` writes these pages from the headers.", ""]
    for header in sorted(HEADERS.glob("*.h")):
        if header.name != "kiln.h":
            summary, text = page(header)
            (folder / f"{header.stem}.md").write_text(text)
            index.append(f"- [{header.name}]({header.stem}.md): {summary}.")
    (folder / "README.md").write_text("\n".join(index) + "\n")


if __name__ == "__main__":
    main()
