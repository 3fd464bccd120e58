package dev.openrec.catalog.hive;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How Hive reads the files of a table or a partition.
 *
 * @param input the class name of the input format
 * @param serde the class name of the SerDe, which splits a record into columns
 */
record HiveRowFormat(String input, String serde, Map<String, String> properties) {
    /** Hive's default field delimiter, in both ways that Hive prints it. JSON text never contains it. */
    private static final Set<String> DEFAULT_DELIMITER = Set.of("\u0001", "\\u0001");

    /** Why this format would misread the files, if it would. The text completes a sentence that starts with "it". */
    Optional<String> fault(HiveTableDefinition.Storage wanted) {
        if (!simple(input).equals(wanted.input) || !simple(serde).equals(wanted.serde)) {
            return Optional.of("is read with " + simple(input) + " and " + simple(serde) + ", not as a " + wanted
                    + (wanted == HiveTableDefinition.Storage.TEXTFILE ? "" : " file"));
        }
        return Stream.of("field.delim", "escape.delim", "skip.header.line.count", "skip.footer.line.count")
                .filter(this::changesLines)
                .findFirst()
                .map(name -> "sets " + name + ", so it would not show each line whole");
    }

    private boolean changesLines(String property) {
        String value = properties.get(property);
        return value != null && !(property.startsWith("skip.") ? value.equals("0") : DEFAULT_DELIMITER.contains(value));
    }

    private static String simple(String className) {
        return className.substring(className.lastIndexOf('.') + 1);
    }
}
