package dev.openrec.core.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.Strings;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the differences between the values of a stored snapshot and those of the expected one. */
enum SnapshotValueComparison {
    /** For a snapshot that openrec wrote. */
    EXACT,
    /** Fractions need to agree only to six digits, because another writer's sums depend on the order of events. */
    TOLERANT;

    private static final double TOLERANCE = 1e-6;

    /** Objects are compared member by member, and a difference is reported under the member's name. */
    List<SnapshotDifference> differences(String name, JsonNode stored, JsonNode expected) {
        if (!stored.isObject() || !expected.isObject()) {
            return differenceOfValue(name, stored, expected);
        }
        Set<String> members = new LinkedHashSet<>();
        expected.fieldNames().forEachRemaining(members::add);
        stored.fieldNames().forEachRemaining(members::add);
        List<SnapshotDifference> differences = new ArrayList<>();
        for (String member : members) {
            // A custom feature that is a map is one value, whose keys are not the names of features.
            differences.addAll(
                    name.equals(ParsedRedisSnapshot.CUSTOM_FEATURES)
                            ? differenceOfValue(member, stored.path(member), expected.path(member))
                            : differences(member, stored.path(member), expected.path(member)));
        }
        return differences;
    }

    /** Compares the time buckets that start at the given seconds, and stops at the first difference. */
    Optional<SnapshotDifference> firstDifference(
            String name,
            Stream<String> seconds,
            Function<String, JsonNode> stored,
            Function<String, JsonNode> expected) {
        return seconds.flatMap(second -> differences("", stored.apply(second), expected.apply(second)).stream()
                        .map(difference -> difference.inBucket(name, second)))
                .findFirst();
    }

    private List<SnapshotDifference> differenceOfValue(String name, JsonNode stored, JsonNode expected) {
        return agree(stored, expected)
                ? List.of()
                : List.of(new SnapshotDifference(name, text(stored), text(expected)));
    }

    private boolean agree(JsonNode stored, JsonNode expected) {
        if (!stored.isNumber() || !expected.isNumber()) {
            return stored.equals(expected);
        }
        double found = stored.asDouble();
        double wanted = expected.asDouble();
        boolean counts = found == Math.rint(found) && wanted == Math.rint(wanted) && Math.abs(wanted) < 1e12;
        return found == wanted
                || (this == TOLERANT
                        && !counts
                        && Math.abs(found - wanted) <= TOLERANCE * Math.max(1, Math.abs(wanted)));
    }

    private static String text(JsonNode value) {
        if (value.isMissingNode()) {
            return SnapshotDifference.ABSENT;
        }
        if (value.isContainerNode() || value.isNull()) {
            return Strings.shorten(value.toString());
        }
        return value.isNumber() && Double.isFinite(value.asDouble())
                ? DecimalText.plain(value.asDouble())
                : Strings.quote(value.asText());
    }
}
