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
import java.util.stream.Stream;

/** A valid message, parsed for the recounts independently of the product's parser. */
record RecountMessage(
        String identity,
        long occurredAt,
        boolean deleted,
        long kafkaTimestamp,
        long kafkaOffset,
        long time,
        String line,
        JsonNode data) {
    private static final Comparator<RecountMessage> ORDER = Comparator.comparingLong(RecountMessage::occurredAt)
            .thenComparing(RecountMessage::deleted)
            .thenComparingLong(RecountMessage::kafkaTimestamp)
            .thenComparingLong(RecountMessage::kafkaOffset)
            .thenComparingLong(RecountMessage::time)
            .thenComparing(RecountMessage::md5);

    static List<RecountMessage> valid(String entityType, List<String> lines) {
        return lines.stream().flatMap(line -> read(entityType, line).stream()).toList();
    }

    /** Returns the winner of each identity, leaving out tombstones. */
    static List<RecountMessage> live(List<RecountMessage> entries) {
        return winners(entries).stream().filter(entry -> !entry.deleted).toList();
    }

    static List<RecountMessage> winners(List<RecountMessage> entries) {
        return entries.stream().collect(Collectors.groupingBy(RecountMessage::identity)).values().stream()
                .map(versions -> Collections.max(versions, ORDER))
                .toList();
    }

    long knownAt() {
        long millis = occurredAt != 0 ? occurredAt : kafkaTimestamp;
        return millis != 0 ? millis / 1000 : time;
    }

    /** Empty if the field is absent. */
    String text(String field) {
        return textOf(data.path(field));
    }

    String context(String field) {
        return textOf(data.path("extFields").path("_openrecItemContext").path(field));
    }

    /** Returns a category or a subcategory, which may also stand at the top level. */
    String contextOrTopLevel(String field) {
        return context(field).isBlank() ? text(field) : context(field);
    }

    BigDecimal value() {
        return amount(text("value")).orElse(BigDecimal.ZERO);
    }

    Optional<BigDecimal> price() {
        return Stream.of(context("price"), text("price"))
                .flatMap(text -> amount(text).stream())
                .filter(price -> price.signum() >= 0)
                .findFirst();
    }

    static Optional<BigDecimal> amount(String text) {
        try {
            return Optional.of(new BigDecimal(text.trim())).filter(n -> n.abs().compareTo(new BigDecimal("1e18")) <= 0);
        } catch (NumberFormatException e) {
            return Optional.empty();
        }
    }

    private static Optional<RecountMessage> read(String entityType, String line) {
        JsonNode message;
        try {
            message = TestJson.parse(line);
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
        RecountMessage entry = new RecountMessage(
                "",
                bare ? 0 : millis(message.path("occurredAt").asLong()),
                operation.equals("DELETE"),
                bare ? 0 : message.path("kafkaTimestamp").asLong(),
                bare ? 0 : message.path("kafkaOffset").asLong(),
                0,
                line,
                bare ? message : message.path("data"));
        return entityType.equals("event") ? entry.asEvent() : entry.asProfile(entityType);
    }

    private Optional<RecountMessage> asEvent() {
        Optional<Long> seconds = seconds(text("time"));
        boolean whole = !text("userId").isBlank() && !text("itemId").isBlank() && seconds.isPresent();
        boolean hasId = !text("eventId").isBlank();
        boolean namesFit =
                Stream.of("userId", "itemId", "sessionId", "scene").allMatch(field -> fits(text(field), 2048))
                        && fits(text("type"), 256)
                        && fits(context("category"), 2048)
                        && fits(context("subcategory"), 2048);
        if (!fits(text(hasId ? "eventId" : "traceId"), 2048) || (!(whole && namesFit) && !(deleted && hasId))) {
            return Optional.empty();
        }
        List<?> key = hasId
                ? List.of(text("eventId"))
                : List.of(text("userId"), text("itemId"), text("scene"), text("type"), seconds, text("traceId"));
        return Optional.of(with(key.toString(), seconds.orElse(0L), namesFit ? data : TestJson.object()));
    }

    private Optional<RecountMessage> asProfile(String entityType) {
        String preferred = text(entityType.equals("item") ? "modifyTime" : "loginTime");
        String fallback = text(entityType.equals("item") ? "pubTime" : "registerTime");
        long seconds = seconds(preferred.isBlank() ? fallback : preferred).orElse(0L);
        return Optional.of(with(text("id"), seconds, data))
                .filter(entry -> !entry.identity.isBlank() && fits(entry.identity, 2048))
                .filter(entry -> entityType.equals("user") || fits(text("scene"), 2048));
    }

    private RecountMessage with(String key, long seconds, JsonNode fields) {
        return new RecountMessage(key, occurredAt, deleted, kafkaTimestamp, kafkaOffset, seconds, line, fields);
    }

    private static boolean fits(String name, int bytes) {
        return UTF_8.newEncoder().canEncode(name) && name.getBytes(UTF_8).length <= bytes;
    }

    private static long millis(long number) {
        return switch (Long.toString(Math.max(0, number)).length()) {
            case 10, 11 -> number * 1000;
            case 15, 16, 17 -> number / 1000;
            case 18, 19 -> number / 1_000_000;
            default -> number;
        };
    }

    static Optional<Long> seconds(String text) {
        try {
            long number = new BigDecimal(text.trim()).longValueExact();
            while (number >= 100_000_000_000L) {
                number /= 1000;
            }
            return number < 0 ? Optional.empty() : Optional.of(number);
        } catch (NumberFormatException | ArithmeticException e) {
            return Optional.empty();
        }
    }

    static String textOf(JsonNode node) {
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
