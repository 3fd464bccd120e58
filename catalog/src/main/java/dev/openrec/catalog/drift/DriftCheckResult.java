package dev.openrec.catalog.drift;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.catalog.DriftFinding;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/**
 * The result of one drift check.
 *
 * @param summary what was checked, or why the check was skipped or failed
 * @param notes observations that are not drift but may surprise the user
 */
public record DriftCheckResult(
        String name, Outcome outcome, String summary, List<DriftFinding> findings, List<String> notes) {
    /** Ordered from best to worst. */
    public enum Outcome {
        SKIPPED,
        CLEAN,
        DRIFT,
        FAILED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static DriftCheckResult of(String name, String summary, List<DriftFinding> findings, List<String> notes) {
        return new DriftCheckResult(name, findings.isEmpty() ? Outcome.CLEAN : Outcome.DRIFT, summary, findings, notes);
    }

    static DriftCheckResult of(String name, String summary, List<DriftFinding> findings) {
        return of(name, summary, findings, List.of());
    }

    static DriftCheckResult skipped(String name, String why) {
        return new DriftCheckResult(name, Outcome.SKIPPED, why, List.of(), List.of());
    }

    static DriftCheckResult failed(String name, OpenrecException why) {
        return new DriftCheckResult(name, Outcome.FAILED, String.valueOf(why.getMessage()), List.of(), why.details());
    }

    /** Turns a check's failure into a result, so that the other checks still run. */
    static DriftCheckResult attempt(String name, Supplier<DriftCheckResult> check) {
        try {
            return check.get();
        } catch (OpenrecException e) {
            return failed(name, e);
        }
    }
}
