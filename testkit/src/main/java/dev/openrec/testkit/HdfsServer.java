package dev.openrec.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.server.datanode.metrics.DataNodeMetrics;
import org.apache.hadoop.metrics2.lib.MutableCounterLong;
import org.jspecify.annotations.Nullable;

/** A real name node and data node on loopback, inside this JVM. Tests share them. */
public final class HdfsServer {
    private static @Nullable HdfsServer shared;

    private final MiniDFSCluster cluster;
    private final String address;
    private final AtomicInteger names = new AtomicInteger();

    private HdfsServer() throws IOException {
        Configuration configuration = new Configuration();
        configuration.set("dfs.namenode.safemode.extension", "0");

        File disk = Files.createTempDirectory(Files.createDirectories(Path.of("target/servers")), "hdfs")
                .toFile();
        cluster = new MiniDFSCluster.Builder(configuration, disk.getAbsoluteFile())
                .nameNodePort(FreePorts.free())
                .build();
        cluster.waitActive();
        address = "hdfs://127.0.0.1:" + cluster.getNameNodePort();
    }

    public static synchronized HdfsServer shared() throws IOException {
        if (shared == null) {
            shared = new HdfsServer();
        }
        return shared;
    }

    /** The URI of a folder that does not exist yet. */
    public String newFolder() {
        return address + "/test " + names.incrementAndGet();
    }

    /** Returns the lines of every file under a folder, or none if the folder does not exist. */
    public List<String> lines(String folder) throws IOException {
        List<String> lines = new ArrayList<>();
        FileSystem files = cluster.getFileSystem();
        org.apache.hadoop.fs.Path root = new org.apache.hadoop.fs.Path(folder);
        if (!files.exists(root)) {
            return lines;
        }
        for (var found = files.listFiles(root, true); found.hasNext(); ) {
            try (InputStream in = files.open(found.next().getPath())) {
                lines.addAll(new String(in.readAllBytes(), UTF_8).lines().toList());
            }
        }
        return lines;
    }

    public void write(String file, List<String> lines) throws IOException {
        try (OutputStream out = cluster.getFileSystem().create(new org.apache.hadoop.fs.Path(file))) {
            out.write((String.join("\n", lines) + "\n").getBytes(UTF_8));
        }
    }

    /** Whether any file or folder has a name like this pattern. */
    public boolean has(String glob) throws IOException {
        FileStatus[] found = cluster.getFileSystem().globStatus(new org.apache.hadoop.fs.Path(glob));
        return found != null && found.length > 0;
    }

    /** Fails unless {@code writing} writes at least one block, and the data node syncs every such block to disk. */
    public void assertSyncsEveryBlockOf(Runnable writing) throws Exception {
        long blocks = lastBlockId();
        long syncs = blockSyncs();
        writing.run();
        assertThat(blockSyncs() - syncs).isPositive().isEqualTo(lastBlockId() - blocks);
    }

    private long lastBlockId() {
        return cluster.getNamesystem().getBlockManager().getBlockIdManager().getLastAllocatedContiguousBlockId();
    }

    private long blockSyncs() throws ReflectiveOperationException {
        // Read the counter by reflection, because the metrics system reports it several seconds late.
        DataNodeMetrics metrics = cluster.getDataNodes().get(0).getMetrics();
        Field counter = DataNodeMetrics.class.getDeclaredField("fsyncCount");
        counter.setAccessible(true);
        return ((MutableCounterLong) counter.get(metrics)).value();
    }

    public void stop() {
        cluster.shutdownNameNode(0);
    }

    public void start() throws IOException {
        cluster.restartNameNode(0);
    }
}
