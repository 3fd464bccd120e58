package dev.openrec.backfill.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.backfill.input.RecordReader;
import dev.openrec.core.message.BusinessTime;
import dev.openrec.core.message.Decimals;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Envelope;
import dev.openrec.core.message.EventReader;
import dev.openrec.core.message.JsonText;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Rejection;
import dev.openrec.core.message.Rejection.Reason;
import dev.openrec.core.message.Text;
import dev.openrec.core.time.TimeText;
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

/** Makes a message of a row, in the form that rec-server would have sent it. */
final class RowConverter {
    private static final String DEFAULT_SCENE = "default";

    private static final Set<String> AMOUNTS = Set.of("value", "price");
    private static final Set<String> CATEGORIES = Set.of("category", "subcategory");
    private static final Pattern TOTAL = Pattern.compile("((grand |sub)?totals?|sum):?", Pattern.CASE_INSENSITIVE);
    private static final Pattern TAG_SEPARATOR = Pattern.compile("[,;|]");

    private final EntityType type;
    private final RowOptions options;
    private final Layout layout;
    private final Consumer<String> warnings;
    private final NumberCells numbers;
    private final Instant now;

    /** The columns in which every sampled cell of ten digits reads as {@code yyyyMMddHH}, as epoch seconds hardly ever do. */
    private final Set<Target> datesAndHours = new HashSet<>();

    RowConverter(EntityType type, RowOptions options, Layout layout, Instant now, Consumer<String> warnings) {
        this.now = now;
        this.type = type;
        this.options = options;
        this.layout = layout;
        this.warnings = warnings;
        this.numbers = new NumberCells(options.decimalMark(), layout.separator());
        layout.columns().forEach((target, column) -> {
            if (AMOUNTS.contains(target.name())) {
                layout.sampleOf(column).forEach(numbers::learnFrom);
            }
            List<String> tenDigits = layout.sampleOf(column)
                    .filter(cell -> cell.matches("[0-9]{10}"))
                    .toList();
            if (!tenDigits.isEmpty() && tenDigits.stream().allMatch(TimeText::mayBeDateAndHour)) {
                datesAndHours.add(target);
            }
        });
    }

    RecordReader.Checked convert(Cells row) throws Rejection {
        layout.checkWhole(row);
        ObjectNode data = JsonNodeFactory.instance.objectNode();
        Map<String, Instant> times = new HashMap<>();
        for (Map.Entry<Target, Integer> column : layout.columns().entrySet()) {
            String cell = row.values().get(column.getValue());
            try {
                if (!cell.isBlank()) {
                    fill(data, column.getKey(), cell, times);
                }
            } catch (Rejection e) {
                throw new Rejection(e.reason(), column.getKey().shortName() + ": " + e.detail());
            }
        }
        addConstants(data);
        String rowHash = null;
        if (type == EntityType.EVENT && !data.has("eventId")) {
            rowHash = RowId.hash(row.filled(), options);
            data.put("eventId", RowId.of(rowHash, 1));
        }
        long ownTime = BusinessTime.fieldsOf(type).stream()
                .filter(times::containsKey)
                .mapToLong(field -> requireNonNull(times.get(field)).toEpochMilli())
                .findFirst()
                .orElse(0);
        Envelope envelope = new Envelope(type, false, ownTime + options.revision(), data);
        byte[] line = envelope.toJson().getBytes(UTF_8);
        if (line.length + RowId.NUMBER_BYTES > Message.MAX_BYTES) {
            throw Message.tooLarge();
        }
        Message message = Message.parse(line, type);
        RowWarnings.about(row, envelope).forEach(warnings);
        return new RecordReader.Checked(message, line, rowHash);
    }

