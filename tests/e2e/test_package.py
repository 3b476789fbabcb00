"""The packages, used outside the checkout: for the main job, and to build plugins."""

import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import examples
import harness
import toy

GLIBC = re.compile(r"(ld-.*|lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+))\.so")
PACKAGES = Path(tempfile.gettempdir())


def setUpModule():
    global PACKAGES
    if toy.IS_SANITIZED:
        raise unittest.SkipTest("a sanitized build is not packaged")
    folder = tempfile.TemporaryDirectory(prefix="moeflow-packages-")
    unittest.addModuleCleanup(folder.cleanup)
    PACKAGES = Path(folder.name).resolve()
    PACKAGES.chmod(0o755)
    command = ["cpack", "--config", harness.BUILD / "CPackConfig.cmake", "-B", PACKAGES]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    (archive,) = PACKAGES.glob("*.tar.gz")
    subprocess.run(["tar", "xf", archive, "-C", PACKAGES], check=True)
    (PACKAGES / archive.name.removesuffix(".tar.gz")).rename(PACKAGES / "unpacked")


class Packaged(toy.TestCase):
    def setUp(self):
        super().setUp()
        self.use(PACKAGES / "unpacked")

    def use(self, prefix):
        self.prefix = prefix
        self.binary = prefix / "bin" / "moeflow"

    def analyze_as_a_user(self, *settings):
        trace, _ = self.model_moe("trace.json", "--ranks", 2, "--cubes", 4)
        self.leave_root()
        self.as_user += ["env", *settings]
        done = self.moeflow("analyze", trace)
        self.assertEqual(self.run_json()["warnings"], [])
        intervals = trace.read_text().count('"ph": "B"')
        self.assertEqual(self.read_csv("sources.csv")[0]["intervals"], str(intervals))
        self.assertLessEqual({"report.md", "analysis_charts.png"}, set(self.run_json()["files"]))
        return done


class MainJob(Packaged):
    def test_the_archive_takes_nothing_from_the_system_but_glibc(self):
        said = self.analyze_as_a_user("LD_DEBUG=files").stderr
        loaded = [Path(path) for path in re.findall(r"calling init: (\S+)", said)]
        foreign = [path for path in loaded if not path.resolve().is_relative_to(self.prefix)]
        self.assertEqual([path for path in foreign if not GLIBC.match(path.name)], [])
        self.assertIn("libyaml-0.so.2", [path.name for path in loaded])
        note = (self.prefix / "share/doc/moeflow/bundled/README").read_text()
        self.assertRegex(note, r"needs glibc 2\.\d+ or later")

    def test_the_archive_unpacks_with_its_own_libarchive(self):
        self.write_trace("job/t.json", [harness.span("load", 0, 1)])
        self.moeflow("analyze", shutil.make_archive(str(self.dir / "job"), "xztar", self.dir / "job"))
        self.assertEqual(self.read_csv("sources.csv")[0]["intervals"], "1")
        loaded = self.run_program("ldd", self.prefix / "lib/moeflow/moeflow-unpack").stdout
        paths = [Path(path) for path in re.findall(r"=> (\S+)", loaded)]
        foreign = [path for path in paths if not path.resolve().is_relative_to(self.prefix)]
        self.assertEqual([path for path in foreign if not GLIBC.match(path.name)], [])

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this is not Debian")
    def test_the_debian_package_names_its_libraries_and_bundles_none(self):
        (package,) = PACKAGES.glob("moeflow_*.deb")
        depends = self.run_program("dpkg-deb", "--field", package, "Depends").stdout
        self.assertRegex(depends, "libcairo2.*libyaml")
        self.assertNotIn("mpi", depends)
        self.run_program("dpkg-deb", "--extract", package, "root")
        self.use(self.dir / "root" / "usr")
        self.assertFalse((self.prefix / "lib/moeflow/bundled").exists())
        self.analyze_as_a_user()

    def test_the_manual_page_is_installed(self):
        page = (self.prefix / "share/man/man1/moeflow.1").read_text()
        self.assertIn(".SS analyze", page)

    def complete(self, line):
        words = [str(self.binary), *line.split(" ")]
        script = f"""source {shlex.quote(str(self.prefix))}/share/bash-completion/completions/moeflow
                     COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
                     _moeflow; echo "${{COMPREPLY[@]}}" """
        return self.run_program("bash", "-c", script).stdout.split()

    def test_completion(self):
        self.assertEqual(self.complete("ana"), ["analyze"])
        self.assertEqual(self.complete("analyze x --tr"), ["--trace"])
        self.assertEqual(self.complete("plugins show bub"), ["bubble"])
        self.assertEqual(self.complete("analyze "), [])
        self.write("own.yaml", "params: {own_flag: 1}")
        self.assertEqual(self.complete("run own.yaml --ow"), ["--own-flag"])


class Sdk(Packaged):
    def test_each_scaffold_builds_passes_its_tests_and_runs(self):
        for kind in ("input", "mapper", "analyzer", "emitter"):
            with self.subTest(kind):
                folder = self.dir / f"new-{kind}"
                self.moeflow("plugins", "new", folder.name, "--kind", kind)
                examples.build(PACKAGES / "unpacked", folder, folder / "build")
                tested = self.run_program("ctest", "--verbose", cwd=folder / "build").stdout
                self.assertIn("0 tests failed out of 2", tested)
                self.assertNotIn("partly", tested)
                self.moeflow("run", "pipeline.yaml", cwd=folder)
        for report in ("findings.json", "report.md", "report.html", "llm_prompt.md"):
            text = self.read_text(self.dir / "new-analyzer" / "output" / report)
            self.assertIn("compute takes 700.0 us in one call", text, report)

    def test_pkg_config_builds_a_plugin(self):
        env = {"PKG_CONFIG_PATH": str(self.prefix / "lib" / "pkgconfig")}
        for example, modules in [("spikes", ["moeflow"]), ("strace", ["moeflow-csv", "moeflow-trace"])]:
            flags = self.run_program("pkg-config", "--cflags", "--libs", *modules, env=env).stdout
            source = self.prefix / "share" / "moeflow" / "examples" / f"{example}.c"
            self.run_program("cc", "-shared", "-fPIC", source, "-o", "p.so", *shlex.split(flags))
            self.moeflow("plugins", "check", "p.so")

    def test_every_header_serves_c_and_cpp(self):
        include = self.prefix / "include"
        headers = sorted(path.relative_to(include) for path in include.rglob("*.h"))
        self.write("all.h", "".join(f"#include <{header}>\n" for header in headers))
        flags = ["-fsyntax-only", "-Wall", "-Wextra", "-Werror", f"-I{include}"]
        self.run_program("c++", "-std=c++11", "-xc++", *flags, "all.h")
        self.run_program("cc", "-std=c11", "-xc", *flags, *(include / name for name in headers))


class Examples(examples.Answers, Packaged):
    @classmethod
    def setUpClass(cls):
        cls.folder = PACKAGES / "examples"
        prefix = PACKAGES / "unpacked"
        examples.build(prefix, prefix / "share" / "moeflow" / "examples", cls.folder)
