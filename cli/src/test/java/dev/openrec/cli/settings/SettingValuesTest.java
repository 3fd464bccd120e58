package dev.openrec.cli.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.cli.output.LogFormat;
import dev.openrec.stream.kafka.KafkaAddress;
import dev.openrec.stream.kafka.SourceTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingValuesTest {
    @Test
    void aValueIsParsedToItsSettingsType() {
        Settings settings =
                load("redis.port=7000", "log.format=Json", "snapshot.flush-interval=2 s", "recall.window=1h");

        assertThat(settings.get(Setting.REDIS_PORT)).isEqualTo(7000);
        assertThat(settings.get(Setting.LOG_FORMAT)).isEqualTo(LogFormat.JSON);
        assertThat(settings.get(Setting.FLUSH_INTERVAL)).isEqualTo(Duration.ofSeconds(2));
        assertThat(settings.get(Setting.RECALL_WINDOW)).isEqualTo(Duration.ofHours(1));
    }

    @Test
    void aMistakeInDataProcessorsKeyFailsOnlyTheCommandThatReadsIt() {
        Settings settings = load("job.parallelism=64");

        assertThatThrownBy(() -> settings.get(Setting.JOB_PARALLELISM))
                .hasMessage("job.parallelism must be a whole number from 1 to 32");
    }

    @Test
    void anEmptyGroupMeansTheDefaultButAnEmptyTopicMeansNoTopic() {
        KafkaAddress kafka = KafkaSettings.address(
                        load("kafka.servers=127.0.0.1:1", "kafka.groupId=", "kafka.item.topic="))
                .orElseThrow();

        assertThat(kafka.groupId()).isEqualTo("openrec-stream");
        assertThat(kafka.topics()).extracting(SourceTopic::name).containsExactly("user", "event");
    }

    @Test
    void theLaterOfAPasswordAndItsFileWins(@TempDir Path folder) throws IOException {
        String file = "redis.password-file=" + Files.writeString(folder.resolve("password"), "from the file\n");

        assertThat(load("redis.password=direct", file).password(Setting.REDIS_PASSWORD))
                .contains("from the file");
        assertThat(load(file, "redis.password=direct").password(Setting.REDIS_PASSWORD))
                .contains("direct");
    }

    @Test
    void flinkFallsBackOnDataProcessorsCheckpointIntervalAndNeedsTenMilliseconds() {
        assertThat(StreamSettings.flinkCheckpointInterval(load("checkpoint.interval.ms=70")))
                .hasMillis(70);
        assertThat(StreamSettings.flinkCheckpointInterval(load("checkpoint.interval.ms=70", "stream.checkpoint.ms=20")))
                .hasMillis(20);
        assertThat(StreamSettings.checkpointInterval(load("stream.checkpoint.ms=5")))
                .hasMillis(5);
        assertThatThrownBy(() -> StreamSettings.flinkCheckpointInterval(load("stream.checkpoint.ms=5")))
                .hasMessage("stream.checkpoint.ms must be a whole number from 10");
    }

    private static Settings load(String... assignments) {
        return Settings.load(List.of(), Map.of(), List.of(assignments), warning -> {});
    }
}
