"""Runs test modules for CTest: `run_module.py test_chrome [test_csv.Class.test_case ...]`.

The last line is the count of cases that `./dev test` adds up. The one before says where CPU time went.
"""

import os
import sys
import unittest

ALL_SKIPPED = 77


def cpu_s():
    """Of this process and of the programs that it has waited for."""
    return sum(os.times()[:4])


class CaseCounter(unittest.TextTestResult):
    """Counts whole cases: unittest's own lists hold an entry for each sub-test."""

    passed = 0
    costs_s = {}

    def startTest(self, test):
        super().startTest(test)
        self.started_s = cpu_s()

    def stopTest(self, test):
        self.costs_s[test.id().split(".", 1)[-1]] = cpu_s() - self.started_s
        super().stopTest(test)

    def addSuccess(self, test):
        super().addSuccess(test)
        self.passed += 1


def case_ids(tests):
    return {getattr(test, "test_case", test).id() for test in tests}


def main(names):
    suite = unittest.defaultTestLoader.loadTestsFromNames(names)
    result = unittest.TextTestRunner(sys.stdout, resultclass=CaseCounter).run(suite)
    failed = case_ids([test for test, _ in result.failures + result.errors])
    failed |= case_ids(result.unexpectedSuccesses)
    skipped = case_ids(test for test, _ in result.skipped) - failed
    costliest = sorted(result.costs_s.items(), key=lambda item: -item[1])[:4]
    print(f"CPU: {cpu_s():.1f} s;", ", ".join(f"{name} {cost_s:.1f}" for name, cost_s in costliest))
    print(f"Cases: {result.passed} passed, {len(failed)} failed, {len(skipped)} skipped")
    if failed or not (result.passed or skipped):
        return 1
    return 0 if result.passed else ALL_SKIPPED


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
