package dev.openrec.history.files;

import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** The Hadoop configuration that this process uses for every file system. */
public final class HadoopSettings {
    /** Overrides of Hadoop's defaults, used both in this process and in Spark. */
    public static final Map<String, String> OVERRIDES = Map.of(
            "fs.file.impl",
            PlainLocalFileSystem.class.getName(),
            "fs.file.impl.disable.cache",
            "true",
            "parquet.page.verify-checksum.enabled",
            "true",
            // Lets HDFS return a file's CRC-32C without sending the file.
            "dfs.checksum.combine.mode",
            "COMPOSITE_CRC",
            // Keep file systems open during JVM shutdown: a stopping stream still writes a checkpoint.
            "fs.automatic.close",
            "false",
            // With the default retries, an unreachable name node causes a silent wait of 15 minutes.
            "ipc.client.connect.max.retries",
            "3",
            "ipc.client.connect.max.retries.on.timeouts",
            "1");

    private HadoopSettings() {}

    public static Configuration configuration() {
        return Holder.CONFIGURATION;
    }

    /** Changes a setting for the whole process. A file system that is already open keeps its old settings. */
    public static void set(String key, String value) {
        Holder.CONFIGURATION.set(key, value);
    }

    /** Creates the configuration on first use, because reading Hadoop's defaults is slow. */
    private static final class Holder {
        static final Configuration CONFIGURATION = new Configuration();

        static {
            OVERRIDES.forEach(CONFIGURATION::set);
        }

        private Holder() {}
    }
}
