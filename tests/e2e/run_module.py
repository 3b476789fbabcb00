"""Runs test modules for CTest: `run_module.py test_chrome [test_csv.Class.test_case ...]`.

The last line is the count of cases that `./dev test` adds up.
"""

import sys
import unittest

ALL_SKIPPED = 77


class CaseCounter(unittest.TextTestResult):
    """Counts whole cases: unittest's own lists hold an entry for each sub-test."""

    passed = 0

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
    print(f"Cases: {result.passed} passed, {len(failed)} failed, {len(skipped)} skipped")
    if failed or not (result.passed or skipped):
        return 1
    return 0 if result.passed else ALL_SKIPPED


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
