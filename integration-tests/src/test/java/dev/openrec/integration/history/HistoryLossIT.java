package dev.openrec.integration.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.RedisTestBase;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.stream.runtime.StreamOptions;
import dev.openrec.testkit.Await;
import dev.openrec.testkit.RedisContents;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** History must not shrink or change unnoticed. */
class HistoryLossIT extends StreamTestBase {
    private static final String OLD_DAY = "event/dt=2020-01-01";

    @Test
    void aTruncatedFileStopsEveryJobUntilTheLossIsAccepted() throws Exception {
        fixture.sandbox.importing(String.join("\n", clicksOfOneDay(1000)), "").succeeded();
        fixture.run("rebuild").succeeded();
        Path file = fixture.sandbox.files("hive").get(0);
        Files.write(file, Files.readAllLines(file).subList(0, 500));
        Path labels =
                Files.writeString(fixture.sandbox.folder.resolve("labels.csv"), "user,item,time\nu,i,1790000000\n");
        RedisContents served = RedisContents.by(fixture.redis);
        List<Path> generations = fixture.sandbox.files("features");

        for (String job : List.of(
                "rebuild",
                "rebuild --full",
                "rebuild --dry-run",
                "backfill",
                "backfill --from 2020-01-01 --to 2020-01-02",
                "verify",
                "verify --repair",
                "recall build",
                "recall evaluate --split 2020-01-02",
                "history compact",
                "retract --type click --yes",
                "stream --until-caught-up",
                "stream --dry-run",
                "training-set --to - --labels " + labels)) {
            fixture.run(job).failed(1, file.getFileName() + " has " + Files.size(file) + " of its", "--accept-loss");
        }
        fixture.catchUpOn("flink").failed(1, file.getFileName().toString(), "--accept-loss");
        fixture.run("rebuild --accept-loss --dry-run").succeeded();
        fixture.run("rebuild").failed(1, "--accept-loss");
        assertThat(RedisContents.by(fixture.redis)).isEqualTo(served);
        assertThat(fixture.sandbox.files("features")).isEqualTo(generations);

        assertThat(fixture.run("rebuild --accept-loss").succeeded().err())
                .contains("Accepting a loss", file.getFileName().toString());
        assertThat(fixture.clickCount()).isEqualTo(500);
        fixture.run("history compact").succeeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void aRunningStreamReportsALossAndRecomputesOnceItIsAccepted(String engine) throws Exception {
        fixture.sandbox.addHistory(OLD_DAY + "/part-0", clicksOfOneDay(24));
        fixture.send("event", fixture.clicks(0, 30));
        CommandProcess stream = fixture.start("--engine", engine);
        stream.await(() -> fixture.clickCount() == 54 && fixture.isAllCommitted());

        Files.move(fixture.sandbox.data.resolve("hive").resolve(OLD_DAY), fixture.sandbox.folder.resolve("away"));
        fixture.run("rebuild").failed(1, OLD_DAY + "/part-0 is gone");
        stream.await(() -> fixture.run("status --check").out().contains(OLD_DAY + "/part-0 is gone"));
        assertThat(fixture.clickCount()).isEqualTo(54);

        // The stream also keeps serving after a flush of Redis makes it start a new session.
        fixture.redis.client().flushAll();
        stream.await(() -> fixture.clickCount() == 54);
        assertThat(fixture.run("history inspect").succeeded().err()).contains(OLD_DAY + "/part-0 is gone");

        fixture.run("rebuild --accept-loss").succeeded();
        fixture.send("event", fixture.clicks(30, 31));
        stream.await(() -> {
            assertThat(fixture.clickCount()).isIn(54L, 30L, 31L);
            return fixture.clickCount() == 31
                    && fixture.isAllCommitted()
                    && fixture.run("status --check").status() == 0;
        });
        fixture.assertServesItsHistory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void aRestoredDataFolderGetsItsRecordsFromKafkaAgain(String engine) throws Exception {
        fixture.sendInOrder(fixture.clicks(0, 100));
        fixture.catchUpOn(engine).succeeded();
        backUp();
        fixture.sendInOrder(fixture.clicks(100, 500));
        fixture.sendInOrder("{cut");
        fixture.catchUpOn(engine).succeeded();

        restore();
        assertThat(fixture.catchUpOn(engine).succeeded().err()).contains("is ahead of the data folder");
        fixture.assertKeptEveryRecord();
        assertThat(fixture.clickCount()).isEqualTo(500);

        restore();
        fixture.kafka
                .admin()
                .deleteRecords(
                        Map.of(new TopicPartition(fixture.prefix + "event", 0), RecordsToDelete.beforeOffset(300)))
                .all()
                .get();
        fixture.catchUpOn(engine).failed(1, "offsets 100 to 299 were deleted");
        assertThat(fixture.clickCount()).isEqualTo(500);
    }

    @Test
    void aRestoredDataFolderThatLacksAnImportStopsTheStream() throws Exception {
        fixture.send("event", fixture.clicks(0, 3));
        fixture.catchUp().succeeded();
        backUp();
        fixture.sandbox.importing(String.join("\n", clicksOfOneDay(4)), "").succeeded();
        fixture.catchUp().succeeded();
        restore();

        fixture.catchUp().failed(1, "Redis was fed from", "part-import-", "--accept-loss");
        assertThat(fixture.clickCount()).isEqualTo(7);
        fixture.redis.client().flushAll();
        fixture.catchUp().failed(1, "lacks 1 of the history files", "Import them again", "--accept-loss");
        fixture.catchUp("--accept-loss").succeeded();
        assertThat(fixture.clickCount()).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void theRestOfAFileIsReadWhenAStalledCopyResumes(String engine) throws Exception {
        byte[] whole = (String.join("\n", clicksOfOneDay(100)) + "\n").getBytes(UTF_8);
        int half = whole.length / 2 + 20;
        Path copy = Files.createDirectories(fixture.sandbox.data.resolve("hive").resolve(OLD_DAY))
                .resolve("part-0");
        Files.write(copy, Arrays.copyOf(whole, half));
        CommandProcess stream = fixture.start("--engine", engine);
        stream.await(() -> fixture.clickCount() == 50);
        // The copy stalls for long enough that the stream finds the folder unchanged three times.
        Thread.sleep(
                StreamOptions.HISTORY_SCAN_INTERVAL.multipliedBy(7).dividedBy(2).toMillis());

        Files.write(copy, Arrays.copyOfRange(whole, half, whole.length), StandardOpenOption.APPEND);

        stream.await(() -> fixture.clickCount() == 100);
        fixture.run("status --check").succeeded();
    }

    @Test
    void aBatchJobDoesNotRollRedisBackToABackupThatLacksStreamedFiles() throws Exception {
        fixture.sandbox.addHistory(OLD_DAY + "/part-stream-0", clicksOfOneDay(2));
        backUp();
        fixture.sandbox.addHistory(OLD_DAY + "/part-stream-1", clicksOfOneDay(5));
        fixture.run("backfill").succeeded();
        restore();

        fixture.run("backfill").failed(1, "more history than the data folder has now", "--accept-loss");
        assertThat(fixture.clickCount()).isEqualTo(5);
    }

    @Test
    void aBatchJobDoesNotRollRedisBackToARestoredDataFolder() throws Exception {
        fixture.sandbox.addHistory(OLD_DAY + "/part-0", clicksOfOneDay(2));
        backUp();
        fixture.sandbox.addHistory(OLD_DAY + "/part-1", clicksOfOneDay(5));
        fixture.run("rebuild").succeeded();
        restore();

        fixture.run("backfill").failed(1, "Redis was fed from " + OLD_DAY + "/part-1", "--accept-loss");
        // Neither more history nor a stream whose state was restored too may hide the loss.
        fixture.sandbox.addHistory(
                OLD_DAY + "/part-2",
                IntStream.range(0, 20)
                        .mapToObj(n -> TestMessages.event("v" + n, "v", "j", "click", 1_577_836_800L))
                        .toList());
        fixture.run("backfill").failed(1, "Redis was fed from");
        fixture.catchUp().failed(1, "Redis was fed from");
        fixture.catchUpOn("flink").failed(1, "Redis was fed from");
        assertThat(fixture.clickCount()).isEqualTo(5);
        fixture.run("backfill --accept-loss").succeeded();
        assertThat(fixture.clickCount()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rebuild", "verify --repair", "light", "flink"})
    void undoingAnImportBringsEarlierProfilesBack(String writer) throws Exception {
        Callable<CommandResult> publish =
                () -> writer.matches("light|flink") ? fixture.catchUpOn(writer) : fixture.run(writer);
        fixture.sandbox
                .importing(RedisTestBase.item("old", 1000, "home", 1), "")
                .succeeded();
        Path mistake = Files.write(
                fixture.sandbox.folder.resolve("mistake.jsonl"),
                List.of(RedisTestBase.item("old", 2000, "wrong", 2), RedisTestBase.item("new", 2000, "home", 3)));
        fixture.run("import", mistake).succeeded();
        publish.call().succeeded();

        fixture.run("import --undo", mistake).succeeded();
        if (writer.startsWith("verify")) {
            fixture.run("verify").foundFaults();
        }
        publish.call().succeeded();

        assertThat(fixture.redis.strings("item:*")).containsOnlyKeys("item:{old}");
        assertThat(fixture.redis.client().get("item:{old}")).contains("home");
        assertThat(fixture.redis.sortedSets("new:*")).isEqualTo(Map.of("new:{home}", Map.of("old", 1.0)));

        fixture.run("import", mistake).succeeded();
        publish.call().succeeded();
        assertThat(fixture.redis.sortedSets("new:*"))
                .isEqualTo(Map.of("new:{home}", Map.of("new", 3.0), "new:{wrong}", Map.of("old", 2.0)));
    }

    @Test
    void theStreamReadsHistoryInsteadOfAGenerationWithOneFlippedBit() throws Exception {
        fixture.sandbox.addHistory(OLD_DAY + "/part-0", clicksOfOneDay(3000));
        fixture.run("rebuild").succeeded();
        for (Path file : fixture.sandbox.files("feature-tables")) {
            if (file.getFileName().toString().startsWith("state-")) {
                byte[] bytes = Files.readAllBytes(file);
                bytes[bytes.length / 2] ^= 1;
                Files.write(file, bytes);
            }
        }

        fixture.run("export --format csv --to -").failed(1, "is damaged");
        for (String engine : List.of("light", "flink")) {
            fixture.redis.client().flushAll();
            assertThat(fixture.catchUpOn(engine).succeeded().err())
                    .contains("is damaged", "Reading all of history instead");
            assertThat(fixture.clickCount()).isEqualTo(3000);
        }
    }

    @Test
    void anEmptyCheckpointOrWatermarkFileHasARemedyThatWorks() throws Exception {
        fixture.send("event", fixture.clicks(0, 3));
        fixture.catchUp().succeeded();
        for (String name : List.of("stream-checkpoint.json", "stream-mark.json")) {
            Path file = Files.writeString(fixture.sandbox.data.resolve(name), "");
            fixture.catchUp().failed(1, name + " is empty or damaged. Delete it and start the stream");
            Files.delete(file);
            fixture.catchUp().succeeded();
        }

        assertThat(fixture.history("event")).containsExactlyInAnyOrder(fixture.clicks(0, 3));
    }

    @Test
    void embeddedFlinkAdoptsOnlyAtItsStart() throws Exception {
        fixture.sandbox.addHistory(OLD_DAY + "/part-0", clicksOfOneDay(2));
        fixture.send("event", fixture.clicks(0, 1));
        CommandProcess stream = fixture.start("--engine", "flink", "--adopt");
        stream.await(() -> fixture.clickCount() == 3 && fixture.isAllCommitted());
        String otherOwner = TestJson.quoted("{'format':1,'data':'/other','history':'/other/hive'}");

        // While the stream is frozen, its state becomes unusable and another data folder adopts Redis.
        stream.signal("STOP");
        Files.delete(fixture.sandbox.data.resolve("hive").resolve(OLD_DAY + "/part-0"));
        fixture.run("rebuild --accept-loss").succeeded();
        fixture.redis.client().set("openrec:origin", otherOwner);
        stream.signal("CONT");

        Await.until(() -> stream.errSoFar().contains("/other")
                || !otherOwner.equals(fixture.redis.client().get("openrec:origin")));
        assertThat(fixture.redis.client().get("openrec:origin")).isEqualTo(otherOwner);
        stream.finish().failed(1, "--adopt");
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void aFullDiskPausesTheStream(String engine) throws Exception {
        Path disk = Files.createDirectory(fixture.sandbox.data);
        assumeTrue(
                CommandProcess.run(disk, "sh", "-c", "mount -t tmpfs -o size=128m tmpfs \"$0\"", disk)
                                .status()
                        == 0,
                "Skipped: only root can mount a small disk");
        try {
            fixture.sandbox.environment.remove("OPENREC_STREAM_STATE");
            CommandProcess stream = fixture.start("--engine", engine);
            fixture.send("event", fixture.clicks(0, 5));
            stream.await(() -> fixture.clickCount() == 5 && fixture.isAllCommitted());

            fixture.send("event", fixture.clicks(5, 10));
            stream.await(() -> {
                // The stream frees a little room whenever it replaces a file.
                CommandProcess.run(disk, "sh", "-c", "cat /dev/zero >>filler");
                return stream.errSoFar().matches("(?s).*Paused[^\n]*No space left on device.*");
            });
            fixture.send("event", fixture.clicks(10, 500));
            Files.delete(disk.resolve("filler"));

            stream.await(() -> fixture.clickCount() == 500 && fixture.isAllCommitted());
            stream.signal("TERM");
            assertThat(stream.finish().succeeded().err()).doesNotContain("\tat ");
            fixture.assertKeptEveryRecord();
        } finally {
            fixture.close();
            CommandProcess.run(fixture.sandbox.folder, "umount", "-l", disk).succeeded();
        }
    }

    private static List<String> clicksOfOneDay(int count) {
        return IntStream.range(1000, 1000 + count)
                .mapToObj(n -> TestMessages.event("old" + n, "u", "i", "click", 1_577_836_800L + n))
                .toList();
    }

    private void backUp() throws IOException {
        FileUtils.copyDirectory(
                fixture.sandbox.data.toFile(),
                fixture.sandbox.folder.resolve("backup").toFile());
    }

    private void restore() throws IOException {
        FileUtils.deleteDirectory(fixture.sandbox.data.toFile());
        FileUtils.copyDirectory(fixture.sandbox.folder.resolve("backup").toFile(), fixture.sandbox.data.toFile());
    }
}
