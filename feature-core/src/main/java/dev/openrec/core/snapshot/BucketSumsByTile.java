package dev.openrec.core.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Stored buckets, summed into the coarsest tiles. Where those sums are right, so is every window that they give. */
final class BucketSumsByTile {
    /** Of the sum of the parts' sizes. Each part has been rounded to a double once. */
    private static final double ROUNDING = 1e-12;

    private final TileBoundaries tiles;
    private final Map<String, Sum> byTile = new LinkedHashMap<>();

    /** Of numbers, or of objects with numbers. Anything else stays as it is, and so differs. */
    private static final class Sum {
        final DoubleSummaryStatistics numbers = new DoubleSummaryStatistics();
        final Map<String, Sum> members = new HashMap<>();
        double size;

        @Nullable
        JsonNode odd;

        void add(JsonNode part) {
            if (part.isNumber() && members.isEmpty()) {
                numbers.accept(part.asDouble());
                size += Math.abs(part.asDouble());
            } else if (part.isObject() && numbers.getCount() == 0) {
                part.properties()
                        .forEach(member -> members.computeIfAbsent(member.getKey(), name -> new Sum())
                                .add(member.getValue()));
            } else {
                odd = part;
            }
        }

        JsonNode roundedTo(JsonNode expected) {
            if (odd != null) {
                return odd;
            }
            if (numbers.getCount() > 0) {
                boolean close =
                        Double.isFinite(size) && Math.abs(numbers.getSum() - expected.asDouble()) <= ROUNDING * size;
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

    /** Takes a tile's sum out. A number that only rounding sets apart from the expected one is given as that. */
    JsonNode take(String tile, JsonNode expected) {
        Sum sum = byTile.remove(tile);
        return sum == null ? MissingNode.getInstance() : sum.roundedTo(expected);
    }

    List<String> tilesLeft() {
        return List.copyOf(byTile.keySet());
    }
}
