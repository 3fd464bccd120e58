package dev.openrec.ingest.mapping;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonPointer;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.UsageException;
import dev.openrec.core.custom.DefinitionMistake;
import dev.openrec.core.custom.DefinitionNode;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.MessageSchema;
import dev.openrec.core.time.DayMonthOrder;
import dev.openrec.history.spelling.NearestWord;
import dev.openrec.history.yaml.YamlDocument;
import dev.openrec.ingest.avro.AvroJsonDecoder;
import dev.openrec.ingest.field.FieldPath;
import dev.openrec.ingest.field.IdCellParser;
import dev.openrec.ingest.field.ImportableField;
import dev.openrec.ingest.field.TimeCellParser;
import dev.openrec.ingest.field.TimePattern;
import dev.openrec.ingest.mapping.Mapping.Envelope;
import dev.openrec.ingest.mapping.Mapping.Format;
import dev.openrec.ingest.mapping.Mapping.NullValue;
import dev.openrec.ingest.mapping.Mapping.Selected;
import dev.openrec.ingest.sql.SqlFieldNames;
import dev.openrec.ingest.sql.SqlMistakeException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Turns the YAML of one mapping into a {@link Mapping}, and collects every mistake on the way. */
final class MappingParser {
    static final String SCHEMA = "schema";
    static final String OPERATION = "operation";
    static final String OCCURRED_AT = "occurredAt";

    private static final List<String> KEYS = List.of(
            "entity",
            "format",
            SCHEMA,
            "envelope",
            "null-value",
            "explode",
            "where",
            "select",
            "date-order",
            "time-format",
            "null-ids");

    private final MappingFile file;
    private final YamlDocument yaml;
    private final List<DefinitionMistake> mistakes;
    private final DefinitionNode root;

    /** The entries under {@code select}, by their names in a message. An expression is null if it has a mistake. */
    private final Map<String, @Nullable MappingExpression> selected = new HashMap<>();

    MappingParser(MappingFile file, YamlDocument yaml) {
        this.file = file;
        this.yaml = yaml;
        this.mistakes = new ArrayList<>(yaml.repeatedKeys());
        this.root = new DefinitionNode(yaml.json(), JsonPointer.empty(), "the file", mistakes);
    }

    Mapping parse(@Nullable EntityType needed) {
        root.keys("select: {user: userId, item: sku, time: sentAt}").stream()
                .filter(key -> !KEYS.contains(key))
                .forEach(key -> root.get(key).reportUnknown("key", key, KEYS));
        EntityType type = choice("entity", EntityType.class, requireNonNullElse(needed, EntityType.EVENT));
        if (needed != null && type != needed) {
            root.get("entity").report("entity is " + type + ", but the mapping is used for " + needed + "s", "");
        }
        Format format = choice("format", Format.class, file.schema() == null ? Format.JSON : Format.AVRO);
        Envelope envelope = choice("envelope", Envelope.class, Envelope.NONE);
        List<Selected> select = select(type);
        Mapping mapping = new Mapping(
                file.name(),
                type,
                format,
                schema(format),
                envelope,
                choice(
                        "null-value",
                        NullValue.class,
                        envelope == Envelope.DEBEZIUM ? NullValue.DELETE : NullValue.REJECT),
                explode(),
                where(),
                selected.get(ImportableField.idOf(type).name()),
                selected.get(OPERATION),
                selected.get(OCCURRED_AT),
                select,
                ids(),
                times());
        checkCombinations(mapping);
        if (!mistakes.isEmpty()) {
            throw new OpenrecException(
                    "The mapping " + file.name() + " has "
                            + (mistakes.size() == 1 ? "a mistake." : mistakes.size() + " mistakes."),
                    mistakes.stream()
                            .sorted(Comparator.comparingInt(mistake -> yaml.lineOf(mistake.place())))
                            .map(this::describe)
                            .toList());
        }
        return mapping;
    }

    private List<Selected> select(EntityType type) {
        DefinitionNode section = root.get("select");
        List<ImportableField> fields = ImportableField.of(type);
        List<Selected> select = new ArrayList<>();
        for (String key : section.keys("select: {id: messageId}")) {
            DefinitionNode entry = section.get(key);
            Optional<ImportableField> field = MessageSchema.extMemberIn(key)
                    .map(ImportableField::ofExtMember)
                    .or(() ->
                            fields.stream().filter(known -> known.isNamed(key)).findFirst());
            Optional<String> name = field.map(ImportableField::name)
                    .or(() -> Stream.of(OPERATION, OCCURRED_AT)
                            .filter(known -> ImportableField.normalize(known).equals(ImportableField.normalize(key)))
                            .findFirst());
            if (name.isEmpty()) {
                entry.reportUnknown(
                        type + " field",
                        key,
                        Stream.concat(
                                        fields.stream().map(ImportableField::shortName),
                                        Stream.of(OPERATION, OCCURRED_AT, "ext." + key))
                                .toList());
            } else if (selected.containsKey(name.get())) {
                entry.report(key + " is selected twice, under two of its names", "");
            } else {
                boolean mayBeConstant = field.filter(known -> !known.required() && !known.isId())
                                .isPresent()
                        || name.get().equals(OPERATION);
                MappingExpression expression =
                        isQuotedWord(entry) ? quotedWord(entry, mayBeConstant) : expression(entry);
                selected.put(name.get(), expression);
                if (expression != null) {
                    field.filter(known -> !known.equals(ImportableField.idOf(type)))
                            .ifPresent(known -> select.add(new Selected(known, expression)));
                }
            }
        }
        fields.stream()
                .filter(field -> field.required() && !selected.containsKey(field.name()))
                .forEach(field -> section.report("select lacks " + field.shortName(), "Every " + type + " needs one."));
        // A message has its fields in the usual order. The members of extFields come last, and replace those of the
        // object itself.
        select.sort(Comparator.comparing(
                entry -> fields.contains(entry.field()) ? fields.indexOf(entry.field()) : fields.size()));
        return select;
    }

