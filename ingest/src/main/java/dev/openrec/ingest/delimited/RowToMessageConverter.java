package dev.openrec.ingest.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.DislikeParser;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EventParser;
import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.MessageEnvelope;
import dev.openrec.core.message.MessageSchema;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import dev.openrec.core.time.TimestampParser;
import dev.openrec.ingest.input.ImportFileReader;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Converts a row to a message with an envelope, as a service would send it to Kafka. */
final class RowToMessageConverter {
    private static final String DEFAULT_SCENE = "default";

    private static final Set<String> AMOUNTS = Set.of("value", "price");
    private static final Set<String> CATEGORIES = Set.of("category", "subcategory");
    private static final Pattern TOTAL = Pattern.compile("((grand |sub)?totals?|sum):?", Pattern.CASE_INSENSITIVE);
    private static final Pattern TAG_SEPARATOR = Pattern.compile("[,;|]");

    private final EntityType type;
    private final RowImportOptions options;
    private final DelimitedFileLayout layout;
    private final Consumer<String> warnings;
    private final NumberCellParser numbers;
    private final Instant now;

    /** The columns whose ten-digit sample cells all look like {@code yyyyMMddHH}, which epoch seconds rarely do. */
    private final Set<ImportableField> datesAndHours = new HashSet<>();

    /** A parser for each column of {@code extFields} that holds numbers. Such a column may also hold ids, so none learns from another. */
    private final Map<ImportableField, NumberCellParser> extNumbers = new HashMap<>();

    RowToMessageConverter(
            EntityType type,
            RowImportOptions options,
            DelimitedFileLayout layout,
            Instant now,
            Consumer<String> warnings) {
        this.now = now;
        this.type = type;
        this.options = options;
        this.layout = layout;
        this.warnings = warnings;
        this.numbers = new NumberCellParser(options.decimalMark(), layout.separator());
        layout.columns().forEach((target, column) -> {
            if (target.place() == ImportableField.Place.EXT_MEMBER && holdsMostlyNumbers(column)) {
                NumberCellParser parser = new NumberCellParser(options.decimalMark(), layout.separator());
                layout.sampleOf(column).forEach(parser::learnFrom);
                extNumbers.put(target, parser);
            } else if (AMOUNTS.contains(target.name())) {
                layout.sampleOf(column).forEach(numbers::learnFrom);
            }
            List<String> tenDigits = layout.sampleOf(column)
                    .filter(cell -> cell.matches("[0-9]{10}"))
                    .toList();
            if (!tenDigits.isEmpty() && tenDigits.stream().allMatch(TimestampParser::mayBeDateAndHour)) {
                datesAndHours.add(target);
            }
        });
    }

    ImportFileReader.ValidRecord convert(DelimitedRow row) throws RejectionException {
        layout.checkCellCount(row);
        ObjectNode data = JsonNodeFactory.instance.objectNode();
        Map<String, Instant> times = new HashMap<>();
        for (Map.Entry<ImportableField, Integer> column : layout.columns().entrySet()) {
            String cell = row.values().get(column.getValue());
            try {
                if (!cell.isBlank()) {
                    fill(data, column.getKey(), cell, times);
                }
            } catch (RejectionException e) {
                throw new RejectionException(e.reason(), column.getKey().shortName() + ": " + e.detail());
            }
        }
        addConstants(data);
        String rowHash = null;
        if (type == EntityType.EVENT && !data.has("eventId")) {
            rowHash = GeneratedEventId.hash(row.withoutTrailingBlanks(), options);
            data.put("eventId", GeneratedEventId.of(rowHash, 1));
        }
        long ownTime = MessageSchema.businessTimeFields(type).stream()
                .filter(times::containsKey)
                .mapToLong(field -> requireNonNull(times.get(field)).toEpochMilli())
                .findFirst()
                .orElse(0);
        MessageEnvelope envelope = MessageEnvelope.insert(type, ownTime + options.revision(), data);
        byte[] line = envelope.toJson().getBytes(UTF_8);
        if (line.length + GeneratedEventId.NUMBER_BYTES > Message.MAX_BYTES) {
            throw Message.tooLarge();
        }
        Message message = Message.parse(line, type);
        warnAboutSuspiciousValues(row, envelope);
        return new ImportFileReader.ValidRecord(message, line, rowHash);
    }

