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
public record CatalogDriftCheckResult(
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

    static CatalogDriftCheckResult of(String name, String summary, List<DriftFinding> findings, List<String> notes) {
        return new CatalogDriftCheckResult(
                name, findings.isEmpty() ? Outcome.CLEAN : Outcome.DRIFT, summary, findings, notes);
    }

    static CatalogDriftCheckResult of(String name, String summary, List<DriftFinding> findings) {
        return of(name, summary, findings, List.of());
    }

    static CatalogDriftCheckResult skipped(String name, String why) {
        return new CatalogDriftCheckResult(name, Outcome.SKIPPED, why, List.of(), List.of());
    }

    static CatalogDriftCheckResult failed(String name, OpenrecException why) {
        return new CatalogDriftCheckResult(
                name, Outcome.FAILED, String.valueOf(why.getMessage()), List.of(), why.details());
    }

    /** Turns a check's failure into a result, so that the other checks still run. */
    static CatalogDriftCheckResult attempt(String name, Supplier<CatalogDriftCheckResult> check) {
        try {
            return check.get();
        } catch (OpenrecException e) {
            return failed(name, e);
        }
    }
}
