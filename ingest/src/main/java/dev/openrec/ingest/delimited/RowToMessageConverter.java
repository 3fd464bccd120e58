package dev.openrec.ingest.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.DislikeParser;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.MessageEnvelope;
import dev.openrec.core.message.MessageSchema;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import dev.openrec.core.time.TimestampParser;
import dev.openrec.ingest.field.EntityBuilder;
import dev.openrec.ingest.field.ImportableField;
import dev.openrec.ingest.input.ImportFileReader;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts a row to a message with an envelope, as a service would send it to Kafka. */
public final class RowToMessageConverter {
    private static final Pattern TOTAL = Pattern.compile("((grand |sub)?totals?|sum):?", Pattern.CASE_INSENSITIVE);

    private final EntityType type;
    private final RowImportOptions options;
    private final Map<ImportableField, Integer> columns;
    private final IntFunction<Stream<String>> sampleOf;
    private final Consumer<String> warnings;
    private final NumberCellParser numbers;
    private final Instant now;

    /** The columns whose ten-digit sample cells all look like {@code yyyyMMddHH}, which epoch seconds rarely do. */
    private final Set<ImportableField> datesAndHours = new HashSet<>();

    /** A parser for each column of {@code extFields} that holds numbers. Such a column may also hold ids, so none learns from another. */
    private final Map<ImportableField, NumberCellParser> extNumbers = new HashMap<>();

    /** A row of a delimited file, or a nested record. */
    public interface Row {
        /** Returns the text that fills the field, which is blank if there is none. */
        String cell(ImportableField target, int column) throws RejectionException;

        /** Whether the file stores the cell as a number, whose text then has a decimal point in every locale. */
        default boolean isTypedNumber(int column) {
            return false;
        }

        /** Returns the cells from which the id of an event without one is generated. */
        List<String> hashedCells();
    }

    /**
     * Learns how the file writes numbers and times from its first rows.
     *
     * @param sampleOf gives one column's cells in the file's first rows
     * @param separator empty unless the file is delimited text
     */
    public RowToMessageConverter(
            RowConversion conversion,
            Map<ImportableField, Integer> columns,
            IntFunction<Stream<String>> sampleOf,
            String separator) {
        this.now = conversion.now();
        this.type = conversion.type();
        this.options = conversion.options();
        this.warnings = conversion.warnings();
        this.columns = columns;
        this.sampleOf = sampleOf;
        this.numbers = new NumberCellParser(options.decimalMark(), separator);
        columns.forEach((target, column) -> {
            if (target.place() == ImportableField.Place.EXT_MEMBER) {
                List<String> sample = sampleOf.apply(column).toList();
                if (NumberCellParser.areMostlyNumbers(sample, options)) {
                    extNumbers.put(target, NumberCellParser.forColumn(sample, options, separator));
                }
            } else if (target.isAmount()) {
                sampleOf.apply(column).forEach(numbers::learnFrom);
            }
            List<String> tenDigits = sampleOf.apply(column)
                    .filter(cell -> cell.matches("[0-9]{10}"))
                    .toList();
            if (options.times().pattern() == null
                    && !tenDigits.isEmpty()
                    && tenDigits.stream().allMatch(TimestampParser::mayBeDateAndHour)) {
                datesAndHours.add(target);
            }
        });
    }

    public ImportFileReader.ValidRecord convert(Row row) throws RejectionException {
        EntityBuilder entity = new EntityBuilder(type, options.ids(), options.times(), now, warnings);
        for (Map.Entry<ImportableField, Integer> column : columns.entrySet()) {
            try {
                String cell = row.cell(column.getKey(), column.getValue());
                if (!cell.isBlank()) {
                    checkAgainstColumn(column.getKey(), cell);
                    entity.set(
                            column.getKey(),
                            row.isTypedNumber(column.getValue()) ? cell : withPlainNumber(column.getKey(), cell));
                }
            } catch (RejectionException e) {
                throw e.inField(column.getKey().shortName());
            }
        }
        ObjectNode data = entity.data();
        addConstants(data);
        String rowHash = null;
        if (type == EntityType.EVENT && !data.has("eventId")) {
            rowHash = GeneratedEventId.hash(row.hashedCells(), options);
            data.put("eventId", GeneratedEventId.of(rowHash, 1));
        }
        MessageEnvelope envelope = MessageEnvelope.insert(type, entity.ownTimeMillis() + options.revision(), data);
        byte[] line = envelope.toJson().getBytes(UTF_8);
        if (line.length + GeneratedEventId.NUMBER_BYTES > Message.MAX_BYTES) {
            throw Message.tooLarge();
        }
        Message message = Message.parse(line, type);
        warnAboutSuspiciousValues(envelope);
        return new ImportFileReader.ValidRecord(message, line, rowHash);
    }

