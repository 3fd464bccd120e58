package dev.openrec.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** One valid message as the recount sees it. */
record Entry(String identity, long occurredAt, boolean deleted, long time, String line, JsonNode data) {
    private static final Comparator<Entry> ORDER = Comparator.comparingLong(Entry::occurredAt)
            .thenComparing(Entry::deleted)
            .thenComparingLong(Entry::time)
            .thenComparing(Entry::md5);

    static List<Entry> valid(String entityType, List<String> lines) {
        return lines.stream().flatMap(line -> read(entityType, line).stream()).toList();
    }

    /** The winner of each identity, unless it is a tombstone. */
    static List<Entry> live(List<Entry> entries) {
        return winners(entries).stream().filter(entry -> !entry.deleted).toList();
    }

    static List<Entry> winners(List<Entry> entries) {
        return entries.stream().collect(Collectors.groupingBy(Entry::identity)).values().stream()
                .map(versions -> Collections.max(versions, ORDER))
                .toList();
    }

    long knownAt() {
        return occurredAt > 0 ? occurredAt / 1000 : time;
    }

    /** Empty if the field is absent. */
    String text(String field) {
        return textOf(data.path(field));
    }

    String context(String field) {
        return textOf(data.path("extFields").path("_openrecItemContext").path(field));
    }

    BigDecimal value() {
        return amount(text("value")).orElse(BigDecimal.ZERO);
    }

    Optional<BigDecimal> price() {
        return amount(context("price")).filter(price -> price.signum() >= 0);
    }

    static Optional<BigDecimal> amount(String text) {
        try {
            return Optional.of(new BigDecimal(text.trim())).filter(n -> n.abs().compareTo(new BigDecimal("1e18")) <= 0);
        } catch (NumberFormatException e) {
            return Optional.empty();
        }
    }

    private static Optional<Entry> read(String entityType, String line) {
        JsonNode message;
        try {
            message = Json.parse(line);
        } catch (UncheckedIOException e) {
            return Optional.empty();
        }
        boolean bare = !message.has("schemaVersion");
        String operation = bare ? "INSERT" : message.path("operation").asText();
        if (!bare
                && (message.path("schemaVersion").asInt() != 1
                        || !message.path("entityType").asText().equals(entityType)
                        || !List.of("INSERT", "UPDATE", "DELETE").contains(operation))) {
            return Optional.empty();
        }
        Entry entry = new Entry(
                "",
                bare ? 0 : message.path("occurredAt").asLong(),
                operation.equals("DELETE"),
                0,
                line,
                bare ? message : message.path("data"));
        return entityType.equals("event") ? entry.asEvent() : entry.asProfile(entityType);
    }

    private Optional<Entry> asEvent() {
        Optional<Long> seconds = seconds(text("time"));
        boolean whole = !text("userId").isBlank() && !text("itemId").isBlank() && seconds.isPresent();
        boolean hasId = !text("eventId").isBlank();
        if (!whole && !(deleted && hasId)) {
            return Optional.empty();
        }
        List<?> key = hasId
                ? List.of(text("eventId"))
                : List.of(text("userId"), text("itemId"), text("scene"), text("type"), seconds, text("traceId"));
        return Optional.of(new Entry(key.toString(), occurredAt, deleted, seconds.orElse(0L), line, data));
    }

    private Optional<Entry> asProfile(String entityType) {
        String preferred = text(entityType.equals("item") ? "modifyTime" : "loginTime");
        String fallback = text(entityType.equals("item") ? "pubTime" : "registerTime");
        long seconds = seconds(preferred.isBlank() ? fallback : preferred).orElse(0L);
        return Optional.of(new Entry(text("id"), occurredAt, deleted, seconds, line, data))
                .filter(entry -> !entry.identity.isBlank());
    }

    private static Optional<Long> seconds(String text) {
        return amount(text)
                .filter(number -> number.stripTrailingZeros().scale() <= 0)
                .map(BigDecimal::longValue)
                .filter(number -> number >= 0 && number < 100_000_000_000_000L)
                .map(number -> number >= 100_000_000_000L ? number / 1000 : number);
    }

    private static String textOf(JsonNode node) {
        return node.isValueNode() && !node.isNull() ? node.asText() : "";
    }

    private String md5() {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("MD5").digest(line.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
    }
}
