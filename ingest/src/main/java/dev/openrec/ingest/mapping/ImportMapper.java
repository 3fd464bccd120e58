package dev.openrec.ingest.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.folder.RejectedRecord;
import dev.openrec.ingest.avro.SchemaRegistryClient;
import dev.openrec.ingest.field.FieldNumberParser;
import dev.openrec.ingest.field.FieldPath;
import dev.openrec.ingest.input.ImportFileReader;
import dev.openrec.ingest.input.ImportFileReader.ValidRecord;
import dev.openrec.ingest.input.SourceRecordReader;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Applies one mapping to the files of one import. It keeps the first results for a dry run, and notices fields that no record has. */
public final class ImportMapper {
    private static final int PREVIEWS = 5;
    private static final byte[] NULL_LINE = "null".getBytes(UTF_8);

    private final Mapping mapping;
    private final @Nullable SchemaRegistryClient registry;
    private final long revision;
    private final List<MappingPreview> previews = new ArrayList<>();

    /** Whether each path that has been looked up was ever found. */
    private final Map<FieldPath, Boolean> found = new LinkedHashMap<>();

    private @Nullable KafkaRecordMapper ofRejected;

    /** The files of an import continue each other, as the records of a partition do. */
    private final ChangeTimestampAssigner timestamps = new ChangeTimestampAssigner(null);

    private long lastRecordNumber;

    /** The registry decodes the Avro records that a stream has rejected. {@code revision} is added to each {@code occurredAt}. */
    public ImportMapper(Mapping mapping, @Nullable SchemaRegistryClient registry, long revision) {
        this.mapping = mapping;
        this.registry = registry;
        this.revision = revision;
    }

    public EntityType type() {
        return mapping.type();
    }

    /** Returns the first records. If none of them gives a message, the first that does comes last. */
    public List<MappingPreview> previews() {
        return previews;
    }

    /** Returns a note that names the fields which the mapping has looked for and never found. They may be misspelled. */
    public Optional<String> absentFieldsNote() {
        List<FieldPath> absentPaths = found.keySet().stream()
                .filter(path -> !Boolean.TRUE.equals(found.get(path)))
                .toList();
        return absentPaths.isEmpty()
                ? Optional.empty()
                : Optional.of("The mapping never found these fields: " + StringUtils.join(absentPaths, ", ") + ".");
    }

    /** {@code place} names the file and its unit, as in "log.json line". */
    public ImportFileReader readerFor(
            String place,
            SourceRecordReader records,
            FieldNumberParser numbers,
            Instant now,
            Consumer<String> warnings) {
        return new MappingReader(
                place,
                records,
                numbers,
                new RecordMapper(
                        mapping,
                        revision,
                        timestamps,
                        warnings,
                        (path, value) -> found.merge(path, !value.isMissingNode(), Boolean::logicalOr)),
                now);
    }

    /** A line that {@code rejected/} holds for a Kafka record is mapped as that record, with its key, headers and offset. */
    private Optional<KafkaSourceRecord> asRejectedKafkaRecord(ObjectNode value) throws RejectionException {
        if (!value.has("kafka") || !value.has("reason") || !value.has("topic") || !value.has("format")) {
            return Optional.empty();
        }
        try {
            return KafkaSourceRecord.of(RejectedRecord.parse(value.toString()));
        } catch (IOException | IllegalArgumentException e) {
            throw new RejectionException(
                    RejectionException.Reason.WRONG_SHAPE,
                    String.valueOf(OpenrecException.because("it is not a whole rejected record", e)
                            .getMessage()));
        }
    }

    private List<MappedMessage> mapAgain(KafkaSourceRecord record, Instant now) throws RejectionException {
        if (ofRejected == null) {
            ofRejected = new KafkaRecordMapper(mapping, registry, revision);
        }
        ofRejected.loadSchemas(record.key(), record.value());
        return ofRejected.map(record, now);
    }

    private final class MappingReader implements ImportFileReader {
        private final String place;
        private final SourceRecordReader records;
        private final FieldNumberParser numbers;
        private final long recordsBefore = lastRecordNumber;
        private final RecordMapper mapper;
        private final Instant now;
        private @Nullable TextLine line;

        MappingReader(
                String place, SourceRecordReader records, FieldNumberParser numbers, RecordMapper mapper, Instant now) {
            this.numbers = numbers;
            this.place = place;
            this.records = records;
            this.mapper = mapper;
            this.now = now;
        }

        @Override
        public @Nullable TextLine next() {
            line = records.next();
            if (line != null) {
                lastRecordNumber = recordsBefore + line.number();
            }
            return line;
        }

        @Override
        public List<ValidRecord> validate() throws RejectionException {
            try {
                // A dump of a topic has this line for a record with a null value.
                ObjectNode value = Arrays.equals(requireNonNull(line).bytes(), NULL_LINE) ? null : records.current();
                Optional<KafkaSourceRecord> rejected = value == null ? Optional.empty() : asRejectedKafkaRecord(value);
                List<MappedMessage> mapped = rejected.isPresent()
                        ? mapAgain(rejected.get(), now)
                        : mapper.map(SourceRecord.inFile(value, numbers, lastRecordNumber), now);
                preview(mapped, null);
                return mapped.stream()
                        .map(result -> new ValidRecord(
                                result.message(), result.message().line(), result.rowHash()))
                        .toList();
            } catch (RejectionException rejection) {
                preview(List.of(), rejection.detail());
                throw rejection;
            }
        }

        @Override
        public boolean expectsDistinctIds() {
            return !mapping.canDelete();
        }

        @Override
        public String describe() {
            return records.describe() + "; mapped by " + mapping.name();
        }

        @Override
        public @Nullable String header() {
            return records.header();
        }

        private void preview(List<MappedMessage> mapped, @Nullable String rejection) {
            if (previews.size() < PREVIEWS
                    || (!mapped.isEmpty()
                            && previews.stream()
                                    .allMatch(shown -> shown.messages().isEmpty()))) {
                previews.add(new MappingPreview(
                        place + " " + requireNonNull(line).number(),
                        new String(line.bytes(), UTF_8),
                        mapped.stream()
                                .map(result -> new String(result.message().line(), UTF_8))
                                .toList(),
                        rejection));
            }
        }
    }
}
