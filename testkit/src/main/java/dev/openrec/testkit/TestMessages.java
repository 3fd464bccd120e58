package dev.openrec.testkit;

import java.util.List;

/** Builds messages for tests. The entity's JSON is written with single quotes. */
public final class TestMessages {
    private TestMessages() {}

    public static String insert(String entityType, long occurredAt, String data) {
        return envelope(entityType, "INSERT", occurredAt, TestJson.quoted(data));
    }

    public static String delete(String entityType, long occurredAt, String data) {
        return envelope(entityType, "DELETE", occurredAt, TestJson.quoted(data));
    }

    /** An event in the scene {@code home} that occurred at its own time. */
    public static String event(String id, String user, String item, String type, long time) {
        return insert(
                "event",
                time * 1000,
                "{'eventId':'%s','userId':'%s','itemId':'%s','scene':'home','type':'%s','value':'1','time':'%s'}"
                        .formatted(id, user, item, type, time));
    }

    /**
     * Returns a history line and the Kafka values that it could have come from: without the position, and without the
     * envelope.
     */
    public static List<String> originalsOf(String line) {
        String envelope = line.replaceFirst(",\"kafkaTimestamp\":[0-9]+,\"kafkaOffset\":[0-9]+}$", "}");
        return List.of(line, envelope, envelope.replaceFirst("^\\{\"schemaVersion\":1,.*?\"data\":(.*)}$", "$1"));
    }

    public static String withKafkaPosition(String envelope, long timestampMillis, long offset) {
        return envelope.substring(0, envelope.length() - 1)
                + TestJson.quoted(",'kafkaTimestamp':%s,'kafkaOffset':%s}").formatted(timestampMillis, offset);
    }

    public static String envelope(String entityType, String operation, long occurredAt, String json) {
        return TestJson.quoted("{'schemaVersion':1,'entityType':'%s','operation':'%s','occurredAt':%s,'data':%s}")
                .formatted(entityType, operation, occurredAt, json);
    }
}