    /** Returns the id of the row's user as {@link #convert} would store it, or null if the row has none. */
    public @Nullable String userIdIn(Row row) throws RejectionException {
        String field = type == EntityType.USER ? "id" : "userId";
        EntityBuilder entity = new EntityBuilder(type, options.ids(), options.times(), now, warning -> {});
        for (Map.Entry<ImportableField, Integer> column : columns.entrySet()) {
            String cell = column.getKey().name().equals(field) ? row.cell(column.getKey(), column.getValue()) : "";
            if (!cell.isBlank()) {
                entity.set(column.getKey(), cell);
            }
        }
        return entity.data().path(field).textValue();
    }

    private void warnAboutSuspiciousValues(MessageEnvelope message) {
        JsonNode data = message.data();

        JsonNode value = data.path("value");
        if (value.isTextual()
                && DecimalText.amount(value.asText()) == null
                && !DislikeParser.isDislike(data.path("type").asText())) {
            warnings.accept("value is not a number up to 10^18, and counts as 0");
        }
        JsonNode price = data.path("extFields").findPath("price");
        if (price.isTextual() && DecimalText.amount(price.asText()) == null) {
            warnings.accept("price is not a number up to 10^18, and counts as no price");
        }
        if (message.type() == EntityType.ITEM && !data.has("status")) {
            warnings.accept("status is missing; rec-server reads that as 0, and does not recommend the item");
        }
        if (message.occurredAt() == 0) {
            warnings.accept("there is no time to order versions by; import later changes with a higher "
                    + OptionNameInMessage.REVISION);
        }
    }

    /** Applies the rules that depend on the column's other cells. */
    private void checkAgainstColumn(ImportableField target, String cell) throws RejectionException {
        if (target.field().shape() == MessageSchema.Shape.TIME
                && datesAndHours.contains(target)
                && TimestampParser.mayBeDateAndHour(cell)) {
            throw TimestampParser.dateOrEpoch(cell);
        }
        if (type != EntityType.EVENT && target.required() && isTotal(target, cell)) {
            throw new RejectionException(
                    Reason.WRONG_SHAPE,
                    Strings.quote(cell) + " is the label of a spreadsheet's totals, among ids that have digits");
        }
    }

    /** Returns the cell, as a plain decimal if its field is a number. */
    private String withPlainNumber(ImportableField target, String cell) throws RejectionException {
        // A member of extFields keeps its text. An operator reads a number from that text, unless the text is
        // ambiguous.
        NumberCellParser ofMember = extNumbers.get(target);
        if (ofMember != null) {
            return ofMember.resolveIfAmbiguous(cell);
        }
        return target.isNumber() ? numbers.toPlainDecimal(cell) : cell;
    }

    /**
     * Detects a spreadsheet's totals row in a file of users or items. In a file of events, such a row is already
     * rejected for having no time.
     */
    private boolean isTotal(ImportableField target, String cell) {
        if (!TOTAL.matcher(cell).matches()) {
            return false;
        }
        List<String> others = sampleOf.apply(requireNonNull(columns.get(target)))
                .filter(TOTAL.asMatchPredicate().negate())
                .toList();
        return !others.isEmpty() && others.stream().allMatch(id -> id.chars().anyMatch(Character::isDigit));
    }

    private void addConstants(ObjectNode data) {
        String action =
                options.action() != null ? options.action() : data.path("type").textValue();
        if (action != null) {
            data.put("type", options.renamedActions().getOrDefault(action, action));
        }
        if (type != EntityType.USER && !data.has("scene")) {
            data.put("scene", requireNonNullElse(options.scene(), EntityBuilder.DEFAULT_SCENE));
        }
    }
}
