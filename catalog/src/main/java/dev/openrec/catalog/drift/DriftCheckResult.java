package dev.openrec.catalog.drift;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.catalog.DriftFinding;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/**
 * How one check ended.
 *
 * @param summary what was checked, or why it was not
 * @param notes what is allowed, but may surprise
 */
public record DriftCheckResult(
        String name, Outcome outcome, String summary, List<DriftFinding> findings, List<String> notes) {
    /** The worse comes later. */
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

    /** One check that cannot be made does not keep the others from it. */
    static DriftCheckResult attempt(String name, Supplier<DriftCheckResult> check) {
        try {
            return check.get();
        } catch (OpenrecException e) {
            return failed(name, e);
        }
    }
}
