package dev.openrec.server;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.openrec.client.EntityFeatures;
import dev.openrec.client.FeatureStatus;
import dev.openrec.server.OnlineFeaturesReader.FeatureColumn;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes one reply in Feast's format: the names, and then for each name a value, a status and a time for every row. */
final class OnlineFeaturesWriter {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .disable(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
            .build();

    /** Feast gives this time to an id, and to a value that it has not found. */
    private static final Instant NO_TIME = Instant.EPOCH;

    private final JsonGenerator out;
    private final Map<FeatureStatus, Integer> valuesByStatus = new EnumMap<>(FeatureStatus.class);

    /** The statuses and the times of the result that is being written, by row. */
    private final FeatureStatus[] statuses;

    private final long[] times;
    private final Map<FeatureStatus, Integer> rowsByStatus = new EnumMap<>(FeatureStatus.class);

    /** Statuses and times are most of a reply, and are usually those of the previous result, so their JSON is reused. */
    private SerializedString statusesJson = new SerializedString("[]");

    private SerializedString timesJson = new SerializedString("[]");
    private boolean haveRowsChanged = true;

    /** Rows often repeat one user, whose numbers are then formatted only once. */
    private Double lastNumber = 0.0;

    private String lastNumberJson = "0.0";

    private OnlineFeaturesWriter(JsonGenerator out, int rows) {
        this.out = out;
        this.statuses = new FeatureStatus[rows];
        this.times = new long[rows];
        Arrays.fill(statuses, FeatureStatus.CURRENT);
        Arrays.fill(times, NO_TIME.getEpochSecond());
    }

    /** Closes the stream, and returns how many values had each {@link FeatureStatus}. */
    static Map<FeatureStatus, Integer> write(
            OnlineFeaturesRequest request, List<FeatureColumn> features, OutputStream stream) throws IOException {
        try (JsonGenerator out = JSON.createGenerator(stream)) {
            OnlineFeaturesWriter writer = new OnlineFeaturesWriter(out, request.rows());
            out.writeStartObject();
            out.writeObjectFieldStart("metadata");
            out.writeObjectField(
                    "feature_names",
                    Stream.concat(
                                    request.columns().keySet().stream(),
                                    features.stream().map(FeatureColumn::name))
                            .toList());
            out.writeEndObject();
            out.writeArrayFieldStart("results");
            for (JsonNode ids : request.columns().values()) {
                out.writeStartObject();
                out.writeObjectField("values", ids);
                writer.endResult();
            }
            for (FeatureColumn feature : features) {
                writer.writeFeature(feature);
            }
            out.writeEndArray();
            out.writeEndObject();
            return writer.valuesByStatus;
        }
    }

    static String labelOf(FeatureStatus status) {
        return switch (status) {
            case CURRENT -> "PRESENT";
            case NOT_CURRENT -> "OUTSIDE_MAX_AGE";
            case UNKNOWN_ENTITY -> "NOT_FOUND";
        };
    }

    private void writeFeature(FeatureColumn feature) throws IOException {
        out.writeStartObject();
        out.writeArrayFieldStart("values");
        for (int row = 0; row < times.length; row++) {
            EntityFeatures entity = feature.entities().get(row);
            if (entity == null) {
                out.writeNull();
                setRow(row, FeatureStatus.UNKNOWN_ENTITY, NO_TIME);
            } else {
                writeValue(entity.value(feature.position()));
                setRow(
                        row,
                        entity.status(feature.position()),
                        entity.asOf(feature.position()).orElse(NO_TIME));
            }
        }
        out.writeEndArray();
        endResult();
        rowsByStatus.forEach((status, rows) -> valuesByStatus.merge(status, rows, Integer::sum));
    }

    private void writeValue(@Nullable Object value) throws IOException {
        if (!(value instanceof Double number) || !Double.isFinite(number)) {
            out.writeObject(value);
            return;
        }
        if (!number.equals(lastNumber)) {
            lastNumber = number;
            // Most values are counts, and formatting one as a double takes several times as long.
            lastNumberJson = number == number.intValue()
                    ? number.intValue() + ".0"
                    : NumberOutput.toString(number, /* useFastWriter= */ true);
        }
        out.writeNumber(lastNumberJson);
    }

    private void setRow(int row, FeatureStatus status, Instant time) {
        haveRowsChanged |= statuses[row] != status || times[row] != time.getEpochSecond();
        statuses[row] = status;
        times[row] = time.getEpochSecond();
    }

    private void endResult() throws IOException {
        if (haveRowsChanged) {
            Map<Long, String> formatted = new HashMap<>();
            statusesJson = arrayOf(Stream.of(statuses).map(OnlineFeaturesWriter::labelOf));
            timesJson = arrayOf(Arrays.stream(times)
                    .mapToObj(time -> formatted.computeIfAbsent(
                            time, unseen -> Instant.ofEpochSecond(time).toString())));
            rowsByStatus.clear();
            Stream.of(statuses).forEach(status -> rowsByStatus.merge(status, 1, Integer::sum));
            haveRowsChanged = false;
        }
        out.writeFieldName("statuses");
        out.writeRawValue(statusesJson);
        out.writeFieldName("event_timestamps");
        out.writeRawValue(timesJson);
        out.writeEndObject();
    }

    private static SerializedString arrayOf(Stream<String> texts) throws IOException {
        return new SerializedString(JSON.writeValueAsString(texts.toList()));
    }
}
