package dev.openrec.rebuild.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import java.io.File;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SparkSettingsTest {
    @TempDir
    File scratch;

    @Test
    void theUserOverridesADefaultButNotARequiredSetting() {
        SparkConf conf = localConf(Map.of(
                "spark.memory.fraction", "0.7", "spark.serializer", "org.apache.spark.serializer.KryoSerializer"));

        assertThat(conf.get("spark.memory.fraction")).isEqualTo("0.7");
        assertThat(conf.get("spark.serializer")).endsWith(".JavaSerializer");
    }

    @Test
    void theApplicationIsNamedAfterTheJobUnlessTheUserNamesIt() {
        assertThat(localConf(Map.of("spark.app.name", "openrec-spark.jar")).get("spark.app.name"))
                .isEqualTo("openrec rebuild");
        assertThat(localConf(Map.of("spark.app.name", "nightly")).get("spark.app.name"))
                .isEqualTo("nightly");
    }

    @Test
    void aLocalDriverListensOnlyOnLoopback() {
        assertThat(localConf(Map.of()).get("spark.driver.bindAddress")).isEqualTo("127.0.0.1");
    }

    private SparkConf localConf(Map<String, String> settings) {
        return new SparkSettings("local[1]", settings)
                .confFor("rebuild", FileLocation.of(scratch), ProgressListener.SILENT);
    }
}
