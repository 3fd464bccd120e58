package dev.openrec.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.testkit.TestJson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ConsolePrinterTest {
    private static final String FORGERY = "id\"}\n2027-01-01T00:00:00.000Z ERROR openrec: forged ${sys:user.name} {}";

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final ConsolePrinter console = new ConsolePrinter(out, err, false);

    @AfterEach
    void closeTheLog() {
        console.close();
    }

    @Test
    void eachLineOfTheLogHasAUtcTimeAndALevel() {
        Instant before = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        console.startLog(LogFormat.TEXT);

        console.note("Resumed.");
        console.warn("Paused.");
        console.error("Failed.", List.of("A detail."));

        assertThat(errLines())
                .map(line -> line.split(" ", 2)[1])
                .containsExactly(
                        "INFO  openrec: Resumed.",
                        "WARN  openrec: Paused.",
                        "ERROR openrec: Failed.",
                        "ERROR openrec:   A detail.");
        assertThat(Instant.parse(errLines().get(0).split(" ", 2)[0])).isBetween(before, Instant.now());
    }

    @Test
    void aJsonLogHasOneObjectOnEachLine() {
        console.startLog(LogFormat.JSON);

        console.warn("User \"用户\\\" was rejected.");

        JsonNode line = TestJson.parse(errLines().get(0));
        assertThat(line.fieldNames()).toIterable().containsExactly("time", "level", "logger", "message");
        assertThat(line.path("level").asText()).isEqualTo("WARN");
        assertThat(line.path("message").asText()).isEqualTo("User \"用户\\\" was rejected.");
    }

    @ParameterizedTest
    @EnumSource(LogFormat.class)
    void usersTextCannotForgeALineOrBeEvaluated(LogFormat format) {
        console.startLog(format);

        console.note(FORGERY);

        assertThat(errLines()).singleElement().asString().contains("INFO", "forged ${sys:user.name} {}");
    }

    @Test
    void twoCommandsInOneJvmKeepTheirLogsApart() {
        try (ConsolePrinter other = new ConsolePrinter(out, OutputStream.nullOutputStream(), false)) {
            console.startLog(LogFormat.TEXT);
            other.startLog(LogFormat.TEXT);
            other.note("Theirs.");
        }
        console.note("Ours.");

        assertThat(errLines()).singleElement().asString().endsWith("Ours.");
    }

    @Test
    void jsonKeepsTheOrderAndTheNullsOfARecordAndSpellsTimesAsText() throws IOException {
        record Result(String zebra, LocalDate day, Instant time, EntityKind kind) {}

        console.printJson(new Result(null, LocalDate.EPOCH, Instant.EPOCH, EntityKind.USER));

        assertThat(out.toString(UTF_8)).isEqualTo("""
                {"zebra":null,"day":"1970-01-01","time":"1970-01-01T00:00:00Z","kind":"user"}
                """);
    }

    @Test
    void aTableFitsItsWidestCell() throws IOException {
        List<List<String>> rows = List.of(List.of("1", "a", "x"), List.of("2", "long", ""));
        CommandResultPrinter table = text -> text.table("%2s %-" + ConsoleTextBuilder.widthOf(1, rows) + "s %s", rows);

        console.printLines(ConsoleTextBuilder.linesOf(table));

        assertThat(out.toString(UTF_8)).isEqualTo(" 1 a    x\n 2 long\n");
    }

    private List<String> errLines() {
        return err.toString(UTF_8).lines().toList();
    }
}
