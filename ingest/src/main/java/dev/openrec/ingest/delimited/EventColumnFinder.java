package dev.openrec.ingest.delimited;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.MessageSchema;
import dev.openrec.ingest.field.ImportableField;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the columns of the required and the optional event fields, by the same rules and names as {@code import}.
 *
 * @param given the user's column mapping; its entries for other event fields are ignored
 */
public record EventColumnFinder(Set<String> required, Set<String> optional, Map<String, String> given) {
    /** Returns the position of each field that has a column. {@code file} is used only in the error message. */
    public Map<String, Integer> findAmong(List<String> names, String file) {
        ColumnMapping.Match match = mapping().match(names);
        if (!match.problems().isEmpty()) {
            throw new OpenrecException(
                    file + " has " + String.join(", ", match.problems()) + ".",
                    List.of("Its columns are " + ColumnMapping.listed(names) + ". Map fields with "
                            + OptionNameInMessage.COLUMNS + " FIELD=NAME,..."));
        }
        return byField(match.columns());
    }

    /** Returns what this class calls the event field that a feature definition calls by this name. */
    public static String fieldNamed(String name) {
        return ImportableField.of(EntityType.EVENT).stream()
                .filter(target -> target.name().equals(name))
                .map(ImportableField::shortName)
                .findFirst()
                .orElse(name);
    }

    /** Whether the user mapped the field to an empty name, which means that the file has no such column. */
    public static boolean leavesOut(Map<String, String> given, String field) {
        return ImportableField.of(EntityType.EVENT).stream()
                .filter(target -> target.shortName().equals(field))
                .anyMatch(target -> given.entrySet().stream()
                        .anyMatch(pair ->
                                target.isNamed(pair.getKey()) && pair.getValue().isBlank()));
    }

    public ColumnMapping mapping() {
        List<ImportableField> all = new ArrayList<>(ImportableField.of(EntityType.EVENT));
        Stream.concat(required.stream(), optional.stream())
                .flatMap(name -> MessageSchema.extMemberIn(name).stream())
                .distinct()
                .sorted()
                .forEach(member -> all.add(ImportableField.ofExtMember(member)));
        Map<String, String> ofWanted = new LinkedHashMap<>(given);
        ofWanted.keySet()
                .removeIf(name -> all.stream().noneMatch(target -> wants(target) && target.isNamed(name))
                        && (MessageSchema.extMemberIn(name).isPresent()
                                || all.stream().anyMatch(target -> target.isNamed(name))));
        return new ColumnMapping(
                EntityType.EVENT,
                all.stream()
                        .filter(this::wants)
                        .map(target -> new ImportableField(
                                target.field(),
                                target.place(),
                                required.contains(target.shortName()),
                                target.aliases()))
                        .toList(),
                ofWanted);
    }

    public static Map<String, Integer> byField(Map<ImportableField, Integer> columns) {
        Map<String, Integer> positions = new LinkedHashMap<>();
        columns.forEach((target, position) -> positions.put(target.shortName(), position));
        return positions;
    }

    private boolean wants(ImportableField target) {
        return required.contains(target.shortName()) || optional.contains(target.shortName());
    }
}
