package dev.openrec.history.files;

import java.io.IOException;
import java.util.EnumSet;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.util.Progressable;

/**
 * An HDFS client for libraries that create files themselves, such as Parquet and Spark. It adds {@link
 * CreateFlag#SYNC_BLOCK}, so that the data nodes sync each block before they acknowledge it. Without the flag, a closed
 * file may exist only in the data nodes' memory, and {@code hsync} would sync only the last block.
 */
public final class SyncingHdfsFileSystem extends DistributedFileSystem {
    /** Selects this class and bypasses Hadoop's cache, which may hold a plain client for the same name node. */
    public static final Map<String, String> SETTINGS =
            Map.of("fs.hdfs.impl", SyncingHdfsFileSystem.class.getName(), "fs.hdfs.impl.disable.cache", "true");

    static Configuration configuration() {
        Configuration configuration = new Configuration(HadoopSettings.configuration());
        SETTINGS.forEach(configuration::set);
        return configuration;
    }

    @Override
    public FSDataOutputStream create(
            Path file,
            FsPermission permission,
            EnumSet<CreateFlag> flags,
            int bufferSize,
            short replication,
            long blockSize,
            Progressable progress,
            Options.ChecksumOpt checksum)
            throws IOException {
        EnumSet<CreateFlag> syncing = EnumSet.copyOf(flags);
        syncing.add(CreateFlag.SYNC_BLOCK);
        return super.create(file, permission, syncing, bufferSize, replication, blockSize, progress, checksum);
    }
}
