package dev.openrec.server;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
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
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes one reply in Feast's format: the names, and then for each name a value, a status and a time for every row. */
final class OnlineFeaturesWriter {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .disable(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
            .build();

    private static final SerializedString PRESENT = new SerializedString("PRESENT");
    private static final SerializedString OUTSIDE_MAX_AGE = new SerializedString("OUTSIDE_MAX_AGE");
    private static final SerializedString NOT_FOUND = new SerializedString("NOT_FOUND");

    /** Feast gives this time to an id, and to a value that it has not found. */
    private static final SerializedString NO_TIME = new SerializedString(Instant.EPOCH.toString());

    private final JsonGenerator out;
    private final Map<FeatureStatus, Integer> valuesByStatus = new EnumMap<>(FeatureStatus.class);
    private final Map<Instant, SerializedString> formattedTimes = new HashMap<>();

    private OnlineFeaturesWriter(JsonGenerator out) {
        this.out = out;
    }

    /** Closes the stream, and returns how many values had each {@link FeatureStatus}. */
    static Map<FeatureStatus, Integer> write(
            OnlineFeaturesRequest request, List<FeatureColumn> features, OutputStream stream) throws IOException {
        try (JsonGenerator out = JSON.createGenerator(stream)) {
            OnlineFeaturesWriter writer = new OnlineFeaturesWriter(out);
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
                writer.writeIds(ids);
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
        return serialized(status).getValue();
    }

    private void writeIds(JsonNode ids) throws IOException {
        out.writeStartObject();
        out.writeObjectField("values", ids);
        endResult(Collections.nCopies(ids.size(), PRESENT), Collections.nCopies(ids.size(), NO_TIME));
    }

    private void writeFeature(FeatureColumn feature) throws IOException {
        List<SerializedString> statuses = new ArrayList<>(feature.entities().size());
        List<SerializedString> times = new ArrayList<>(feature.entities().size());
        out.writeStartObject();
        out.writeArrayFieldStart("values");
        for (EntityFeatures entity : feature.entities()) {
            Object value = entity == null ? null : entity.value(feature.position());
            if (value instanceof Double number) {
                out.writeNumber(number);
            } else {
                out.writeObject(value);
            }
            FeatureStatus status = entity == null ? FeatureStatus.UNKNOWN_ENTITY : entity.status(feature.position());
            valuesByStatus.merge(status, 1, Integer::sum);
            statuses.add(serialized(status));
            times.add(
                    entity == null
                            ? NO_TIME
                            : entity.asOf(feature.position())
                                    .map(this::formatted)
                                    .orElse(NO_TIME));
        }
        out.writeEndArray();
        endResult(statuses, times);
    }

    private void endResult(List<SerializedString> statuses, List<SerializedString> times) throws IOException {
        writeTexts("statuses", statuses);
        writeTexts("event_timestamps", times);
        out.writeEndObject();
    }

    private void writeTexts(String name, List<SerializedString> texts) throws IOException {
        out.writeArrayFieldStart(name);
        for (SerializedString text : texts) {
            out.writeString(text);
        }
        out.writeEndArray();
    }

    private SerializedString formatted(Instant time) {
        return formattedTimes.computeIfAbsent(time, unseen -> new SerializedString(unseen.toString()));
    }

    private static SerializedString serialized(FeatureStatus status) {
        return switch (status) {
            case CURRENT -> PRESENT;
            case NOT_CURRENT -> OUTSIDE_MAX_AGE;
            case UNKNOWN_ENTITY -> NOT_FOUND;
        };
    }
}
