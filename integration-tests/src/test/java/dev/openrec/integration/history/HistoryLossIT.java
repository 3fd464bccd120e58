package dev.openrec.integration.history;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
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
    void aCutFileStopsEveryJobUntilTheLossIsAccepted() throws Exception {
        rig.sandbox.importing(String.join("\n", clicksOfOneDay(1000)), "").succeeded();
        rig.run("rebuild").succeeded();
        Path file = rig.sandbox.files("hive").get(0);
        Files.write(file, Files.readAllLines(file).subList(0, 500));
        Path labels = Files.writeString(rig.sandbox.folder.resolve("labels.csv"), "user,item,time\nu,i,1790000000\n");
        RedisContents served = RedisContents.by(rig.redis);
        List<Path> generations = rig.sandbox.files("features");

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
            rig.run(job).failed(1, file.getFileName() + " has " + Files.size(file) + " of its", "--accept-loss");
        }
        rig.catchUpOn("flink").failed(1, file.getFileName().toString(), "--accept-loss");
        rig.run("rebuild --accept-loss --dry-run").succeeded();
        rig.run("rebuild").failed(1, "--accept-loss");
        assertThat(RedisContents.by(rig.redis)).isEqualTo(served);
        assertThat(rig.sandbox.files("features")).isEqualTo(generations);

        assertThat(rig.run("rebuild --accept-loss").succeeded().err())
                .contains("Accepting a loss", file.getFileName().toString());
        assertThat(rig.clickCount()).isEqualTo(500);
        rig.run("history compact").succeeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void aRunningStreamReportsALossAndFollowsOnceItIsAccepted(String engine) throws Exception {
        rig.sandbox.addHistory(OLD_DAY + "/part-0", clicksOfOneDay(24));
        rig.send("event", rig.clicks(0, 30));
        CommandProcess stream = rig.start("--engine", engine);
        stream.await(() -> rig.clickCount() == 54 && rig.isAllCommitted());

        Files.move(rig.sandbox.data.resolve("hive").resolve(OLD_DAY), rig.sandbox.folder.resolve("away"));
        rig.run("rebuild").failed(1, OLD_DAY + "/part-0 is gone");
        stream.await(() -> rig.run("status --check").out().contains(OLD_DAY + "/part-0 is gone"));
        assertThat(rig.clickCount()).isEqualTo(54);

        // A new session, as after any outage, goes on serving too.
        rig.redis.client().flushAll();
        stream.await(() -> rig.clickCount() == 54);
        assertThat(rig.run("history inspect").succeeded().err()).contains(OLD_DAY + "/part-0 is gone");

        rig.run("rebuild --accept-loss").succeeded();
        rig.send("event", rig.clicks(30, 31));
        stream.await(() -> {
            assertThat(rig.clickCount()).isIn(54L, 30L, 31L);
            return rig.clickCount() == 31
                    && rig.isAllCommitted()
                    && rig.run("status --check").status() == 0;
        });
        rig.assertServesItsHistory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void aRestoredDataFolderGetsItsRecordsFromKafkaAgain(String engine) throws Exception {
        rig.sendInOrder(rig.clicks(0, 100));
        rig.catchUpOn(engine).succeeded();
        backUp();
        rig.sendInOrder(rig.clicks(100, 500));
        rig.sendInOrder("{cut");
        rig.catchUpOn(engine).succeeded();

        restore();
        assertThat(rig.catchUpOn(engine).succeeded().err()).contains("is ahead of the data folder");
        rig.assertKeptEveryEvent();
        assertThat(rig.clickCount()).isEqualTo(500);

        restore();
        rig.kafka
                .admin()
                .deleteRecords(Map.of(new TopicPartition(rig.prefix + "event", 0), RecordsToDelete.beforeOffset(300)))
                .all()
                .get();
        rig.catchUpOn(engine).failed(1, "offsets 100 to 299 were deleted");
        assertThat(rig.clickCount()).isEqualTo(500);
    }

    @Test
    void aRestoredDataFolderThatLacksAnImportStopsTheStream() throws Exception {
        rig.send("event", rig.clicks(0, 3));
        rig.catchUp().succeeded();
        backUp();
        rig.sandbox.importing(String.join("\n", clicksOfOneDay(4)), "").succeeded();
        rig.catchUp().succeeded();
        restore();

        rig.catchUp().failed(1, "Redis was fed from", "part-import-", "--accept-loss");
        assertThat(rig.clickCount()).isEqualTo(7);
        rig.redis.client().flushAll();
        rig.catchUp().failed(1, "lacks 1 of the history files", "Import them again", "--accept-loss");
        rig.catchUp("--accept-loss").succeeded();
        assertThat(rig.clickCount()).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void theRestOfAFileIsReadWhenItsCopyGoesOn(String engine) throws Exception {
        byte[] whole = (String.join("\n", clicksOfOneDay(100)) + "\n").getBytes(UTF_8);
        int half = whole.length / 2 + 20;
        Path copy = Files.createDirectories(rig.sandbox.data.resolve("hive").resolve(OLD_DAY))
                .resolve("part-0");
        Files.write(copy, Arrays.copyOf(whole, half));
        CommandProcess stream = rig.start("--engine", engine);
        stream.await(() -> rig.clickCount() == 50);
        // The copy stalls for long enough that the stream finds the folder unchanged three times.
        Thread.sleep(
                StreamOptions.HISTORY_SCAN_INTERVAL.multipliedBy(7).dividedBy(2).toMillis());

        Files.write(copy, Arrays.copyOfRange(whole, half, whole.length), StandardOpenOption.APPEND);

        stream.await(() -> rig.clickCount() == 100);
        rig.run("status --check").succeeded();
    }

    @Test
    void aBatchJobDoesNotLowerRedisFromABackupThatLacksStreamedFiles() throws Exception {
        rig.sandbox.addHistory(OLD_DAY + "/part-stream-0", clicksOfOneDay(2));
        backUp();
        rig.sandbox.addHistory(OLD_DAY + "/part-stream-1", clicksOfOneDay(5));
        rig.run("backfill").succeeded();
        restore();

        rig.run("backfill").failed(1, "more history than the data folder has now", "--accept-loss");
        assertThat(rig.clickCount()).isEqualTo(5);
    }

    @Test
    void aBatchJobDoesNotLowerRedisFromARestoredDataFolder() throws Exception {
        rig.sandbox.addHistory(OLD_DAY + "/part-0", clicksOfOneDay(2));
        backUp();
        rig.sandbox.addHistory(OLD_DAY + "/part-1", clicksOfOneDay(5));
        rig.run("rebuild").succeeded();
        restore();

        rig.run("backfill").failed(1, "Redis was fed from " + OLD_DAY + "/part-1", "--accept-loss");
        // Neither more history nor a stream whose state was restored too may hide the loss.
        rig.sandbox.addHistory(
                OLD_DAY + "/part-2",
                IntStream.range(0, 20)
                        .mapToObj(n -> TestMessages.event("v" + n, "v", "j", "click", 1_577_836_800L))
                        .toList());
        rig.run("backfill").failed(1, "Redis was fed from");
        rig.catchUp().failed(1, "Redis was fed from");
        rig.catchUpOn("flink").failed(1, "Redis was fed from");
        assertThat(rig.clickCount()).isEqualTo(5);
        rig.run("backfill --accept-loss").succeeded();
        assertThat(rig.clickCount()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rebuild", "verify --repair", "light", "flink"})
    void undoingAnImportBringsEarlierProfilesBack(String writer) throws Exception {
        Callable<CommandResult> publish = () -> writer.matches("light|flink") ? rig.catchUpOn(writer) : rig.run(writer);
        rig.sandbox.importing(RedisTestBase.item("old", 1000, "home", 1), "").succeeded();
        Path mistake = Files.write(
                rig.sandbox.folder.resolve("mistake.jsonl"),
                List.of(RedisTestBase.item("old", 2000, "wrong", 2), RedisTestBase.item("new", 2000, "home", 3)));
        rig.run("import", mistake).succeeded();
        publish.call().succeeded();

        rig.run("import --undo", mistake).succeeded();
        if (writer.startsWith("verify")) {
            rig.run("verify").foundFaults();
        }
        publish.call().succeeded();

        assertThat(rig.redis.strings("item:*")).containsOnlyKeys("item:{old}");
        assertThat(rig.redis.client().get("item:{old}")).contains("home");
        assertThat(rig.redis.sortedSets("new:*")).isEqualTo(Map.of("new:{home}", Map.of("old", 1.0)));

        rig.run("import", mistake).succeeded();
        publish.call().succeeded();
        assertThat(rig.redis.sortedSets("new:*"))
                .isEqualTo(Map.of("new:{home}", Map.of("new", 3.0), "new:{wrong}", Map.of("old", 2.0)));
    }

    @Test
    void aGenerationWithADamagedFooterIsDoneWithout() throws Exception {
        rig.sandbox.addHistory(OLD_DAY + "/part-0", clicksOfOneDay(3000));
        rig.run("rebuild").succeeded();
        for (Path file : rig.sandbox.files("features")) {
            if (file.toString().endsWith(".parquet")) {
                // This bit is in the name of the file's writer, so no reader stumbles on it.
                byte[] bytes = Files.readAllBytes(file);
                bytes[new String(bytes, ISO_8859_1).lastIndexOf("parquet-mr")] ^= 1;
                Files.write(file, bytes);
            }
        }

        rig.run("export --format csv --to -").failed(1, "is damaged");
        for (String engine : List.of("light", "flink")) {
            rig.redis.client().flushAll();
            assertThat(rig.catchUpOn(engine).succeeded().err())
                    .contains("is damaged", "Reading all of history instead");
            assertThat(rig.clickCount()).isEqualTo(3000);
        }
    }

    @Test
    void anEmptyCheckpointOrMarkHasARemedyThatWorks() throws Exception {
        rig.send("event", rig.clicks(0, 3));
        rig.catchUp().succeeded();
        for (String name : List.of("stream-checkpoint.json", "stream-mark.json")) {
            Path file = Files.writeString(rig.sandbox.data.resolve(name), "");
            rig.catchUp().failed(1, name + " is empty or damaged. Delete it and start the stream");
            Files.delete(file);
            rig.catchUp().succeeded();
        }

        assertThat(rig.history("event")).containsExactlyInAnyOrder(rig.clicks(0, 3));
    }

    @Test
    void embeddedFlinkAdoptsOnlyAtItsStart() throws Exception {
        rig.sandbox.addHistory(OLD_DAY + "/part-0", clicksOfOneDay(2));
        rig.send("event", rig.clicks(0, 1));
        CommandProcess stream = rig.start("--engine", "flink", "--adopt");
        stream.await(() -> rig.clickCount() == 3 && rig.isAllCommitted());
        String stranger = TestJson.quoted("{'format':1,'data':'/other','history':'/other/hive'}");

        // While the stream is frozen, its state becomes unfit and another folder adopts Redis.
        stream.signal("STOP");
        Files.delete(rig.sandbox.data.resolve("hive").resolve(OLD_DAY + "/part-0"));
        rig.run("rebuild --accept-loss").succeeded();
        rig.redis.client().set("openrec:origin", stranger);
        stream.signal("CONT");

        Await.until(() -> stream.errSoFar().contains("/other")
                || !stranger.equals(rig.redis.client().get("openrec:origin")));
        assertThat(rig.redis.client().get("openrec:origin")).isEqualTo(stranger);
        stream.finish().failed(1, "--adopt");
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void aFullDiskPausesTheStream(String engine) throws Exception {
        Path disk = Files.createDirectory(rig.sandbox.data);
        assumeTrue(
                CommandProcess.run(disk, "sh", "-c", "mount -t tmpfs -o size=128m tmpfs \"$0\"", disk)
                                .status()
                        == 0,
                "Skipped: only root can mount a small disk");
        try {
            rig.sandbox.environment.remove("OPENREC_STREAM_STATE");
            CommandProcess stream = rig.start("--engine", engine);
            rig.send("event", rig.clicks(0, 5));
            stream.await(() -> rig.clickCount() == 5 && rig.isAllCommitted());

            rig.send("event", rig.clicks(5, 10));
            stream.await(() -> {
                // The stream frees a little room whenever it replaces a file.
                CommandProcess.run(disk, "sh", "-c", "cat /dev/zero >>filler");
                return stream.errSoFar().matches("(?s).*Paused[^\n]*No space left on device.*");
            });
            rig.send("event", rig.clicks(10, 500));
            Files.delete(disk.resolve("filler"));

            stream.await(() -> rig.clickCount() == 500 && rig.isAllCommitted());
            stream.signal("TERM");
            assertThat(stream.finish().succeeded().err()).doesNotContain("\tat ");
            rig.assertKeptEveryEvent();
        } finally {
            rig.close();
            CommandProcess.run(rig.sandbox.folder, "umount", "-l", disk).succeeded();
        }
    }

    private static List<String> clicksOfOneDay(int count) {
        return IntStream.range(1000, 1000 + count)
                .mapToObj(n -> TestMessages.event("old" + n, "u", "i", "click", 1_577_836_800L + n))
                .toList();
    }

    private void backUp() throws IOException {
        FileUtils.copyDirectory(
                rig.sandbox.data.toFile(), rig.sandbox.folder.resolve("backup").toFile());
    }

    private void restore() throws IOException {
        FileUtils.deleteDirectory(rig.sandbox.data.toFile());
        FileUtils.copyDirectory(rig.sandbox.folder.resolve("backup").toFile(), rig.sandbox.data.toFile());
    }
}
