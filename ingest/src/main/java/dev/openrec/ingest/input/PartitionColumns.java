package dev.openrec.ingest.input;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The columns that Hive and Spark store in folder names such as {@code type=click}, and leave out of the files.
 *
 * @param values by column name, outermost folder first; an empty text stands for null
 */
public record PartitionColumns(Map<String, String> values) {
    public static final PartitionColumns NONE = new PartitionColumns(Map.of());

    private static final String HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";
    private static final Pattern FOLDER = Pattern.compile("(?<![^/])([^/=]+)=([^/]*)(?=/)");
    private static final Pattern ESCAPE = Pattern.compile("%([0-7]\\p{XDigit})");

    static PartitionColumns in(String path) {
        Map<String, String> values = new LinkedHashMap<>();
        FOLDER.matcher(path)
                .results()
                .forEach(folder -> values.put(
                        unescape(folder.group(1)), folder.group(2).equals(HIVE_NULL) ? "" : unescape(folder.group(2))));
        return new PartitionColumns(values);
    }

    public boolean isEmpty() {
        return values.isEmpty();
    }

    public List<String> names() {
        return List.copyOf(values.keySet());
    }

    /** Leaves out the columns that a file has itself, in any letter case. */
    public PartitionColumns without(List<String> ownNames) {
        Map<String, String> others = new LinkedHashMap<>(values);
        others.keySet().removeIf(name -> ownNames.stream().anyMatch(name::equalsIgnoreCase));
        return new PartitionColumns(others);
    }

    /** Adds the columns that the record lacks, and returns the record. */
    public ObjectNode addTo(ObjectNode record) {
        if (!isEmpty()) {
            List<String> own =
                    record.properties().stream().map(Map.Entry::getKey).toList();
            without(own).values.forEach((name, value) -> record.put(name, value.isEmpty() ? null : value));
        }
        return record;
    }

    private static String unescape(String text) {
        return ESCAPE.matcher(text)
                .replaceAll(code -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))));
    }
}