    private void warnAboutSuspiciousValues(DelimitedRow row, MessageEnvelope message) {
        JsonNode data = message.data();
        if (row.values().stream().anyMatch(cell -> cell.indexOf('\n') >= 0)) {
            warnings.accept("a quoted cell spans several lines; if it should not, look for a stray quote");
        }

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

    private void fill(ObjectNode data, ImportableField target, String cell, Map<String, Instant> times)
            throws RejectionException {
        String name = target.name();
        ObjectNode into = switch (target.place()) {
            case DATA -> data;
            case EXT_FIELDS, EXT_MEMBER -> child(data, "extFields");
            case ITEM_CONTEXT -> child(child(data, "extFields"), EventParser.ITEM_CONTEXT);
        };
        switch (target.field().shape()) {
            case TEXT -> {
                if (target.place() == ImportableField.Place.EXT_MEMBER) {
                    fillExtMember(into, target, cell);
                } else if (target.isId()) {
                    fillId(into, target, cell);
                } else if (!CATEGORIES.contains(name)
                        || !options.ids().nullWords().contains(cell)) {
                    fillText(into, name, cell);
                }
            }
            case TIME -> fillTime(into, target, cell, times);
            case INTEGER -> {
                Long number = DecimalText.whole(numbers.toPlainDecimal(cell));
                if (number == null) {
                    rejectOrWarn(cell, name, "a whole number");
                } else {
                    into.put(name, number);
                }
            }
            case BOOLEAN -> {
                switch (cell.toLowerCase(Locale.ROOT)) {
                    case "true", "yes", "1" -> into.put(name, true);
                    case "false", "no", "0" -> into.put(name, false);
                    default -> rejectOrWarn(cell, name, "true or false");
                }
            }
            case TEXT_ARRAY -> into.set(name, tags(cell));
            case ANY -> child(into, name).setAll(JsonTreeParser.parse(cell));
        }
    }

    /** Keeps the cell's text. An operator that needs a number reads it from that text, unless the text is ambiguous. */
    private void fillExtMember(ObjectNode extFields, ImportableField target, String cell) throws RejectionException {
        if (!options.ids().nullWords().contains(cell)) {
            NumberCellParser parser = extNumbers.get(target);
            extFields.put(
                    MessageSchema.extMemberIn(target.name()).orElseThrow(),
                    parser == null ? cell : parser.resolveIfAmbiguous(cell));
        }
    }

    private boolean holdsMostlyNumbers(int column) {
        List<String> cells = layout.sampleOf(column)
                .filter(cell -> !cell.isBlank() && !options.ids().nullWords().contains(cell))
                .toList();
        return 2 * cells.stream().filter(NumberCellParser::isNumber).count() >= cells.size();
    }

    private void fillTime(ObjectNode into, ImportableField target, String cell, Map<String, Instant> times)
            throws RejectionException {
        // In a profile's optional time fields, 0 usually means "never".
        if (!target.required() && cell.equals("0")) {
            return;
        }
        if (datesAndHours.contains(target) && TimestampParser.mayBeDateAndHour(cell)) {
            throw TimestampParser.dateOrEpoch(cell);
        }
        String name = target.name();
        if (MessageSchema.businessTimeFields(type).contains(name)) {
            Instant time = TimeCellParser.read(cell, options.dateOrder(), now);
            times.put(name, time);
            into.put(name, Long.toString(time.getEpochSecond()));
        } else {
            // An expiry may be as late as the year 9999, which has twelve digits in seconds.
            into.put(
                    name,
                    cell.matches("[0-9]{12}") && !TimestampParser.isDateAsDigits(cell)
                            ? cell
                            : Long.toString(TimestampParser.parse(cell, options.dateOrder())
                                    .getEpochSecond()));
        }
    }

    private void fillId(ObjectNode into, ImportableField target, String cell) throws RejectionException {
        if (type != EntityType.EVENT && target.required() && isTotal(target, cell)) {
            throw new RejectionException(
                    Reason.WRONG_SHAPE,
                    Strings.quote(cell) + " is the label of a spreadsheet's totals, among ids that have digits");
        }
        String id = options.ids().read(cell);
        if (id != null) {
            into.put(target.name(), id);
        } else if (target.required()) {
            throw new RejectionException(
                    Reason.MISSING_FIELD,
                    Strings.quote(cell) + " is read as a missing id; if it is a real id, leave it out of "
                            + OptionNameInMessage.NULL_IDS);
        }
    }

    /**
     * Detects a spreadsheet's totals row in a file of users or items. In a file of events, such a row is already
     * rejected for having no time.
     */
    private boolean isTotal(ImportableField target, String cell) {
        if (!TOTAL.matcher(cell).matches()) {
            return false;
        }
        List<String> others = layout.sampleOf(requireNonNull(layout.columns().get(target)))
                .filter(TOTAL.asMatchPredicate().negate())
                .toList();
        return !others.isEmpty() && others.stream().allMatch(id -> id.chars().anyMatch(Character::isDigit));
    }

    private void fillText(ObjectNode into, String name, String cell) throws RejectionException {
        if (!AMOUNTS.contains(name)) {
            into.put(name, cell);
            return;
        }
        String text = numbers.toPlainDecimal(cell);
        BigDecimal price = name.equals("price") ? DecimalText.amount(text) : null;
        into.set(name, price != null ? into.numberNode(price) : into.textNode(text));
    }

    /**
     * Rejects a profile, but only warns for an event. As with JSON messages, a field that no feature uses never causes
     * an event to be rejected.
     */
    private void rejectOrWarn(String cell, String name, String shape) throws RejectionException {
        if (type != EntityType.EVENT) {
            throw new RejectionException(Reason.WRONG_SHAPE, Strings.quote(cell) + " is not " + shape);
        }
        warnings.accept(name + " is not " + shape + ", and is left out");
    }

    private void addConstants(ObjectNode data) {
        String action =
                options.action() != null ? options.action() : data.path("type").textValue();
        if (action != null) {
            data.put("type", options.renamedActions().getOrDefault(action, action));
        }
        if (type != EntityType.USER && !data.has("scene")) {
            data.put("scene", requireNonNullElse(options.scene(), DEFAULT_SCENE));
        }
    }

    private static JsonNode tags(String cell) throws RejectionException {
        if (cell.startsWith("[")) {
            return JsonTreeParser.parse("{\"tags\":" + cell + "}").path("tags");
        }
        ArrayNode tags = JsonNodeFactory.instance.arrayNode();
        TAG_SEPARATOR
                .splitAsStream(cell)
                .map(String::strip)
                .filter(tag -> !tag.isEmpty())
                .forEach(tags::add);
        return tags;
    }

    private static ObjectNode child(ObjectNode parent, String name) {
        return parent.get(name) instanceof ObjectNode child ? child : parent.putObject(name);
    }
}
