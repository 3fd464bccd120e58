package dev.openrec.ingest.delimited;

import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.MessageSchema;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.field.ImportableField;
import dev.openrec.ingest.input.PartitionColumns;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Maps a file's columns to message fields. The user's explicit mapping applies first; the remaining fields are matched
 * to headers by name.
 */
public final class ColumnMapping {
    private static final Pattern POSITION = Pattern.compile("[0-9]{1,6}");

    private final List<ImportableField> fields;
    private final Map<ImportableField, String> named = new LinkedHashMap<>();

    /**
     * The columns that were found.
     *
     * @param problems empty if the header can be used
     * @param absent the user's columns for optional fields that {@link #matchSoFar} did not find
     */
    public record Match(Map<ImportableField, Integer> columns, List<String> problems, List<String> absent) {}

    ColumnMapping(EntityType type, RowImportOptions options) {
        this(type, ImportableField.of(type), options.columns());
        if (type != EntityType.EVENT && !options.renamedActions().isEmpty()) {
            throw new UsageException(OptionNameInMessage.TYPES + " is for events, not for " + OptionNameInMessage.ENTITY
                    + " " + type + ".");
        }
        replaceByConstant(type, "type", OptionNameInMessage.TYPE, options.action());
        replaceByConstant(type, "scene", OptionNameInMessage.SCENE, options.scene());
    }

    ColumnMapping(EntityType type, List<ImportableField> wanted, Map<String, String> columns) {
        fields = new ArrayList<>(wanted);
        columns.forEach((name, column) -> {
            ImportableField target = target(type, name);
            if (column.isBlank() && !target.required()) {
                fields.remove(target);
                return;
            }
            if (column.isBlank() || column.matches("0+")) {
                throw new UsageException(
                        OptionNameInMessage.COLUMNS + " " + name + "= needs a header name, or a position from 1.");
            }
            if (named.put(target, column.strip()) != null) {
                throw new UsageException(OptionNameInMessage.COLUMNS + " maps the field " + name + " twice.");
            }
        });
    }

    boolean isEmpty() {
        return named.isEmpty();
    }

    /** Whether every column is mapped by position or to a partition column, so that the file needs no header. */
    boolean isByPosition(PartitionColumns partition) {
        return hasPositions()
                && named.values().stream().allMatch(POSITION.asMatchPredicate().or(partition.values()::containsKey));
    }

    public boolean hasPositions() {
        return named.values().stream().anyMatch(POSITION.asMatchPredicate());
    }

    /** Returns the columns as the user gave them. */
    public List<String> namedColumns() {
        return List.copyOf(named.values());
    }

    /** Whether a column of this name could fill a field. */
    public boolean mayUse(String name) {
        String normalized = ImportableField.normalize(name);
        return named.values().stream().map(ImportableField::normalize).anyMatch(normalized::equals)
                || fields.stream().anyMatch(target -> !named.containsKey(target) && target.isNamed(name));
    }

    /** Describes which columns fill fields and which are left out. A column with an empty name is given by position. */
    public static String describe(Map<ImportableField, Integer> columns, List<String> names) {
        IntFunction<String> nameAt = i -> names.get(i).isEmpty() ? "" + (i + 1) : names.get(i);
        String used = columns.entrySet().stream()
                .map(column -> column.getKey().shortName() + "=" + nameAt.apply(column.getValue()))
                .collect(Collectors.joining(","));
        List<String> unused = IntStream.range(0, names.size())
                .filter(i -> !columns.containsValue(i))
                .mapToObj(nameAt)
                .toList();
        return "columns " + used + (unused.isEmpty() ? "" : "; left out: " + String.join(", ", unused));
    }

    /** Quotes the first names for a message. */
    public static String listed(List<String> names) {
        return names.stream().limit(30).map(Strings::quote).collect(Collectors.joining(", "));
    }

    /** For a file without a header, pass one empty name for each column. */
    public Match match(List<String> header) {
        return match(header, target -> false);
    }

    /** Matches the keys that records have had so far. A later record may still bring the key of an optional field. */
    public Match matchSoFar(List<String> keys) {
        return match(keys, target -> !target.required());
    }

    private Match match(List<String> header, Predicate<ImportableField> mayBeAbsent) {
        List<String> absent = new ArrayList<>();
        Map<ImportableField, Integer> columns = new LinkedHashMap<>();
        List<String> problems = new ArrayList<>();
        List<String> normalized =
                new ArrayList<>(header.stream().map(ImportableField::normalize).toList());
        named.forEach((target, column) -> {
            List<Integer> found = find(column, header, normalized);
            if (found.size() == 1) {
                columns.put(target, found.get(0));
            } else if (found.isEmpty() && mayBeAbsent.test(target)) {
                absent.add(column);
            } else {
                problems.add((found.isEmpty() ? "no column " : "more than one column ") + Strings.quote(column));
            }
        });
        columns.forEach((target, taken) -> {
            // A column that fills ext.NAME may fill the field that its header names too.
            if (target.place() != ImportableField.Place.EXT_MEMBER) {
                normalized.set(taken, "");
            }
        });
        for (ImportableField target : fields) {
            if (named.containsKey(target)) {
                continue;
            }
            List<Integer> found = target.normalizedNames().stream()
                    .map(name -> positionsOf(name, normalized))
                    .filter(positions -> !positions.isEmpty())
                    .findFirst()
                    .orElse(List.of());
            if (!found.isEmpty()) {
                columns.put(target, found.get(0));
            }
            if (found.size() > 1 || (found.isEmpty() && target.required())) {
                problems.add((found.isEmpty() ? "no column for " : "more than one column for ") + target.shortName());
            }
        }
        return new Match(columns, problems, absent);
    }

    private ImportableField target(EntityType type, String name) {
        Optional<ImportableField> ext = MessageSchema.extMemberIn(name).map(ImportableField::ofExtMember);
        if (ext.isPresent()) {
            return fields.stream()
                    .filter(known -> known.field().equals(ext.get().field()))
                    .findFirst()
                    .orElse(ext.get());
        }
        return fields.stream()
                .filter(target -> target.isNamed(name))
                .findFirst()
                .orElseThrow(() -> new UsageException(OptionNameInMessage.COLUMNS + ": there is no " + type + " field "
                        + Strings.quote(name)
                        + ". The fields are "
                        + fields.stream().map(ImportableField::shortName).collect(Collectors.joining(", "))
                        + " and ext.NAME."));
    }

    private void replaceByConstant(
            EntityType type, String field, OptionNameInMessage option, @Nullable String constant) {
        if (constant == null) {
            return;
        }
        if (named.keySet().stream().anyMatch(target -> target.name().equals(field))) {
            throw new UsageException("Give either " + option + " or a " + field + " column in "
                    + OptionNameInMessage.COLUMNS + ", not both.");
        }
        if (!fields.removeIf(target -> target.name().equals(field))) {
            throw new UsageException(option + " does not apply to " + OptionNameInMessage.ENTITY + " " + type + ".");
        }
    }

    private static List<Integer> find(String column, List<String> header, List<String> normalized) {
        if (POSITION.matcher(column).matches()) {
            int position = Integer.parseInt(column);
            return position <= header.size() ? List.of(position - 1) : List.of();
        }
        List<Integer> exact = positionsOf(column, header);
        return exact.isEmpty() ? positionsOf(ImportableField.normalize(column), normalized) : exact;
    }

    private static List<Integer> positionsOf(String name, List<String> names) {
        return IntStream.range(0, names.size())
                .filter(i -> names.get(i).equals(name))
                .boxed()
                .toList();
    }
}
