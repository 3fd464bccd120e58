package dev.openrec.core.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sums a stored snapshot's buckets into the coarsest tiles, for comparison. If these sums are correct, then so is every
 * window that can be computed from the buckets.
 */
final class BucketSumsByTile {
    /** The allowed error, relative to the sum of the absolute values. Each value was rounded to a double once. */
    private static final double ROUNDING = 1e-12;

    private final TileBoundaries tiles;
    private final Map<String, Sum> byTile = new HashMap<>();

    /**
     * A sum of numbers, or of objects that hold numbers. Any other value is kept as it is, so it shows as a difference.
     */
    private static final class Sum {
        final DoubleSummaryStatistics numbers = new DoubleSummaryStatistics();
        final Map<String, Sum> members = new HashMap<>();
        double absoluteSum;

        @Nullable
        JsonNode nonNumeric;

        void add(JsonNode part) {
            if (part.isNumber() && members.isEmpty()) {
                numbers.accept(part.asDouble());
                absoluteSum += Math.abs(part.asDouble());
            } else if (part.isObject() && numbers.getCount() == 0) {
                for (Map.Entry<String, JsonNode> member : part.properties()) {
                    members.computeIfAbsent(member.getKey(), name -> new Sum()).add(member.getValue());
                }
            } else {
                nonNumeric = part;
            }
        }

        JsonNode roundedTo(JsonNode expected) {
            if (nonNumeric != null) {
                return nonNumeric;
            }
            if (numbers.getCount() > 0) {
                boolean close = Double.isFinite(absoluteSum)
                        && Math.abs(numbers.getSum() - expected.asDouble()) <= ROUNDING * absoluteSum;
                return expected.isNumber() && close ? expected : JsonNodeFactory.instance.numberNode(numbers.getSum());
            }
            ObjectNode object = JsonNodeFactory.instance.objectNode();
            members.forEach((name, sum) -> object.set(name, sum.roundedTo(expected.path(name))));
            return object;
        }
    }

    BucketSumsByTile(TileBoundaries tiles) {
        this.tiles = tiles;
    }

    static boolean isSecond(String bucketName) {
        return bucketName.matches("-?[0-9]{1,15}");
    }

    void add(String second, JsonNode bucket) {
        String tile = isSecond(second) ? Long.toString(tiles.startOf(Long.parseLong(second))) : second;
        byTile.computeIfAbsent(tile, absent -> new Sum()).add(bucket);
    }

    /** Returns a tile's sum. A number within rounding error of the expected one is replaced by the expected one. */
    JsonNode sumAt(String start, JsonNode expected) {
        Sum sum = byTile.get(start);
        return sum == null ? MissingNode.getInstance() : sum.roundedTo(expected);
    }

    Set<String> tileStarts() {
        return byTile.keySet();
    }
}
