package dev.openrec.ingest.rejected;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.UsageException;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.KafkaMessageDecoder;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.ExternalSort;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TempFolder;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.RejectedRecord;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Selects records under {@code rejected/} by reason, source and entity type; null matches anything. A record that a
 * stream rejected twice is returned once.
 */
public record RejectedRecordQuery(
        DataFolder data,
        @Nullable String reason,
        @Nullable String source,
        @Nullable EntityType type) {
    /** The records with one reason, source and entity type. {@code first} and {@code detail} describe the first. */
    public record Group(String reason, String source, String entityType, long records, String first, String detail) {}

    /** {@code skipped} records had no value. {@code cut} records were too large and had been stored truncated. */
    public record PrintResult(
            long records, long skipped, long cut, @Nullable ImportFormat form) {}

    /**
     * The properties that records must share to be imported again by one command.
     *
     * @param file the source file, set only if there is no header; such records may be either messages or rows
     * @param mappedTopic the source topic, set only if it has a mapping
     */
    public record ImportFormat(
            String entityType,
            @Nullable String header,
            @Nullable String file,
            @Nullable String mappedTopic) {
        static ImportFormat of(RejectedRecord record) {
            return new ImportFormat(
                    record.entityType(),
                    record.header(),
                    record.header() == null ? record.file() : null,
                    record.kafka() == null ? null : record.topic());
        }
    }

    public RejectedRecordQuery {
        List<String> reasons = Stream.of(RejectionException.Reason.values())
                .map(Object::toString)
                .toList();
        if (reason != null && !reasons.contains(reason.toLowerCase(Locale.ROOT))) {
            throw new UsageException(OptionNameInMessage.REASON + " takes one of " + String.join(", ", reasons) + ".");
        }
    }

    public List<Group> groups() throws IOException {
        Map<List<String>, Group> groups = new HashMap<>();
        forEach(record -> groups.merge(
                List.of(record.reason(), record.source(), record.entityType()),
                new Group(record.reason(), record.source(), record.entityType(), 1, record.place(), record.detail()),
                (first, next) -> new Group(
                        first.reason(),
                        first.source(),
                        first.entityType(),
                        first.records() + 1,
                        first.first(),
                        first.detail())));
        return groups.values().stream()
                .sorted(Comparator.comparing(Group::reason)
                        .thenComparing(Group::source)
                        .thenComparing(Group::entityType))
                .toList();
    }

    /** Writes the original records, after their header if they have one. A Kafka message is put on one line. A record of a topic with a mapping is written as it is stored, since its mapping may need its key, headers and offset. */
    public PrintResult print(OutputStream out) throws IOException {
        Map<ImportFormat, String> formats = new LinkedHashMap<>();
        forEach(record -> formats.putIfAbsent(
                ImportFormat.of(record),
                OptionNameInMessage.ENTITY + " " + record.entityType() + " " + OptionNameInMessage.SOURCE + " " + '"'
                        + record.source() + '"'));
        if (formats.size() > 1) {
            throw new UsageException("These records cannot all be imported by one command. Select some with "
                    + formats.values().stream().distinct().limit(10).collect(Collectors.joining(" or "))
                    + ", or with " + OptionNameInMessage.REASON + ".");
        }
        ImportFormat form = formats.keySet().stream().findFirst().orElse(null);
        if (form != null && form.header() != null) {
            out.write((form.header() + "\n").getBytes(UTF_8));
        }
        AtomicLong printed = new AtomicLong();
        AtomicLong skipped = new AtomicLong();
        AtomicLong cut = new AtomicLong();
        forEach(record -> {
            byte[] bytes = record.kafka() == null ? record.bytes() : VersionedJsonDocuments.write(record);
            (bytes.length == 0 ? skipped : printed).incrementAndGet();
            cut.addAndGet(record.topic() == null && bytes.length > Message.MAX_BYTES ? 1 : 0);
            if (bytes.length > 0) {
                out.write(record.topic() == null ? bytes : KafkaMessageDecoder.onOneLine(bytes));
                out.write('\n');
            }
        });
        out.flush();
        return new PrintResult(printed.get(), skipped.get(), cut.get(), form);
    }

    /** Visits the selected records, sorted by source and position. */
    private void forEach(IOConsumer<RejectedRecord> sink) throws IOException {
        if (!data.root().exists()) {
            throw new OpenrecException("There is no data folder at " + data.root() + ". Name another with "
                    + OptionNameInMessage.DATA + ".");
        }
        try (TempFolder scratch = TempFolder.create();
                ExternalSort sort = new ExternalSort(scratch.folder())) {
            for (FileLocation file : data.rejectedFiles()) {
                addTo(sort, file);
            }
            byte[] previous = {};
            for (Iterator<byte[]> sorted = sort.sorted(); sorted.hasNext(); ) {
                byte[] entry = sorted.next();
                if (!Arrays.equals(entry, previous)) {
                    ByteReader in = new ByteReader(entry);
                    in.text();
                    in.fixed();
                    in.fixed();
                    sink.accept(RejectedRecord.parse(in.text()));
                }
                previous = entry;
            }
        }
    }

    private void addTo(ExternalSort sort, FileLocation file) {
        long number = 1;
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(file.open(), UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine(), number++) {
                RejectedRecord record = line.isBlank() ? null : RejectedRecord.parse(line);
                if (record != null && isChosen(record)) {
                    sort.add(new ByteWriter()
                            .text(record.source())
                            .fixed(requireNonNullElse(record.partition(), 0))
                            .fixed(requireNonNullElse(record.offset(), requireNonNullElse(record.line(), 0L)))
                            .text(line)
                            .toBytes());
                }
            }
        } catch (IOException e) {
            throw OpenrecException.because("Cannot read " + file + " line " + number, e);
        }
    }

    private boolean isChosen(RejectedRecord record) {
        return (reason == null || reason.equalsIgnoreCase(record.reason()))
                && (source == null || source.equals(record.source()))
                && (type == null || type.toString().equals(record.entityType()));
    }
}
