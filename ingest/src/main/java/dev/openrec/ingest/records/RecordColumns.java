package dev.openrec.ingest.records;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.delimited.ColumnMapping;
import dev.openrec.ingest.field.FieldPath;
import dev.openrec.ingest.input.InputFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Treats the top-level keys of records, and the paths in the user's mapping, as the columns of a table. Records need not
 * have the same keys, so columns are added as they appear. A column never changes its position.
 */
public final class RecordColumns {
    /** Beyond this many, only the keys that name a field are remembered. */
    private static final int MAX_KEYS = 1000;

    private final ColumnMapping mapping;
    private final String errorPrefix;
    private final List<String> names = new ArrayList<>();
    private final Set<String> keys = new HashSet<>();
    private final Map<String, FieldPath> paths = new HashMap<>();

    /** The user's columns that no record has had yet. */
    private final Map<String, FieldPath> unseen = new LinkedHashMap<>();

    public RecordColumns(ColumnMapping mapping, InputFile file) {
        this.mapping = mapping;
        this.errorPrefix = file.errorPrefix();
        if (mapping.hasPositions() && !file.format().hasSchema()) {
            throw new OpenrecException(errorPrefix + " is JSON, whose keys have no positions. Give "
                    + OptionNameInMessage.COLUMNS + " their names.");
        }
        mapping.namedColumns().forEach(column -> unseen.put(column, FieldPath.parse(column)));
    }

    /** Adds the record's new keys and paths, and returns them. */
    public List<String> addFrom(ObjectNode record) {
        int known = names.size();
        record.fieldNames().forEachRemaining(key -> {
            if (!keys.contains(key) && (keys.size() < MAX_KEYS || mapping.mayUse(key))) {
                keys.add(key);
                names.add(key);
            }
        });
        for (String column : unseen.isEmpty() ? List.<String>of() : List.copyOf(unseen.keySet())) {
            FieldPath path = requireNonNull(unseen.get(column));
            if (path.steps().size() > 1 && !path.in(record).isMissingNode()) {
                paths.put(column, path);
                unseen.remove(column);
                if (keys.add(column)) {
                    names.add(column);
                }
            }
        }
        return List.copyOf(names.subList(known, names.size()));
    }

    public List<String> names() {
        return Collections.unmodifiableList(names);
    }

    /** Returns a missing node if the record has no such value. */
    public JsonNode valueOf(int column, ObjectNode record) {
        String name = names.get(column);
        FieldPath path = paths.get(name);
        return path == null ? record.path(name) : path.in(record);
    }

    /** Explains why the mapping does not fit the records. {@code moreAdvice} ends the explanation. */
    public OpenrecException mismatch(ColumnMapping.Match match, String moreAdvice) {
        return new OpenrecException(
                errorPrefix + " has " + String.join(", ", match.problems()) + ".",
                List.of("Its records have the keys " + ColumnMapping.listed(names) + ". Map fields with "
                        + OptionNameInMessage.COLUMNS + " FIELD=KEY,..., where a key may be a path such as user.id."
                        + moreAdvice));
    }

    /** Returns null for a value that is null or missing, and rejects an object or an array. */
    public static @Nullable String scalarText(JsonNode value) throws RejectionException {
        if (value.isContainerNode()) {
            throw new RejectionException(
                    RejectionException.Reason.WRONG_SHAPE,
                    Strings.shorten(value.toString()) + " is not one value; give " + OptionNameInMessage.COLUMNS
                            + " the path to one, such as user.id or products[0].id");
        }
        return FieldPath.textOf(value);
    }
}
