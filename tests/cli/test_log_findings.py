"""What a report can say from a pinning log, with no traffic to judge by."""

from support import TestCase, report


class LogFindings(TestCase):
    def findings(self, hosts):
        log = self.scratch / "bindings.log"
        with log.open("w") as file:
            for rank, host in enumerate(hosts):
                core = hosts[:rank].count(host)
                print(f"[{host}:7] Rank {rank} bound to package[0][core:L{core}]", file=file)
        return [finding["id"] for finding in report(log)["findings"]]

    def test_each_placement_gets_its_own_finding_and_block_none(self):
        self.assertEqual(self.findings("abcdabcd"), ["round-robin-placement"])
        self.assertEqual(self.findings("abcddcba"), ["unjudged-placement"])
        self.assertEqual(self.findings("aabbccdd"), [])
