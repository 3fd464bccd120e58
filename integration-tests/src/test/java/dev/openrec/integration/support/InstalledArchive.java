package dev.openrec.integration.support;

import dev.openrec.testkit.SharedTestData;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/** The packaged archive, unpacked once, outside the checkout. */
public final class InstalledArchive {
    private static Path launcher;

    private InstalledArchive() {}

    public static synchronized Path openrec() throws Exception {
        if (launcher == null) {
            Path folder = Files.createTempDirectory("openrec-installed");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(folder.toFile())));
            Path home = Files.createDirectory(folder.resolve("unpacked here"));
            try (DirectoryStream<Path> archives =
                    Files.newDirectoryStream(SharedTestData.projectRoot().resolve("target"), "openrec-*.tar.gz")) {
                CommandProcess.run(home, "tar", "-xzf", archives.iterator().next(), "--strip-components=1")
                        .succeeded();
            }
            launcher = home.resolve("bin/openrec");
        }
        return launcher;
    }
}
