"""The manual pages, the completion and the modulefile, each read by the program that it is for."""

import os
import shutil

from support import BUILD, RANKWISE, REPO, TestCase, need, need_program, rankwise
from support.process import run

MODULES = "/usr/share/modules/init/bash"


class ShellSupport(TestCase):
    def test_each_command_has_a_manual_page_with_its_options(self):
        need_program("groff", "groff-base")
        commands = [line.split()[0] for line in rankwise("--help").stdout.splitlines() if line[:2] == "  "]
        self.assertIn("remap", commands)
        for command in commands:
            page = run(["groff", "-ww", "-man", "-Tascii", "-P-cbu", BUILD / f"share/man/man1/rankwise-{command}.1"])
            self.assertEqual(page.stderr, "")
            for word in rankwise(command, "--help").stdout.split("Example:")[0].splitlines():
                if word.startswith("  --"):
                    self.assertIn(word.split()[0], page.stdout)

    def completions(self, *words):
        script = 'source "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))\n'
        script += '_rankwise "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
        return run(["bash", "-c", script, "bash", REPO / "share/completions/rankwise", RANKWISE, *words]).stdout.split()

    def test_bash_completes_commands_options_and_choices(self):
        self.assertEqual(self.completions("re"), ["report", "remap"])
        self.assertEqual(self.completions("remap", "--la"), ["--launcher", "--latency"])
        self.assertEqual(self.completions("report", "--format", ""), ["text", "json", "html"])

    def test_the_modulefile_finds_its_prefix_and_keeps_the_systems_manual(self):
        need(os.path.exists(MODULES), "Environment Modules (Debian package environment-modules)")
        prefix = self.scratch / "moved"
        (prefix / "share/modulefiles/rankwise").mkdir(parents=True)
        (prefix / "bin").symlink_to(RANKWISE.parent)
        shutil.copy(REPO / "share/packaging/modulefile", prefix / "share/modulefiles/rankwise/1.0")
        script = f'source {MODULES}; unset MANPATH; module use "$0/share/modulefiles"; module load rankwise\n'
        script += 'type -p rankwise; echo "$MANPATH"'
        self.assertEqual(run(["bash", "-c", script, prefix]).stdout, f"{prefix}/bin/rankwise\n{prefix}/share/man:\n")