    /** YAML removes the quotes of {@code type: 'click'}, which would leave SQL with the name of a field. */
    private boolean isQuotedWord(DefinitionNode entry) {
        return yaml.isSingleQuoted(entry.place()) && entry.json().asText().matches("[\\p{L}\\p{N}_.-]+");
    }

    private static @Nullable MappingExpression quotedWord(DefinitionNode entry, boolean mayBeConstant) {
        String word = entry.json().asText();
        if (mayBeConstant && !word.contains(".")) {
            return new MappingExpression.Constant(entry.json());
        }
        entry.report(
                entry.label() + " could be a field or a constant",
                "Write " + word + " for the field, or \"'" + word + "'\" for the text.");
        return null;
    }

    private static @Nullable MappingExpression expression(DefinitionNode entry) {
        String sql = entry.text("properties.name");
        try {
            return sql == null ? null : MappingExpression.compile(sql.strip());
        } catch (SqlMistakeException e) {
            entry.report(entry.label() + ": " + e.getMessage(), "");
            return null;
        }
    }

    private @Nullable MappingExpression where() {
        DefinitionNode entry = root.get("where");
        MappingExpression where = entry.isPresent() ? expression(entry) : null;
        if (where instanceof MappingExpression.Constant
                || (where instanceof MappingExpression.Computed computed
                        && !computed.sql().mayBeCondition())) {
            entry.report("where is not a condition", "Write it as in where: event = 'Product Viewed'.");
        }
        return where;
    }

    private @Nullable FieldPath explode() {
        DefinitionNode entry = root.get("explode");
        return entry.isPresent()
                ? entry.parse(
                        text -> Optional.of(text).filter(SqlFieldNames::isPath).map(FieldPath::parse),
                        "the path of an array",
                        "properties.products")
                : null;
    }

    private @Nullable AvroJsonDecoder schema(Format format) {
        DefinitionNode entry = root.get(SCHEMA);
        if (!entry.isPresent() || entry.text("events.avsc") == null) {
            return null;
        }
        if (format != Format.AVRO) {
            entry.report("schema is for format: avro", "");
        }
        try {
            return new AvroJsonDecoder(AvroJsonDecoder.newSchemaParser().parse(file.schema()));
        } catch (RuntimeException e) {
            entry.report(
                    String.valueOf(OpenrecException.because(entry.json().asText() + " is not an Avro schema", e)
                            .getMessage()),
                    "");
            return null;
        }
    }

    private IdCellParser ids() {
        DefinitionNode entry = root.get("null-ids");
        List<DefinitionNode> words = entry.json().isArray() ? entry.elements() : entry.oneOrMore();
        return entry.isPresent()
                ? new IdCellParser(
                        words.stream().map(word -> word.json().asText()).collect(Collectors.toSet()))
                : IdCellParser.DEFAULT;
    }

    private TimeCellParser times() {
        DefinitionNode entry = root.get("time-format");
        String pattern = entry.isPresent() ? entry.text("yyyyMMddHH") : null;
        DayMonthOrder order = root.get("date-order").isPresent()
                ? choice("date-order", DayMonthOrder.class, DayMonthOrder.DMY)
                : null;
        try {
            return new TimeCellParser(order, pattern == null ? null : new TimePattern(pattern));
        } catch (UsageException e) {
            entry.report(StringUtils.removeEnd(e.getMessage(), "."), "");
            return TimeCellParser.DEFAULT;
        }
    }

    private void checkCombinations(Mapping mapping) {
        boolean debezium = mapping.envelope() == Envelope.DEBEZIUM;
        if (mapping.canDelete()
                && !debezium
                && !selected.containsKey(ImportableField.idOf(mapping.type()).name())
                && mapping.type() == EntityType.EVENT) {
            root.get("select").report("select lacks id", "A delete needs the id of the event that it retracts.");
        }
        if (mapping.explode() != null && (debezium || mapping.nullValue() == NullValue.DELETE)) {
            root.get("explode")
                    .report(
                            "explode cannot be used with envelope: debezium or null-value: delete",
                            "Such a delete does not say which elements its row had.");
        }
        mapping.paths()
                .filter(path -> path.steps().get(0).equals(RecordFields.KAFKA)
                        && (path.steps().size() < 2
                                || !RecordFields.KAFKA_FIELDS.contains(
                                        path.steps().get(1))))
                .forEach(path -> root.get("select")
                        .report(
                                "there is no field " + path,
                                "A Kafka record has " + String.join(", ", RecordFields.KAFKA_FIELDS) + "."));
    }

    private <E extends Enum<E>> E choice(String key, Class<E> type, E otherwise) {
        List<E> choices = List.of(type.getEnumConstants());
        List<String> words = choices.stream()
                .map(choice -> choice.name().toLowerCase(Locale.ROOT))
                .toList();
        String word = root.get(key).isPresent() ? root.get(key).oneOf(key, words) : null;
        return word == null ? otherwise : choices.get(words.indexOf(word));
    }

    private String describe(DefinitionMistake mistake) {
        String nearest = mistake.unknownWord() == null
                ? ""
                : "The nearest is " + NearestWord.among(mistake.validWords(), mistake.unknownWord()) + ". ";
        return ("line " + yaml.lineOf(mistake.place()) + ": " + mistake.detail() + ". " + nearest + mistake.remedy())
                .strip();
    }
}
