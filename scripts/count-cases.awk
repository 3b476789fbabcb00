# Reads CTest's LastTest.log files and prints "N passed, N failed, N skipped", counting the cases
# inside Check programs and Python modules. Any other test counts as one case, and so does a test
# that fails without saying which case did.

function end_test(has_passed) {
    if (own_passed + own_failed + own_skipped == 0)
        own_passed = has_passed
    if (!has_passed && own_failed == 0 && (own_passed > 0 || own_skipped == 0))
        own_failed = 1
    passed += own_passed
    failed += own_failed
    skipped += own_skipped
    own_passed = own_failed = own_skipped = 0
}

/^[0-9]+%: Checks: [0-9]+, Failures: [0-9]+, Errors: [0-9]+$/ {
    own_passed += $3 - $5 - $7
    own_failed += $5 + $7
}
/^Cases: [0-9]+ passed, [0-9]+ failed, [0-9]+ skipped$/ {
    own_passed = $2
    own_failed = $4
    own_skipped = $6
}
/^Test time = / { awaits_verdict = 1 }
awaits_verdict && /^Test (Pass|Fail)/ {
    end_test($2 ~ /^Pass/ && $0 !~ /Skip/)
    awaits_verdict = 0
}

END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }
