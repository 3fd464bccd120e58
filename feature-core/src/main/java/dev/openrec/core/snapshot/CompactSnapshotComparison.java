package dev.openrec.core.snapshot;

import dev.openrec.core.compact.CompactLayout;
import dev.openrec.core.compact.CompactSnapshot;
import dev.openrec.core.compact.ValuesAtTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.message.EpochTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Compares a stored compact snapshot with a computed one, by the values that a reader would get from each. */
public record CompactSnapshotComparison(Catalog catalog) {
    private static final String NAME = "its compact snapshot";

    /**
     * Two writers may list the future to different lengths, so values are compared only where both are current: at the as-of time,
     * and at the time of the renewal, by which most of the listed changes have been applied.
     *
     * @param revision that of the stored snapshot
     */
    public List<SnapshotDifference> differences(byte[] stored, long revision, Snapshot expected) {
        byte[] expectedBytes = CompactSnapshot.withRevision(expected.compact().bytes(), revision);
        if (Arrays.equals(stored, expectedBytes)) {
            return List.of();
        }
        CompactSnapshot wanted = CompactSnapshot.parse(expectedBytes).orElseThrow();
        CompactSnapshot actual = CompactSnapshot.parse(stored).orElse(null);
        if (actual == null) {
            return List.of(
                    new SnapshotDifference(NAME, stored.length == 0 ? SnapshotDifference.ABSENT : "damaged", "whole"));
        }
        long asOfTime = wanted.header().asOfTime();
        if (actual.header().revision() != revision
                || actual.header().definitionsId() != wanted.header().definitionsId()
                || actual.header().asOfTime() > asOfTime) {
            return List.of(new SnapshotDifference(NAME, "that of another snapshot", "its own"));
        }
        CompactLayout layout = SnapshotTemplate.of(catalog, expected.entity().kind()).layout;
        List<SnapshotDifference> differences = new ArrayList<>();
        for (long time : List.of(asOfTime, Math.min(actual.header().renewalTime(), 2 * EpochTime.SECONDS_LIMIT))) {
            ValuesAtTime got = actual.valuesAt(Math.max(asOfTime, time), layout);
            ValuesAtTime right = wanted.valuesAt(time, layout);
            for (int i = 0; i < layout.features().size() && differences.isEmpty(); i++) {
                if (got.isCurrent(i) && right.isCurrent(i) && !Objects.equals(got.values()[i], right.values()[i])) {
                    differences.add(new SnapshotDifference(
                            layout.features().get(i).name() + " in " + NAME,
                            FeatureValueJson.of(got.values()[i]),
                            FeatureValueJson.of(right.values()[i])));
                }
            }
        }
        return differences;
    }
}
