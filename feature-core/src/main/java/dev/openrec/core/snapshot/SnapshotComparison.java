package dev.openrec.core.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.Strings;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Collects the differences between a stored snapshot and the expected one. Unless the comparison is exact, fractions
 * need to agree only to six digits, because another writer's floating-point sums depend on the order of events.
 */
final class SnapshotComparison {
    private static final double TOLERANCE = 1e-6;

    private final boolean exact;
    private final List<SnapshotDifference> differences = new ArrayList<>();

    SnapshotComparison(boolean exact) {
        this.exact = exact;
    }

    List<SnapshotDifference> differences() {
        return differences;
    }

    /**
     * Compares two values. Objects are compared member by member, and a difference is reported under the member's name.
     */
    void add(String name, JsonNode stored, JsonNode expected) {
        if (stored.isObject() && expected.isObject()) {
            namesIn(stored, expected).forEach(member -> add(member, stored.path(member), expected.path(member)));
        } else if (!agree(stored, expected)) {
            differences.add(new SnapshotDifference(name, text(stored), text(expected)));
        }
    }

    /** Compares one time bucket, records its first difference, and returns whether the bucket matches. */
    boolean addBucket(String buckets, String second, JsonNode stored, JsonNode expected) {
        SnapshotComparison within = new SnapshotComparison(exact);
        within.add("", stored, expected);
        within.differences.stream()
                .findFirst()
                .ifPresent(first -> differences.add(new SnapshotDifference(
                        buckets, first.stored() + " at " + (second + " " + first.name()).strip(), first.expected())));
        return within.differences.isEmpty();
    }

    private boolean agree(JsonNode stored, JsonNode expected) {
        if (!stored.isNumber() || !expected.isNumber()) {
            return stored.equals(expected);
        }
        double found = stored.asDouble();
        double wanted = expected.asDouble();
        boolean counts = found == Math.rint(found) && wanted == Math.rint(wanted) && Math.abs(wanted) < 1e12;
        return found == wanted
                || (!exact && !counts && Math.abs(found - wanted) <= TOLERANCE * Math.max(1, Math.abs(wanted)));
    }

    private static Set<String> namesIn(JsonNode stored, JsonNode expected) {
        Set<String> names = new LinkedHashSet<>();
        expected.fieldNames().forEachRemaining(names::add);
        stored.fieldNames().forEachRemaining(names::add);
        return names;
    }

    private static String text(JsonNode value) {
        if (value.isMissingNode()) {
            return SnapshotDifference.ABSENT;
        }
        if (value.isContainerNode()) {
            return value.isObject() ? "an object" : "an array";
        }
        return value.isNumber() && Double.isFinite(value.asDouble())
                ? DecimalText.plain(value.asDouble())
                : Strings.quote(value.asText());
    }
}
