#!/usr/bin/env python3
"""make_images.py MOEFLOW PROFILE: writes docs/images/ from the real page on that profile."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Each is the language, the place to show, and the height in pixels.
IMAGES = {
    "report.png": ("en", "", 768),
    "report-zh.png": ("zh", "", 768),
    "timeline.png": ("en", ".finding .to-timeline", 745),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("moeflow", type=Path)
    parser.add_argument("profile", type=Path, help="a path inside the project")
    options = parser.parse_args()
    # The page shows the path as it was given.
    profile = options.profile.resolve().relative_to(ROOT)
    with tempfile.TemporaryDirectory() as folder:
        for name, (language, link, height) in IMAGES.items():
            page = Path(folder) / language / "report.html"
            if not page.exists():
                analyze = [options.moeflow.resolve(), "analyze", profile, "--quiet", "--lang", language]
                subprocess.run([*analyze, "--output-dir", page.parent], cwd=ROOT, check=True)
            camera = [sys.executable, "-B", str(ROOT / "tests/e2e/browser.py"), str(page)]
            subprocess.run([*camera, ROOT / "docs/images" / name, str(height), link], check=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
