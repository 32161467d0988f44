"""The fuzzer's seeds, and the inputs with which it found faults. `make check-sanitize` gives this
test its eyes."""

from support import BUILD, REPO, TestCase
from support.process import run


class Corpus(TestCase):
    def test_no_input_crashes_or_hangs_a_command(self):
        folders = sorted((REPO / "tests/fuzz/corpus").iterdir())
        self.assertIn("trace", [folder.name for folder in folders])
        for folder in folders:
            with self.subTest(target=folder.name):
                inputs = sorted(folder.iterdir())
                replay = BUILD / "tests/fuzz/replay"
                result = run([replay, *inputs], env={"RANKWISE_FUZZ": folder.name}, cwd=REPO)
                self.assertIn(f"replayed {len(inputs)}", result.stderr)
