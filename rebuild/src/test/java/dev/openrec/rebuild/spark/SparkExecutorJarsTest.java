package dev.openrec.rebuild.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SparkExecutorJarsTest {
    @TempDir
    Path folder;

    @Test
    void everyJarWithThePackageIsFoundAndItsCommasAreEscaped() throws IOException {
        URL[] classPath = {jar("core.jar", "dev/openrec/"), jar("other.jar", "org/"), jar("a,b.jar", "dev/openrec/")};

        try (URLClassLoader loader = new URLClassLoader(classPath, null)) {
            assertThat(SparkExecutorJars.jarsWith("dev/openrec/", loader))
                    .containsExactly(
                            classPath[0].toString(), classPath[2].toString().replace(",", "%2C"));
        }
    }

    @Test
    void theLibrariesThatTasksUseAreFound() {
        assertThat(SparkExecutorJars.all()).anyMatch(url -> url.matches("file:.*/jedis-[^/]*\\.jar"));
    }

    private URL jar(String name, String entry) throws IOException {
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(folder.resolve(name)))) {
            out.putNextEntry(new ZipEntry(entry));
        }
        return folder.resolve(name).toUri().toURL();
    }
}