    private void fill(ObjectNode data, Target target, String cell, Map<String, Instant> times) throws Rejection {
        String name = target.name();
        ObjectNode into = switch (target.place()) {
            case DATA -> data;
            case EXT_FIELDS -> child(data, "extFields");
            case ITEM_CONTEXT -> child(child(data, "extFields"), EventReader.ITEM_CONTEXT);
        };
        switch (target.field().shape()) {
            case TEXT -> {
                if (target.isId()) {
                    fillId(into, target, cell);
                } else if (!CATEGORIES.contains(name)
                        || !options.ids().nullWords().contains(cell)) {
                    fillText(into, name, cell);
                }
            }
            case TIME -> fillTime(into, target, cell, times);
            case INTEGER -> {
                Long number = Decimals.whole(numbers.plain(cell));
                if (number == null) {
                    wrongShape(cell, name, "a whole number");
                } else {
                    into.put(name, number);
                }
            }
            case BOOLEAN -> {
                switch (cell.toLowerCase(Locale.ROOT)) {
                    case "true", "yes", "1" -> into.put(name, true);
                    case "false", "no", "0" -> into.put(name, false);
                    default -> wrongShape(cell, name, "true or false");
                }
            }
            case TEXT_ARRAY -> into.set(name, tags(cell));
            case ANY -> child(into, name).setAll(JsonText.parse(cell));
        }
    }

    private void fillTime(ObjectNode into, Target target, String cell, Map<String, Instant> times) throws Rejection {
        // In a user's or item's optional times, 0 is the usual way to say "never".
        if (!target.required() && cell.equals("0")) {
            return;
        }
        if (datesAndHours.contains(target) && TimeText.mayBeDateAndHour(cell)) {
            throw TimeText.dateOrEpoch(cell);
        }
        String name = target.name();
        if (BusinessTime.fieldsOf(type).contains(name)) {
            Instant time = TimeCells.read(cell, options.dateOrder(), now);
            times.put(name, time);
            into.put(name, Long.toString(time.getEpochSecond()));
        } else {
            // An expiry may be as late as the year 9999, which has twelve digits in seconds.
            into.put(
                    name,
                    cell.matches("[0-9]{12}") && !TimeText.isDateAsDigits(cell)
                            ? cell
                            : Long.toString(
                                    TimeText.parse(cell, options.dateOrder()).getEpochSecond()));
        }
    }

    private void fillId(ObjectNode into, Target target, String cell) throws Rejection {
        if (type != EntityType.EVENT && target.required() && isTotal(target, cell)) {
            throw new Rejection(
                    Reason.WRONG_SHAPE,
                    Text.quote(cell) + " is the label of a spreadsheet's totals, among ids that have digits");
        }
        String id = options.ids().read(cell);
        if (id != null) {
            into.put(target.name(), id);
        } else if (target.required()) {
            throw new Rejection(
                    Reason.MISSING_FIELD,
                    Text.quote(cell) + " stands for no id; if it is one, leave it out of --null-ids");
        }
    }

    /** A row of totals needs this check only among users and items. Among events, it is bad for having no time. */
    private boolean isTotal(Target target, String cell) {
        if (!TOTAL.matcher(cell).matches()) {
            return false;
        }
        List<String> others = layout.sampleOf(requireNonNull(layout.columns().get(target)))
                .filter(TOTAL.asMatchPredicate().negate())
                .toList();
        return !others.isEmpty() && others.stream().allMatch(id -> id.chars().anyMatch(Character::isDigit));
    }

    private void fillText(ObjectNode into, String name, String cell) throws Rejection {
        if (!AMOUNTS.contains(name)) {
            into.put(name, cell);
            return;
        }
        String text = numbers.plain(cell);
        BigDecimal price = name.equals("price") ? Decimals.amount(text) : null;
        into.set(name, price != null ? into.numberNode(price) : into.textNode(text));
    }

    /** As with messages, a field that no rule uses cannot cost an event. */
    private void wrongShape(String cell, String name, String shape) throws Rejection {
        if (type != EntityType.EVENT) {
            throw new Rejection(Reason.WRONG_SHAPE, Text.quote(cell) + " is not " + shape);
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

    private static JsonNode tags(String cell) throws Rejection {
        if (cell.startsWith("[")) {
            return JsonText.parse("{\"tags\":" + cell + "}").path("tags");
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
